"""Stormwater Plan Review: a QGIS plugin, a command line and a small Python API (docs/scripting.md).

Nothing is imported up here, so the plugin loads even where a package that the core needs is missing.
"""

__all__ = ["InputError", "load", "review"]


def classFactory(iface: object) -> object:  # noqa: N802
    """The entry point that QGIS calls."""
    from .plugin.main import Plugin

    return Plugin(iface)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .core.jobs import api

    return getattr(api, name)
