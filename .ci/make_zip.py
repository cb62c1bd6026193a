"""Write the installable plugin: python .ci/make_zip.py FOLDER"""

import sys
import tomllib
import zipfile
from collections.abc import Iterator
from configparser import ConfigParser
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))  # PYTHONSAFEPATH leaves it off

from bundling import FOLDER, with_private_libraries

ROOT = Path(__file__).resolve().parents[1]
# For the plugin repository's scan. It names its tests, and bandit scans nothing if `skips` names one too.
BANDIT_SETTINGS = f"""\
# {FOLDER}/ holds pinned releases of other projects, named in its .dist-info folders. The rest is scanned.
[bandit]
exclude = */planreview/{FOLDER}/*
"""


def make_zip(folder: Path) -> Path:
    metadata = ConfigParser(interpolation=None)
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    files = with_private_libraries(dict(own_files())) | {".bandit": BANDIT_SETTINGS.encode()}
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"planreview-{metadata['general']['version']}.zip"
    draft = path.with_suffix(".part")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"planreview/{name}", content)
        for entry in archive.infolist():
            entry.external_attr = 0o100644 << 16  # else only whoever unpacks a file could read it
    return draft.replace(path)


def own_files() -> Iterator[tuple[str, bytes]]:
    """What the wheel holds, less the command line, which starts processes as QGIS must not."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    shipped = [
        *project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"],
        "LICENSE",
        "README.md",
        "CHANGELOG.md",
    ]
    for part in sorted(set(shipped) - {"cli"}):
        for file in [ROOT / part, *sorted((ROOT / part).rglob("*"))]:
            name = file.relative_to(ROOT)
            if file.is_file() and not any(word.startswith((".", "__pycache__")) for word in name.parts):
                yield name.as_posix(), file.read_bytes()


if __name__ == "__main__":
    print(make_zip(Path(sys.argv[1])))
