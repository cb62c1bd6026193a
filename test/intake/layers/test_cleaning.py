"""Coordinate systems, outlines, repairs and lots."""

import json
import math

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from plan_forms_gis import (
    LIMITS,
    LOT,
    X0,
    Y0,
    at,
    esri_wkt,
    file_per_layer,
    frame,
    gpkg,
    gpkg_with_arcs,
    projected,
    rect,
    reshaped,
    shapefiles,
    site,
    with_prj,
    without,
)
from plan_forms_reading import notes_of
from shapely import affinity

from planreview.core.base.errors import InputError
from planreview.core.gis import vectors
from planreview.core.gis.shapes import union
from planreview.core.intake.layers.outlines import areas_from_lines
from planreview.core.intake.layers.repair import LayerLog, repair_polygons
from planreview.core.intake.layers.site import snap_lots
from planreview.core.intake.layers.source import geometry_array


def box(*sides):
    return shapely.Polygon(rect(*sides))


def enclosed_sqft(*lines, log=None):
    shapes = geometry_array([shapely.LineString(line) for line in lines])
    return union(areas_from_lines(shapes, geometry_array([]), log or LayerLog("Layer"))).area


def ring(*sides):
    return box(*sides).exterior.coords


@pytest.mark.parametrize(
    "code", ["EPSG:8191", "EPSG:2289", "EPSG:32154", "EPSG:3071", "EPSG:26916", "EPSG:3857", "EPSG:4326"]
)
def test_a_missing_system_is_inferred(code, read):
    plan = read(without(shapefiles(projected(code)), ".prj"))
    assert plan.site.bounds == pytest.approx((X0, Y0, X0 + 400, Y0 + 300), abs=0.01)
    assert "states no coordinate system" in notes_of(plan)


@pytest.mark.parametrize(
    "text", ["DaneWI-F", 'LOCAL_CS["CAD",UNIT["foot",0.3048]]', 'PROJCS["cut', esri_wkt("EPSG:4326")]
)
def test_a_useless_prj_gives_way_to_the_coordinates(text, read):
    plan = read(with_prj(shapefiles(site()), text))
    assert plan.site.equals(shapely.Polygon(LOT))
    assert "not recognized" in notes_of(plan, prominent=True)


def test_an_old_datum_is_refused(read):
    with pytest.raises(InputError, match="neither NAD83 nor WGS 84"):
        read(with_prj(shapefiles(site()), esri_wkt("EPSG:32054")))


def test_the_extent_is_a_setting(read):
    away = gpkg(reshaped(lambda shapes: shapes.translate(300_000, 0)))
    with pytest.raises(InputError, match="outside Dane County"):
        read(away)
    assert read(away, extent_ft=(1e6, 4e5, 2e6, 6e5)).site.area == 120_000


@pytest.mark.parametrize("stray", [shapely.box(0, 0, 9, 9), shapely.Polygon([(0, 0), at(0, 0), at(9, 0)])])
def test_a_shape_far_from_the_rest_is_refused(stray, read):
    with pytest.raises(InputError, match=r"outside Dane County, to x 0\.00, y 0\.00"):
        read(gpkg(site(disturbed=frame([shapely.Polygon(LIMITS), stray]))))


def test_local_layers_are_measured_but_never_mixed_with_located_ones(read):
    local = without(shapefiles(reshaped(lambda shapes: shapes.translate(-X0, -Y0))), ".prj")
    plan = read(local, units="m")
    assert not plan.located
    assert plan.site.area == pytest.approx(120_000 * (3937 / 1200) ** 2)
    with pytest.raises(InputError, match="unlike the rest"):
        read(local | shapefiles({"site": site()["site"]}))


@pytest.mark.parametrize(("places", "step_ft"), [(6, 0.36), (7, 0.036), (15, 0)])
def test_rounded_degrees_are_noticed(places, step_ft, read):
    plan = read(file_per_layer(projected("EPSG:4326"), ".geojson", COORDINATE_PRECISION=str(places)))
    assert plan.coordinate_step_ft == pytest.approx(step_ft, rel=0.02)


def test_swapped_degrees_are_named(read):
    swapped = {
        f"{name}.geojson": json.dumps(
            shapely.transform(layer.geometry[0], lambda xy: xy[:, ::-1]).__geo_interface__
        ).encode()
        for name, layer in projected("EPSG:4326").items()
    }
    with pytest.raises(InputError, match="longitude first"):
        read(swapped)


