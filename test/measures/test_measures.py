import math
from datetime import date

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import affinity
from sites import CORNER, SITE, box, line, lots, patch, reviewed, surface

from planreview.core.gis.shapes import sqft
from planreview.core.measures.impervious import measure_impervious
from planreview.core.measures.lengths import measure_disturbed_channel, measure_longest_drive
from planreview.core.measures.strip import measure_strip
from planreview.core.model.plan import Feature, Plan

corners = st.tuples(st.integers(0, 20), st.integers(0, 20), st.integers(1, 15), st.integers(1, 15))


def cells(west, south, width, height):
    return {(x, y) for x in range(west, west + width) for y in range(south, south + height)}


def drawn(west, south, width, height):
    return box(west, south, west + width, south + height)


@given(
    st.lists(st.tuples(corners, st.sampled_from(["roof", "gravel", "permeable_approved"])), max_size=4),
    st.lists(st.tuples(corners, st.sampled_from(["1990", "2010", None]), st.booleans()), max_size=4),
)
def test_the_ledger_agrees_with_counting_square_feet(planned, today):
    def ground(rows, holds):
        return set().union(*(cells(*row[0]) for row in rows if holds(*row[1:])))

    approved = ground(planned, lambda kind: kind == "permeable_approved")
    proposed = ground(planned, lambda kind: True) - approved
    existing = ground(today, lambda built, removed: True)
    old = ground(today, lambda built, removed: built == "1990")
    undated = existing - old - ground(today, lambda built, removed: built == "2010")
    standing = proposed | (existing - approved - ground(today, lambda built, removed: removed))
    plan = Plan(
        SITE,
        (SITE,),
        SITE,
        tuple(surface(drawn(*at), kind) for at, kind in planned),
        tuple(surface(drawn(*at), built=built, removed=removed) for at, built, removed in today),
    )

    ledger = measure_impervious(plan, date(2001, 8, 22))

    assert sqft(ledger.new) == len(proposed - existing)
    assert sqft(ledger.replaced) == len(proposed & existing)
    assert sqft(ledger.removed) == len(existing - standing)
    assert sqft(ledger.cumulative) == len(standing - old - undated)
    assert sum(map(sqft, ledger.proposed_by_kind.values())) == len(proposed | approved)


def test_a_neighbors_roof_is_left_out_with_a_note():
    review = reviewed(existing=(surface(box(480, 0, 580, 100), "roof", "2015"),))
    assert review.measures["impervious_cumulative_sqft"] == 2000
    assert any(
        "8,000 sq ft of existing impervious surface lies off the site" in note.text for note in review.notes
    )


@given(st.floats(0, 360))
def test_turning_a_plan_changes_no_figure(degrees):
    def turned(shape):
        return affinity.rotate(shape, degrees, origin=CORNER)

    halves = lots(turned(box(0, 0, 250, 400)), turned(box(250, 0, 500, 400)))
    measures = reviewed(turned(box(-10, 100, 390, 110)), plan=halves).measures
    keys = (
        "disturbed_sqft",
        "disturbed_off_site_sqft",
        "strip_sqft",
        "strip_interior_sqft",
        "strip_off_site_sqft",
    )
    assert [measures[key] for key in keys] == [4000, 100, 150, 100, 50]


def test_the_strip_comes_in_located_pieces():
    disturbed = shapely.union_all([box(100, 390, 150, 398), box(490, 100, 503, 120), box(0, 0, 30, 30)])
    pieces = measure_strip(Plan(SITE, (SITE,), disturbed), 5).pieces
    assert [(piece.where, piece.area_sqft, piece.closest_ft) for piece in pieces] == [
        ("along the north line, 100 to 150 ft from the west corner", 150, 2),
        ("along the east line, 280 to 300 ft from the north corner", 100, 0),
        ("along the south and west lines", 275, 0),
        ("beyond the east line, off the site, 280 to 300 ft from the north corner", 60, 0),
    ]
    assert all(piece.shape.dwithin(shapely.Point(piece.x, piece.y), 0.1) for piece in pieces)


def test_a_site_smaller_than_its_lot():
    (piece,) = measure_strip(Plan(box(0, 0, 400, 400), (SITE,), box(390, 100, 498, 120)), 5).pieces
    assert (piece.where, piece.area_sqft) == (
        "along the east line, off the site, 280 to 300 ft from the north corner",
        60,
    )


def test_a_neighbors_lot_that_overlaps_by_a_sliver_is_not_the_sites_own():
    strip = measure_strip(Plan(SITE, (SITE, box(499.5, 0, 900, 400)), box(490, 100, 498, 120)), 5)
    assert (strip.on_site_sqft, strip.interior_sqft) == (70, 0)


