"""The pure-Python libraries that a QGIS may lack. pip installs them; the plugin's zip carries copies."""

import re
import sys
from collections.abc import Collection, Sequence
from importlib import metadata
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path

BUNDLE = Path(__file__).parents[2] / "libraries"

# By the name imported: the oldest release that will do. .ci/bundled.txt pins the copies.
OLDEST = {
    "charset_normalizer": (3, 3),
    "ezdxf": (1, 4),
    "pypdf": (6, 0),
    "tomlkit": (0, 13),
    # What ezdxf needs:
    "fontTools": (4, 0),
    "pyparsing": (3, 0),
    "typing_extensions": (4, 6),
}


class _Copies:
    """Finds these libraries and no others, as source: a compiled part may be another Python's."""

    def __init__(self, libraries: Collection[str]) -> None:
        self._libraries = libraries

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._libraries:
            return None
        folder = path[0] if path else str(BUNDLE)
        return FileFinder(folder, (SourceFileLoader, SOURCE_SUFFIXES)).find_spec(name)


def use_bundle() -> None:
    """Import each library from the bundle, unless one is loaded already or installed and new enough."""
    if BUNDLE.is_dir() and (
        needed := {name for name in OLDEST if name not in sys.modules and not _will_do(name)}
    ):
        sys.meta_path.insert(0, _Copies(needed))


def _will_do(name: str) -> bool:
    try:
        release = tuple(map(int, re.findall(r"\d+", metadata.version(name) or "")[:2]))
    except metadata.PackageNotFoundError:
        return False
    return release >= OLDEST[name] and find_spec(name) is not None