def test_a_circle_keeps_its_area_and_gdal_its_options(read, each_engine):
    import pyogrio

    radius = math.sqrt(20_005 / math.pi)
    with vectors.gdal_options(OGR_ARC_STEPSIZE="3"):
        before = pyogrio.get_gdal_config_option("OGR_ARC_STEPSIZE")
        plan = read(gpkg_with_arcs([], [at(100 - radius, 100), at(100 + radius, 100), at(100 - radius, 100)]))
        assert pyogrio.get_gdal_config_option("OGR_ARC_STEPSIZE") == before
    assert pyogrio.get_gdal_config_option("OGR_ORGANIZE_POLYGONS") is None
    assert plan.disturbed.area == pytest.approx(20_005, abs=0.01)


@pytest.mark.parametrize(("gap_ft", "is_closed"), [(0.09, True), (0.1, True), (0.11, False)])
def test_only_a_hairline_gap_is_closed(gap_ft, is_closed):
    line = [(0, 0), (100, 0), (100, 100), (0, 100), (0, gap_ft)]
    if is_closed:
        assert enclosed_sqft(line) == pytest.approx(10_000)
    else:
        with pytest.raises(InputError, match=r"not closed.*0\.11 ft"):
            enclosed_sqft(line)


@given(st.floats(0, 360), st.lists(st.floats(-0.04, 0.04), min_size=8, max_size=8), st.permutations(range(4)))
def test_sides_that_fall_short_or_overshoot_still_enclose(turn, errors, order):
    corners = shapely.get_coordinates(affinity.rotate(box(0, 0, 200, 100), turn))
    sides = []
    for index in order:
        start, end = corners[index], corners[index + 1]
        along = (end - start) / math.dist(start, end)
        sides.append([start - along * errors[index], end + along * errors[index + 4]])
    assert enclosed_sqft(*sides) == pytest.approx(20_000, abs=0.1)


@pytest.mark.parametrize(
    ("lines", "sqft"),
    [
        ([ring(0, 0, 100, 100), ring(10, 10, 90, 90), ring(40, 40, 60, 60)], 4000),
        ([ring(0, 0, 100, 100), ring(0, 0, 100, 100)[::-1], ring(0.01, 0.01, 99.99, 99.99)], 10_000),
        ([ring(0, 0, 100, 100), ring(50, 50, 150, 150)], 17_500),
        ([ring(0, 0, 100, 100), ring(0, 0, 50, 50)], 10_000),
        ([ring(0, 0, 100, 100), [at(100.05, 20), at(150, 20), at(150, 40), at(100, 40)]], 11_000),
        (
            [[at(-5, y), at(95, y)] for y in (0, 30, 60, 90)]
            + [[at(x, -5), at(x, 95)] for x in (0, 30, 60, 90)],
            8100,
        ),
        ([ring(0, 0, 100, 100), ring(0, 0, 100, 100)[:4]], 10_000),
        (
            [
                [at(0, 0), at(100, 0), at(100, 100)],
                [at(100, 100), at(0, 100), at(0, 0)],
                [at(0, 0), at(100, 0)],
            ],
            10_000,
        ),
    ],
    ids=[
        "island",
        "duplicates",
        "overlap",
        "phase_inside",
        "ends_on_a_ring",
        "grid",
        "retraced",
        "side_twice",
    ],
)
def test_outlines(lines, sqft):
    assert enclosed_sqft(*lines) == pytest.approx(sqft, abs=0.01)


@pytest.mark.parametrize(
    "others",
    [
        [ring(200, 0, 260, 60)[:4]],
        [[at(200, 0), at(260, 0), at(260, 60)], [at(259, 60), at(200, 60), at(200, 1)]],
        [[*ring(10, 10, 50, 50)[:4], at(10, 15)]],
        [[at(200, 0), at(260, 0), at(260, 60), at(200, 60), at(200, 1)], [at(260, 30), at(290, 30)]],
    ],
    ids=["three_sides", "two_gaps", "open_courtyard", "with_a_leader"],
)
def test_an_unfinished_outline_beside_a_whole_one_is_refused(others):
    with pytest.raises(InputError, match="not closed"):
        enclosed_sqft(ring(0, 0, 100, 100), *others)


