"""Write the installable plugin: python .ci/make_zip.py FOLDER"""

import hashlib
import re
import subprocess
import sys
import tomllib
import zipfile
from collections.abc import Iterator
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PINS = ROOT / ".ci/bundled.txt"
WHEELS = ROOT / ".dev/wheels"
PURE_PYTHON = ("--only-binary=:all:", "--platform=any", "--implementation=py", "--python-version=3.11")


def make_zip(folder: Path) -> Path:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    shipped = [*project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"], "LICENSE", "README.md"]
    metadata = ConfigParser(interpolation=None)
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    wheels = pinned_wheels()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"planreview-{metadata['general']['version']}.zip"
    draft = path.with_suffix(".part")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        # The command line starts processes, which QGIS must not, so the plugin goes without it.
        for part in sorted(set(shipped) - {"cli"}):
            for file in [ROOT / part, *sorted((ROOT / part).rglob("*"))]:
                name = file.relative_to(ROOT)
                if file.is_file() and not any(word.startswith((".", "__pycache__")) for word in name.parts):
                    archive.write(file, f"planreview/{name.as_posix()}")
        for wheel in wheels:
            for name, content in source_and_licences(wheel):
                archive.writestr(f"planreview/libraries/{name}", content)
    return draft.replace(path)


def pinned_wheels() -> list[Path]:
    """The wheels with the pinned hashes, which are downloaded once."""
    hashes = re.findall(r"sha256:(\w+)", PINS.read_text("utf-8"))
    if not set(hashes) <= downloaded().keys():
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        if subprocess.run([*download, "--no-deps", *PURE_PYTHON, "-r", PINS, "-d", WHEELS]).returncode:
            sys.exit(f"pip could not download the libraries in {PINS}, so no zip was written.")
    wheels = downloaded()
    return [wheels[digest] for digest in hashes]


def downloaded() -> dict[str, Path]:
    return {hashlib.sha256(wheel.read_bytes()).hexdigest(): wheel for wheel in WHEELS.glob("*.whl")}


def source_and_licences(wheel: Path) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if name.endswith(".py") or re.search(r"\.dist-info/(METADATA|.*LICENSE.*)$", name):
                yield name, archive.read(name)


if __name__ == "__main__":
    print(make_zip(Path(sys.argv[1])))
