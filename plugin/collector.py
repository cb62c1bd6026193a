"""Keeping Python's garbage collector from freezing QGIS.

A job makes objects fast, which sets off full collections. Each would walk every object of every library that
is loaded, for a quarter of a second, and no other thread runs meanwhile.
"""

import gc
import sys

_A_LIBRARYS_MODULES = 50
_modules_set_aside = 0


def set_libraries_aside() -> None:
    """Only when more have been loaded, since any garbage that goes with them is kept."""
    global _modules_set_aside
    if len(sys.modules) >= _modules_set_aside + _A_LIBRARYS_MODULES:
        _modules_set_aside = len(sys.modules)
        gc.freeze()


def give_libraries_back() -> None:
    global _modules_set_aside
    _modules_set_aside = 0
    gc.unfreeze()
