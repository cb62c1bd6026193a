"""Settings that hold only on the calling thread, since QGIS and its other plugins share the process."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from typing import Any

_GLOBAL_OPTIONS_LOCK = threading.RLock()


class _CallingThread:
    """Stands for a warning filter's module pattern, and matches on the thread that made it."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def match(self, module: str) -> bool:
        return threading.get_ident() == self._thread


@contextmanager
def ignore_warnings() -> Iterator[None]:
    """Ignore this thread's warnings. `warnings.catch_warnings` would swap every thread's filters."""
    filters: Any = warnings.filters
    ignore = ("ignore", None, Warning, _CallingThread(), 0)
    filters.insert(0, ignore)
    try:
        yield
    finally:
        with suppress(ValueError):  # another thread has reset the filters
            filters.remove(ignore)


@contextmanager
def pyogrio_options(options: dict[str, str]) -> Iterator[None]:
    """Set options of the GDAL that pyogrio uses: on this thread where QGIS uses that GDAL too."""
    import pyogrio

    if _pyogrio_shares_gdal():
        from osgeo import gdal

        with gdal.config_options(options, thread_local=True):
            yield
        return
    with _GLOBAL_OPTIONS_LOCK:  # pyogrio itself can set them only for the whole process
        before = {name: pyogrio.get_gdal_config_option(name) for name in options}
        pyogrio.set_gdal_config_options(options)
        try:
            yield
        finally:
            pyogrio.set_gdal_config_options(before)


@cache
def _pyogrio_shares_gdal() -> bool:
    """Whether pyogrio sees what GDAL's own bindings set. Its wheels bring a private GDAL."""
    if not find_spec("osgeo"):
        return False
    import pyogrio

    try:
        from osgeo import gdal
    except ImportError:  # bindings that were built for another GDAL
        return False
    if not hasattr(gdal, "config_options"):  # before GDAL 3.7
        return False
    with gdal.config_options({"PLANREVIEW_PROBE": "seen"}, thread_local=True):
        return bool(pyogrio.get_gdal_config_option("PLANREVIEW_PROBE") == "seen")