def test_the_sites_edge_is_the_line_where_no_lot_was_drawn():
    (piece,) = measure_strip(Plan(SITE, (box(0, 0, 250, 400),), box(490, 100, 498, 120)), 5).pieces
    assert (piece.where, piece.area_sqft) == ("along the east line, 280 to 300 ft from the north corner", 60)


def test_the_strip_rounds_an_outside_corner():
    strip = measure_strip(Plan(SITE, (SITE,), box(-50, -50, 0, 0)), 5)
    assert strip.off_site_sqft == round(math.pi * 25 / 4)


def test_a_long_outline_gives_the_same_strip_in_runs_as_whole():
    turns = np.linspace(0, 2 * np.pi, 1000, endpoint=False)
    lot = shapely.Polygon(
        np.column_stack([np.cos(turns), np.sin(turns)]) * (300 + 9 * np.sin(40 * turns))[:, None]
    )
    whole = lot.difference(lot.buffer(-5, quad_segs=32)).area
    assert measure_strip(Plan(lot, (lot,), lot), 5).on_site_sqft == pytest.approx(whole, rel=0.002)


@pytest.mark.parametrize(
    ("pieces", "feet"),
    [
        ([], 0),
        ([[(0, 0), (100, 0)], [(0, 50), (100, 50)]], 100),
        ([[(0, 0), (100, 0)], [(0, 0), (100, 0)]], 100),
        ([[(0, 0), (70, 0)], [(70.9, 0), (140.9, 0)]], 140),
        ([[(0, 0), (70, 0)], [(71.1, 0), (141.1, 0)]], 70),
        ([[(0, 0), (100, 0)], [(0, 0.02), (100, 0.02)]], 100),
        ([[(0, 0), (100, 0)], [(60, 0), (130, 0)]], 130),
        ([[(0, 0), (100, 0)], [(90, -90), (90, 10)]], 100),
        ([[(0, 0), (70, 0)], [(70, 0), (140, 0)], [(70, 0), (70, 10)]], 140),
        ([[(0, 0), (100, 0)], [(90, 0.05), (90, 60.05)]], 150),
        ([[(0, 0), (50, 0)], [(50, 0), (70, 0), (70, 20), (50, 20), (50, 0)]], 130),
    ],
    ids=[
        "none",
        "two apart",
        "drawn twice",
        "hairline gap",
        "real gap",
        "a copy beside it",
        "overlapping pieces",
        "crossing",
        "spur at a joint",
        "branch",
        "loop",
    ],
)
def test_the_longest_drive(pieces, feet):
    assert measure_longest_drive([line(*points) for points in pieces]).feet == feet


def test_a_street_grid_gives_a_lower_bound():
    streets = [
        line(*ends) for at in range(0, 601, 100) for ends in (((at, 0), (at, 600)), ((0, at), (600, at)))
    ]
    drive = measure_longest_drive(streets)
    assert not drive.exact
    assert 1200 <= drive.feet <= 14 * 600


def test_a_channel_drawn_twice_counts_once():
    ditch = line((0, 22), (500, 22))
    assert measure_disturbed_channel([ditch, ditch, line((0, 22.01), (500, 22.01))], patch(1000)).feet == 200


def test_cold_water_names_the_nearest_stream_however_far():
    streams = [
        Feature(line((-9000, 40_000), (9000, 40_000)), {"name": "Far Creek"}),
        Feature(line((-9000, -30_000), (9000, -30_000)), {"name": "Near Creek", "trout_class": "Class I"}),
    ]
    review = reviewed(
        reference={"trout_streams": streams, "thermal_watersheds": [Feature(box(-9, -9, 10, 10))]}
    )
    water = review.cold_water
    assert (water.stream, water.trout_class, water.distance_ft) == ("Near Creek", "Class I", 30_020)
    assert (water.in_thermal_watershed, water.thermal_sqft) == (True, 100)
    assert review.layers["cold_water_line"][0].shape.length == pytest.approx(30_020)


@pytest.mark.parametrize(("area", "warned"), [(4020, True), (4200, False)])
def test_coarse_coordinates_are_noted_only_near_a_threshold(area, warned):
    notes = reviewed(patch(area), plan={"coordinate_step_ft": 0.3}).notes
    assert any("14.06(1)" in note.text and note.prominent for note in notes) == warned


def test_a_street_frontage_is_not_taken_for_the_sites_edge():
    either_side = (box(0, 0, 220, 400), box(280, 0, 500, 400))
    pieces = measure_strip(Plan(SITE, either_side, box(210, 0, 290, 400)), 5).pieces
    assert {piece.line for piece in pieces} == {"along lot lines within the site"}
