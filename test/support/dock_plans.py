"""Small submissions for the dock's tests, whose figures are plain arithmetic."""

import shutil

from shapely import box

from planreview.core.gis.units import COUNTY_CRS
from planreview.core.gis.vectors import write_raw

X, Y = 772_400, 512_300
MARKUP = '<b>Bold</b> <img src="x"> & <a href="clause:s14-15">Co</a>'


def square(side_ft, inset_ft=0):
    return box(X + inset_ft, Y + inset_ft, X + inset_ft + side_ft, Y + inset_ft + side_ft)


def write_plan(folder, facts="", **layers):
    """By default a site of 300 by 300 ft, with 100 by 100 ft disturbed in its middle."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "plan.gpkg").unlink(missing_ok=True)
    for name, shape in ({"site": square(300), "disturbed": square(100, 100)} | layers).items():
        if shape is not None:
            write_raw(folder / "plan.gpkg", name, [shape], {}, shape.geom_type, COUNTY_CRS)
    (folder / "application.toml").write_text(facts, "utf-8")
    return folder


def zipped(folder, into):
    return into / (shutil.make_archive(str(into / folder.name), "zip", folder))
