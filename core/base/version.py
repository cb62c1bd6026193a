"""The product's version, which stands once, in metadata.txt."""

from configparser import ConfigParser
from pathlib import Path

PACKAGE = Path(__file__).parents[2]

_metadata = ConfigParser(interpolation=None)
_metadata.read(PACKAGE / "metadata.txt", encoding="utf-8")
VERSION = _metadata["general"]["version"]
