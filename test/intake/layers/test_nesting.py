"""Outlines inside outlines: setback lines, true holes, double lines, corner marks and hatches' islands."""

import pytest
from plan_forms_cad import dxf, entity, hatch, line, outlines, polyline, vertices
from plan_forms_gis import COURTYARD, DISTURBED, IMPERVIOUS, LIMITS, LOT, PARKING, ROOF, SITE, at, rect
from plan_forms_reading import area_of, notes_of

from planreview.core.base.errors import InputError


@pytest.mark.parametrize("layer", [SITE, "parcels"])
@pytest.mark.parametrize("setback", [rect(25, 25, 375, 275), rect(40, 90, 210, 210)], ids=["wide", "worked"])
def test_a_setback_line_is_no_hole_in_the_site(layer, setback, read):
    plan = read(dxf(polyline(layer, LOT), polyline(layer, setback), *outlines(LOT)))
    assert (plan.site.area, plan.site.length, len(plan.lots)) == (120_000, 1400, 1)
    assert "setback line" in notes_of(plan, prominent=True)


@pytest.mark.parametrize(("worked_ft", "sqft"), [(0, 118_000), (4.9, 118_000), (5, 118_000), (5.1, 120_000)])
def test_an_outline_is_a_hole_unless_over_a_tenth_of_it_is_disturbed(worked_ft, sqft, read):
    inner = rect(302 - worked_ft, 100, 352 - worked_ft, 140)
    assert read(dxf(*outlines(), polyline(SITE, inner))).site.area == pytest.approx(sqft)


@pytest.mark.parametrize(("depth_ft", "sqft"), [(199, 60_300), (200, 60_000), (201, 120_000)])
def test_an_outline_is_a_hole_unless_it_is_over_half_the_lot(depth_ft, sqft, read):
    drawn = [polyline(SITE, LOT), polyline(SITE, rect(50, 50, 350, 50 + depth_ft))]
    assert read(dxf(*drawn, polyline(DISTURBED, rect(10, 10, 30, 30)))).site.area == sqft


def test_lots_that_stand_free_in_a_boundary_keep_their_edges(read):
    lots = [polyline(SITE, rect(20, 20, 200, 280)), polyline(SITE, rect(200, 20, 380, 280))]
    plan = read(dxf(*outlines(), *lots, polyline(SITE, rect(40, 40, 180, 260))))
    assert plan.site.area == 120_000
    assert sorted(lot.area for lot in plan.lots) == [46_800, 46_800, 120_000]


def test_an_undisturbed_lot_next_door_is_pointed_out(read):
    plan = read(dxf(*outlines(), polyline(SITE, rect(400, 0, 500, 300))))
    assert "1 lot with no disturbance (30,000 sq ft)" in notes_of(plan, prominent=True)


@pytest.mark.parametrize(("radius_ft", "is_mark"), [(1.5, True), (11.2, True), (11.4, False)])
def test_circles_on_corners_neither_add_to_a_lot_nor_cut_it(radius_ft, is_mark, read):
    sides = [line(SITE, at(-3, y), at(403, y)) for y in (0, 300)]
    sides += [line(SITE, at(x, -3), at(x, 303)) for x in (0, 400)]
    circle = [*entity("CIRCLE", SITE, "AcDbCircle"), *vertices([at(0, 0)]), (40, radius_ft)]
    plan = read(dxf(*outlines(LOT), *sides, circle))
    assert (plan.site.area == pytest.approx(120_000, abs=0.01)) is is_mark


def doubled(apart_ft):
    inner = rect(50 + apart_ft, 100 + apart_ft, 200 - apart_ft, 200 - apart_ft)
    return [*outlines(COURTYARD, PARKING), polyline(IMPERVIOUS, inner)]


@pytest.mark.parametrize("apart_ft", [0.5, 2.4, 2.5])
def test_a_building_drawn_with_two_lines_is_refused(apart_ft, read):
    with pytest.raises(InputError, match=rf"two outlines {apart_ft} ft apart.*x 780,05"):
        read(dxf(*doubled(apart_ft)))


def test_a_wider_band_is_an_area_and_a_hatch_settles_a_narrow_one(read):
    assert area_of(read(dxf(*doubled(2.6))).proposed) == pytest.approx(15_000 - 144.8 * 94.8)
    assert area_of(read(dxf(*doubled(1), hatch(IMPERVIOUS, ROOF))).proposed) == 15_000


def test_a_hatchs_outline_does_not_fill_its_island(read):
    plan = read(dxf(*outlines(COURTYARD), hatch(IMPERVIOUS, ROOF, COURTYARD)))
    assert area_of(plan.proposed) == 22_600
    assert "400 sq ft inside an outline" in notes_of(plan, prominent=True)


def test_a_hatch_that_ignores_islands_fills_them(read):
    solid = [(75, 2) if code == 75 else (code, value) for code, value in hatch(IMPERVIOUS, ROOF, COURTYARD)]
    assert area_of(read(dxf(polyline(SITE, LOT), polyline(DISTURBED, LIMITS), solid)).proposed) == 15_000
