"""The product's version, which stands once, in metadata.txt."""

import hashlib
from configparser import ConfigParser
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[2]

_metadata = ConfigParser(interpolation=None)
_metadata.read(PACKAGE / "metadata.txt", encoding="utf-8")
VERSION = _metadata["general"]["version"]
BUILD = "build"  # among a review's versions
LATER_BUILD = "build of a later entry"


@cache
def build() -> str:
    """A fingerprint of the code and the figures that a review's answers come from."""
    files = sorted(path for path in (PACKAGE / "core").rglob("*") if path.suffix in (".py", ".toml", ".csv"))
    return hashlib.sha256(b"".join(path.read_bytes().replace(b"\r", b"") for path in files)).hexdigest()[:12]
