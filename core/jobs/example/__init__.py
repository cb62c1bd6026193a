"""The bundled example: a made-up commercial site, its resubmittal, and an office's data for it."""

from .files import Example, write_example

__all__ = ["Example", "write_example"]