def test_a_stray_line_is_set_aside_in_sight():
    log = LayerLog("Layer")
    assert enclosed_sqft(ring(0, 0, 100, 100), [at(120, 0), at(180, 0)], log=log) == 10_000
    assert any(note.prominent and "60 ft" in note.text for note in log.notes)


def test_loose_lines_that_cross_are_refused():
    corners = [at(0, 0), at(100, 0), at(0, 100), at(100, 100), at(0, 0)]
    with pytest.raises(InputError, match=r"crosses itself at x 780,050\.00, y 490,050\.00"):
        enclosed_sqft(*(corners[index : index + 2] for index in range(4)))


@pytest.mark.parametrize(("loop_ft", "is_harmless"), [(1.41, True), (2**0.5 - 1e-9, True), (1.42, False)])
def test_an_outline_may_have_a_loop_of_one_square_foot(loop_ft, is_harmless):
    looped = shapely.Polygon([(0, 0), (100 + loop_ft, 0), (100, -loop_ft), (100, 100), (0, 100)])
    if is_harmless:
        assert repair_polygons(looped, LayerLog("Layer")).area == pytest.approx(10_000 + loop_ft**2 / 2)
    else:
        with pytest.raises(InputError, match="crosses itself"):
            repair_polygons(looped, LayerLog("Layer"))


def test_overlapping_parts_are_united_and_a_stray_hole_is_refused():
    assert (
        repair_polygons(shapely.MultiPolygon([box(0, 0, 20, 10), box(10, 0, 30, 10)]), LayerLog("Layer")).area
        == 300
    )
    with pytest.raises(InputError, match="hole"):
        repair_polygons(shapely.Polygon(rect(0, 0, 20, 20), [rect(10, 5, 30, 15)]), LayerLog("Layer"))


@given(st.floats(0, 360), st.floats(-0.06, 0.06), st.permutations(range(3)))
def test_lots_a_hair_apart_have_no_edge_between_them(turn, gap, order):
    lots = [box(0, 0, 200, 300), box(200 + gap, 0, 400, 120), box(200 + gap, 120 + gap, 400, 300)]
    snapped = snap_lots(
        [affinity.rotate(lots[index], turn, origin=at(0, 0)) for index in order], LayerLog("Layer")
    )
    assert len(snapped) == 3
    assert union(snapped).length == pytest.approx(1400, abs=0.5)
    assert union(snapped).area == pytest.approx(120_000, abs=0.01)


@pytest.mark.parametrize(("gap_ft", "pieces"), [(0.09, 1), (0.11, 2)])
def test_a_real_gap_between_lots_stays(gap_ft, pieces, read):
    plan = read(gpkg(site(site=frame([box(0, 0, 200, 300), box(200 + gap_ft, 0, 400, 300)]))))
    assert shapely.get_num_geometries(plan.site) == pieces
    assert [note.area_changed_sqft for note in plan.notes] == ([27] if pieces == 1 else [])


def test_parcels_give_the_lots_without_the_neighbors(read):
    plan = read(
        gpkg(site(parcels=frame([box(0, 0, 100, 300), box(100, 0, 400, 300), box(400, 0, 500, 300)])))
    )
    assert (plan.site.area, [lot.area for lot in plan.lots]) == (120_000, [30_000, 90_000])


def test_a_lot_line_may_end_on_the_sites_boundary(read):
    plan = read(gpkg(site(lot_lines=frame([shapely.LineString([at(100, 0), at(100, 300)])]))))
    assert sorted(lot.area for lot in plan.lots) == pytest.approx([30_000, 90_000])


@pytest.mark.parametrize(("name", "feet"), [("Site grid", 3937 / 1200), ("Undefined Cartesian SRS", 1)])
def test_a_local_system_gives_its_units_unless_it_is_undefined(name, feet, read):
    local = shapefiles(reshaped(lambda shapes: shapes.translate(-X0, -Y0)))
    files = with_prj(local, f'LOCAL_CS["{name}",UNIT["Meter",1.0]]')
    assert read(files).site.area == pytest.approx(120_000 * feet**2)
    assert read(files, units="ft").site.area == 120_000
