"""While our worker reads a file, QGIS's own thread sees none of its settings."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import pyogrio
from osgeo import gdal

from planreview.core.gis.thread_scope import ignore_warnings
from planreview.core.gis.vectors import gdal_options


def on_another_thread(work):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


def test_gdal_options_hold_only_on_the_thread_that_set_them():
    with gdal_options(OGR_ORGANIZE_POLYGONS="DEFAULT"):
        assert pyogrio.get_gdal_config_option("OGR_ORGANIZE_POLYGONS") == "DEFAULT"
        assert on_another_thread(lambda: gdal.GetConfigOption("OGR_ORGANIZE_POLYGONS")) is None
    assert gdal.GetConfigOption("OGR_ORGANIZE_POLYGONS") is None


def test_warnings_are_ignored_only_on_the_thread_that_asked(recwarn):
    before = list(warnings.filters)
    with ignore_warnings():
        warnings.warn("ours", stacklevel=1)
        on_another_thread(lambda: warnings.warn("another plugin's", stacklevel=1))
    assert [str(caught.message) for caught in recwarn] == ["another plugin's"]
    assert warnings.filters == before
