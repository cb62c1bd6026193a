"""The pure-Python libraries that a QGIS may lack. pip installs them; the plugin's zip carries copies."""

import re
import sys
from collections.abc import Mapping, Sequence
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

    def __init__(self, folders: Mapping[str, str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        library = name.partition(".")[0]
        if library not in self._folders:
            return None
        folder = path[0] if path else self._folders[library]
        return FileFinder(folder, (SourceFileLoader, SOURCE_SUFFIXES)).find_spec(name)


def use_bundle() -> None:
    if BUNDLE.is_dir():
        use_copies(dict.fromkeys(OLDEST, str(BUNDLE)))


def use_copies(folders: Mapping[str, str]) -> None:
    """Import each library from its folder, unless one is loaded already or installed and new enough."""
    needed = {name: at for name, at in folders.items() if name not in sys.modules and not _will_do(name)}
    if needed:
        sys.meta_path.insert(0, _Copies(needed))


def installed_folders() -> dict[str, str]:
    """Where this Python has each library, for `use_copies` in another."""
    files = {name: Path(spec.origin) for name in OLDEST if (spec := find_spec(name)) and spec.origin}
    return {name: str(file.parents[file.name == "__init__.py"]) for name, file in files.items()}


def _will_do(name: str) -> bool:
    try:
        release = tuple(map(int, re.findall(r"\d+", metadata.version(name) or "")[:2]))
    except metadata.PackageNotFoundError:
        return False
    return release >= OLDEST[name] and find_spec(name) is not None
