"""Private copies of the libraries that a QGIS may lack.

QGIS's plugins share one interpreter, in which there is room for one `pypdf`. So the zip's copies live in
`planreview.libraries`, and every import of them, ours and their own, is rewritten to look there.
"""

import ast
import hashlib
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path, PurePosixPath

HERE = Path(__file__).resolve().parent
PINS = HERE / "bundled.txt"
WHEELS = HERE.parent / ".dev/wheels"
PURE_PYTHON = ("--only-binary=:all:", "--platform=any", "--implementation=py", "--python-version=3.11")

FOLDER = "libraries"
LIBRARIES = ("charset_normalizer", "ezdxf", "fontTools", "pyparsing", "pypdf", "tomlkit", "typing_extensions")
# Imported only within functions that we never call.
NEVER_IMPORTED = ("ezdxf.addons", "pyparsing.diagram", "fontTools.ttx")

ADDED_FILES = {
    "__init__.py": '''"""Parts of other projects, each under the license in its .dist-info folder.

They are changed only so as to import each other from here, and to leave the interpreter as they find it.
"""

import logging

logging.getLogger(__name__).addHandler(logging.NullHandler())
''',
    "typing_extensions.py": '''"""A stand-in: the real one patches `typing` for every plugin."""

from typing import *


def override(method):
    return method
''',
}
# Pattern and replacement, for what would still import, look up or register something by a public name.
PATCHES = (
    (r'__import__\("fontTools\.ttLib\.tables\." \+ pyTag\)', '__import__(f"{tables.__name__}.{pyTag}")'),
    (r'OPTIONS\[f"\{__name__\}:', """OPTIONS[f"fontTools{__name__.rpartition('fontTools')[2]}:"""),
    (rf'getLogger\("((?:{"|".join(LIBRARIES)})\b)', rf'getLogger("planreview.{FOLDER}.\1'),
    (r'"(dxfreplace|x_mac_\w+_ttx)"', r'"planreview_\1"'),  # codecs and their error handlers
)

Import = ast.Import | ast.ImportFrom


def with_private_libraries(own_files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The plugin's files and the parts of the libraries that they import, by path within the plugin."""
    library_files = dict(_read_wheels()) | {name: text.encode() for name, text in ADDED_FILES.items()}
    own_sources = [content for path, content in own_files.items() if path.endswith(".py")]
    needed = _reachable(own_sources, library_files) | {"__init__.py"}
    copies = {
        f"{FOLDER}/{path}": content
        for path, content in sorted(library_files.items())
        if path in needed or not path.endswith(".py")
    }
    return {
        path: _rewrite(path, content) if path.endswith(".py") else content
        for path, content in {**own_files, **copies}.items()
    }


def _read_wheels() -> Iterator[tuple[str, bytes]]:
    """The source, license and description in each pinned wheel. A wheel is downloaded once."""
    hashes = re.findall(r"sha256:(\w+)", PINS.read_text("utf-8"))
    if not set(hashes) <= _wheels_by_hash().keys():
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        if subprocess.run([*download, "--no-deps", *PURE_PYTHON, "-r", PINS, "-d", WHEELS]).returncode:
            sys.exit(f"pip could not download the libraries in {PINS}, so no zip was written.")
    wheels = _wheels_by_hash()
    for digest in hashes:
        with zipfile.ZipFile(wheels[digest]) as archive:
            for name in archive.namelist():
                if name.endswith(".py") or re.search(r"\.dist-info/(METADATA|.*LICENSE.*)$", name):
                    yield name, archive.read(name)


def _wheels_by_hash() -> dict[str, Path]:
    return {hashlib.sha256(wheel.read_bytes()).hexdigest(): wheel for wheel in WHEELS.glob("*.whl")}


def _reachable(own_sources: Iterable[bytes], library_files: Mapping[str, bytes]) -> set[str]:
    """The paths of the library modules that our source imports, directly or through others."""
    paths = {
        path.removesuffix(".py").removesuffix("/__init__").replace("/", "."): path for path in library_files
    }
    waiting = [name for source in own_sources for name in _imported_names(source, ())]
    found: set[str] = set()
    while waiting:
        name = waiting.pop()
        path = paths.get(name)
        if path and path not in found and not name.startswith(NEVER_IMPORTED):
            found.add(path)
            package = PurePosixPath(path).parent.parts
            waiting += [name.rpartition(".")[0], *_imported_names(library_files[path], package)]
    return found


def _imported_names(source: bytes, package: tuple[str, ...]) -> Iterator[str]:
    """The full name of everything that a module in `package` imports, whether or not that is a module."""
    for node in _import_statements(source):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif node.level <= len(package):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = ".".join(filter(None, [*base, node.module]))
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


@cache
def _import_statements(source: bytes) -> list[Import]:
    """Those at any depth. Expressions hold none, and are most of the tree."""
    waiting: list[ast.AST] = [ast.parse(source)]
    for node in waiting:
        waiting += [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
    return [node for node in waiting if isinstance(node, Import)]


def _rewrite(path: str, source: bytes) -> bytes:
    """The module with its imports of the libraries made relative, as the plugin's folder may be renamed."""
    private = f"{'.' * len(PurePosixPath(path).parts)}{FOLDER}"
    lines = source.splitlines(keepends=True)
    for node in _import_statements(source):
        line, start = lines[node.lineno - 1], node.col_offset
        if isinstance(node, ast.ImportFrom):
            if not node.level and _is_bundled(node.module or ""):
                rest = line[start:].removeprefix(b"from").lstrip()
                lines[node.lineno - 1] = line[:start] + f"from {private}.".encode() + rest
        elif any(_is_bundled(alias.name) for alias in node.names):
            (alias,) = node.names
            statement = _private_import(alias, private).encode()
            lines[node.lineno - 1] = line[:start] + statement + line[node.end_col_offset :]
    text = b"".join(lines).decode("utf-8")
    for pattern, replacement in PATCHES:
        text = re.sub(pattern, replacement, text)
    return text.encode("utf-8")


def _is_bundled(module: str) -> bool:
    return module.partition(".")[0] in LIBRARIES


def _private_import(alias: ast.alias, private: str) -> str:
    """`import a.b [as c]` in the `from` form, which alone can be relative."""
    parent, _, module = f"{private}.{alias.name}".rpartition(".")
    if alias.asname or parent == private:
        return f"from {parent} import {module} as {alias.asname or module}"
    return f"from {parent} import {module} as _{module}; from {private} import {alias.name.partition('.')[0]}"
