"""What is drawn but is no part of the plan, and area that is not an outline."""

import pytest
import shapely
from plan_forms_cad import dxf, entity, hatch, outlines, polyline, vertices
from plan_forms_gis import (
    DISTURBED,
    IMPERVIOUS,
    LIMITS,
    LOT,
    PARKING,
    SITE,
    at,
    frame,
    gpkg,
    rect,
    site,
)
from plan_forms_reading import area_of, notes_of

from planreview.core.base.errors import InputError


def wide(layer, points, width, closed=False):
    tags = polyline(layer, points, closed=closed)
    first = next(index for index, (code, _) in enumerate(tags) if code == 10)
    return [*tags[:first], (43, width), *tags[first:]]


@pytest.mark.parametrize(("width_ft", "added_sqft"), [(2.9, 0), (3, 300), (3.1, 310), (20, 2000)])
def test_a_wide_polyline_is_pavement(width_ft, added_sqft, read):
    plan = read(dxf(*outlines(), wide(IMPERVIOUS, [at(290, 100), at(290, 200)], width_ft)))
    assert area_of(plan.proposed) == pytest.approx(22_600 + added_sqft)
    assert ("wide polyline" if added_sqft else "enclosing nothing") in notes_of(plan, prominent=True)


@pytest.mark.parametrize(("width_ft", "added_sqft"), [(7.9, 0), (8, 400), (8.1, 405)])
def test_a_wider_one_is_a_trench(width_ft, added_sqft, read):
    plan = read(dxf(*outlines(), wide(DISTURBED, [at(100, 0), at(100, 50)], width_ft)))
    assert plan.disturbed.area == pytest.approx(60_000 + added_sqft)


def test_a_heavy_pen_round_an_area_adds_nothing(read):
    halves = [wide(DISTURBED, LIMITS[:3], 10), wide(DISTURBED, [*LIMITS[2:], LIMITS[0]], 10)]
    heavy = [wide(SITE, LOT, 10, closed=True), *halves, wide(IMPERVIOUS, PARKING, 1, closed=True)]
    plan = read(dxf(*outlines(LOT, LIMITS, PARKING), *heavy))
    assert (plan.site.area, plan.disturbed.area, area_of(plan.proposed)) == (120_000, 60_000, 22_600)


def test_heavy_limits_with_a_gap_are_not_taken_for_a_trench(read):
    with pytest.raises(InputError, match="not closed"):
        read(dxf(*outlines(LIMITS), wide(DISTURBED, [*LIMITS, at(2, 54)], 10)))


def test_a_wide_loop_of_pavement_could_be_either(read):
    with pytest.raises(InputError, match="closed polyline 12 ft wide"):
        read(dxf(*outlines(PARKING), wide(IMPERVIOUS, PARKING, 12, closed=True)))


def legend(west, heading="LEGEND"):
    def label(words, x, y):
        return [*entity("TEXT", "TEXT", "AcDbText"), *vertices([at(x, y)]), (40, 5.0), (1, words)]

    drawn = [label(heading, west, 290)]
    for layer, south in ((DISTURBED, 273), (IMPERVIOUS, 258), (SITE, 243))[: 3 if west > 400 else 2]:
        drawn += [
            polyline(layer, rect(west, south, west + 20, south + 10)),
            label(layer, west + 25, south + 2),
        ]
    return drawn


def test_a_legends_swatches_are_set_aside(read):
    plan = read(dxf(*outlines(), *legend(460)))
    assert (plan.site.area, plan.disturbed.area, area_of(plan.proposed)) == (120_000, 60_000, 22_600)
    assert notes_of(plan, prominent=True).count("(200 sq ft) beside a caption") == 3


def test_what_may_be_a_swatch_on_the_site_is_pointed_out(read):
    plan = read(dxf(*outlines(), *legend(320)))
    assert area_of(plan.proposed) == 22_800
    assert "may be a legend's swatch" in notes_of(plan, prominent=True)


def test_an_apron_off_the_site_is_no_swatch(read):
    plan = read(dxf(*outlines(), polyline(IMPERVIOUS, rect(100, -12, 120, -2)), *legend(460)))
    assert area_of(plan.proposed) == 22_800


def lots_of(read, *inner, **fields):
    shapes = [shapely.Polygon(ring) for ring in (LOT, *inner)]
    plan = read(gpkg(site(site=frame(shapes, **fields))))
    return sorted(lot.area for lot in plan.lots), "setback" in notes_of(plan, prominent=True)


def test_a_setback_polygon_is_no_lot(read):
    assert lots_of(read, rect(25, 30, 375, 270)) == ([120_000], True)
    assert lots_of(read, rect(0, 30, 400, 270), use=["Property", "Bldg. setback"]) == ([120_000], True)
    assert len(read(dxf(*outlines(), hatch(SITE, rect(25, 30, 375, 270)))).lots) == 1


def test_polygons_in_a_boundary_may_be_lots(read):
    assert lots_of(read, rect(20, 20, 120, 120), name=["Parent", "Lot 1"]) == ([10_000, 120_000], False)
    assert lots_of(read, rect(20, 20, 120, 120), rect(120, 20, 220, 120)) == (
        [10_000, 10_000, 120_000],
        False,
    )


def test_limits_that_overshoot_a_corner(read):
    looped = shapely.Polygon([*LIMITS[:2], at(302, 251), at(302.8, 250), LIMITS[3]])
    plan = read(gpkg(site(disturbed=frame([looped]))))
    assert plan.disturbed.area == pytest.approx(60_000.4)
    assert "a loop" in notes_of(plan)


def test_a_site_that_is_all_disturbed_is_still_the_site(read):
    neighbors = frame([shapely.Polygon(rect(west, 0, west + 400, 300)) for west in (-400, 0, 400)])
    files = gpkg({"Boundary": site()[SITE], "Parcels": neighbors})
    plan = read(files, layers={"disturbed": ("Boundary",)})
    assert (plan.site.area, plan.disturbed.area, len(plan.lots)) == (120_000, 120_000, 1)
