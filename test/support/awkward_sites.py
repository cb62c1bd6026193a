"""Made-up sites that are hard to put on a page, each reviewed into a folder."""

import json

import shapely
from shapely import box
from shapely.affinity import translate

from planreview.core.jobs.review import ReviewRequest, review_into
from planreview.core.model.review import MapFeature
from planreview.core.office.settings import Office
from planreview.core.store.map_layers import write_layers

CORNER_FT = (800_000, 470_000)
LONG_NAME = (
    "The Preserve at Whispering Prairie Meadows, Third Addition, Phase Two: a Replat of Outlots 4 through 11 "
    "and Part of the Northeast Quarter of the Southwest Quarter of Section 14, with Off-Site Improvements"
)
FORMULA_NAME = "Lot [% 6 * 7 %] $CURRENT_DATE <b>& Sons</b>"


def narrow_lot():
    """60 ft wide, with a drive 1.5 ft from the side line."""
    house, drive = box(12, 45, 46, 95), box(46, 0, 56.5, 70)
    return {
        "site": [box(0, 0, 60, 132)],
        "disturbed": [box(6, 0, 58.5, 110)],
        "impervious_proposed": [(house, {"surface": "roof"}), (drive, {"surface": "pavement"})],
    }, {"project_name": "Narrow lot", "proposed_use": "one_two_family", "existing_use": "undeveloped"}


def plat():
    """200 acres, in 120 lots."""
    lots = [box(x, y, x + 220, y + 330) for x in range(0, 3300, 220) for y in range(0, 2640, 330)]
    streets = [box(40, y - 16, 3260, y + 16) for y in range(330, 2640, 660)] + [box(1634, 0, 1666, 2326)]
    return {
        "parcels": lots,
        "disturbed": [shapely.union_all(streets).buffer(60, join_style="mitre") & box(0, 0, 3300, 2640)],
        "impervious_proposed": [(shapely.union_all(streets), {"surface": "pavement"})],
    }, {"project_name": "Large plat", "plat": True, "existing_use": "undeveloped"}


def road():
    """A mile long and 66 ft wide."""
    center = shapely.LineString([(0, 0), (2000, 0), (3500, 120), (5280, 140)])
    return {
        "site": [center.buffer(33, cap_style="flat")],
        "disturbed": [center.buffer(24, cap_style="flat") | box(900, 0, 1100, 31)],
        "impervious_proposed": [(center.buffer(12, cap_style="flat"), {"surface": "pavement"})],
        "drives": [center],
    }, {"project_name": "A mile of road", "proposed_use": "road", "existing_use": "undeveloped"}


def forty_pieces():
    """Forty trenches, each of a different width, that end 2 ft from a line."""
    teeth = [
        box(20 + 30 * n, south, 24 + 30 * n + n / 2 + (south > 2) / 4, south + 40)
        for n in range(20)
        for south in (2, 358)
    ]
    return {
        "site": [box(0, 0, 640, 400)],
        "disturbed": [shapely.union_all([box(15, 30, 625, 370), *teeth])],
    }, {"project_name": "Forty pieces"}


def long_name():
    return narrow_lot()[0], {"project_name": LONG_NAME, "permit_number": "ES-2026-000123-REV-B"}


def formula_name():
    """Text that QGIS or a browser could take for code."""
    return narrow_lot()[0], {"project_name": FORMULA_NAME, "permit_number": "[% 7 * 8 %]"}


SITES = {site.__name__: site for site in (narrow_lot, plat, road, forty_pieces, long_name, formula_name)}


def review_site(name, parent, office=None):
    layers, facts = SITES[name]()
    submission = parent / f"{name}_plan"
    submission.mkdir(parents=True)
    rows = {
        role: [one if isinstance(one, tuple) else (one, {}) for one in found]
        for role, found in layers.items()
    }
    write_layers(
        submission / "plan.gpkg",
        {
            role: [MapFeature(translate(shape, *CORNER_FT), fields) for shape, fields in found]
            for role, found in rows.items()
        },
    )
    lines = [f"{key} = {json.dumps(value)}" for key, value in facts.items()]
    (submission / "application.toml").write_text("\n".join(lines), "utf-8")
    review_into(parent / name, ReviewRequest((submission,), office=office or Office()))
    return parent / name
