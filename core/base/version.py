"""The product's version, which stands once, in metadata.txt, and the version of its engine."""

from configparser import ConfigParser
from pathlib import Path

PACKAGE = Path(__file__).parents[2]

_metadata = ConfigParser(interpolation=None)
_metadata.read(PACKAGE / "metadata.txt", encoding="utf-8")
VERSION = _metadata["general"]["version"]

# Raise this whenever the same inputs give other results. Saved reviews are then checked for drift, the
# register's index is rebuilt, and a stopped county run starts afresh. test/stored/test_engine.py guards it.
ENGINE_VERSION = "3"
