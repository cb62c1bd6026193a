"""Turning or moving a plan changes no answer. Its shapes lie on a coarse grid, so that many share an edge."""

import pytest
import shapely
from hypothesis import example, given, settings
from hypothesis import strategies as st
from shapely import affinity
from sites import CORNER, box, line, lots, reviewed, surface

from planreview.core.gis.shapes import difference, intersection, union
from planreview.core.measures.lengths import measure_disturbed_channel
from planreview.core.outputs.report.report import report_html

STEP_FT = 20


@st.composite
def boxes(draw):
    west, south = draw(st.integers(-1, 6)), draw(st.integers(-1, 6))
    corners = (west, south, west + draw(st.integers(1, 5)), south + draw(st.integers(1, 5)))
    return box(*(STEP_FT * corner for corner in corners))


EXISTING = st.tuples(boxes(), st.sampled_from(["1990", "2010", None]), st.booleans())
PROPOSED = st.tuples(boxes(), st.sampled_from(["roof", "pavement", "permeable_approved"]))
TURNS, SHIFTS = st.floats(0, 360), st.floats(-3000, 3000)


def placed(shape, turn, east=0, north=0):
    return affinity.translate(affinity.rotate(shape, turn, origin=CORNER), east, north)


def answers(review):
    return {
        **{key: value for key, value in review.measures.items() if key != "cold_water_distance_ft"},
        **{row.key: row.sqft for row in review.ledger},
        **{row.surface: (row.existing_sqft, row.proposed_sqft) for row in review.surfaces},
        **{finding.rule: finding.status for finding in review.findings},
        **review.permits,
        "fee": review.fee.total,
    }


OLDER = [
    (box(0, 0, 20, 20), "1990", False),
    (box(0, 0, 20, 40), "1990", False),
    (box(60, -20, 120, 0), "1990", False),
]


@settings(max_examples=120)
@example([box(0, 0, 20, 20)], [*OLDER[:2], (box(0, 20, 40, 80), "2010", False), OLDER[2]], [], 198.0, 0, 0)
@given(
    st.lists(boxes(), min_size=1, max_size=3),
    st.lists(EXISTING, max_size=4),
    st.lists(PROPOSED, max_size=3),
    TURNS,
    SHIFTS,
    SHIFTS,
)
def test_turning_or_moving_a_plan_changes_no_answer(graded, existing, proposed, turn, east, north):
    def review(move):
        return reviewed(
            union(map(move, graded)),
            plan={
                **lots(move(box(0, 0, 100, 200)), move(box(100, 0, 200, 200))),
                "channels": (move(line((-100, 40), (300, 40))), move(line((60, -100), (60, 300)))),
            },
            existing=tuple(
                surface(move(shape), built=built, removed=goes) for shape, built, goes in existing
            ),
            proposed=tuple(surface(move(shape), kind) for shape, kind in proposed),
            existing_use="commercial",
        )

    moved = review(lambda shape: placed(shape, turn, east, north))
    assert answers(moved) == answers(review(lambda shape: shape))
    assert "Site map" in report_html(moved)


@pytest.mark.parametrize("turn", range(0, 180, 7))
@pytest.mark.parametrize("rounding_ft", [0, 0.01])
def test_a_ditch_along_the_limit_is_disturbed(turn, rounding_ft):
    ditch, limit = (
        shapely.set_precision(placed(shape, turn), rounding_ft)
        for shape in (line((50, 100), (300, 100)), box(100, 100, 230, 120))
    )
    assert measure_disturbed_channel([ditch], limit).feet == 130


@pytest.mark.parametrize(("off_ft", "feet"), [(0.01, 130), (0.03, 0), (1, 0)])
def test_a_ditch_beside_the_limit_is_not(off_ft, feet):
    ditch = line((100, 100 - off_ft), (230, 100 - off_ft))
    assert measure_disturbed_channel([ditch], box(100, 100, 230, 120)).feet == feet


def test_an_overlay_leaves_no_stray_line_and_takes_a_crossed_ring():
    touching = shapely.MultiPolygon([box(0, 0, 10, 10), box(20, 0, 30, 10)])
    assert intersection(touching, box(5, 0, 20, 10)).equals(box(5, 0, 10, 10))
    bow_tie = shapely.Polygon([(0, 0), (10, 10), (10, 0), (0, 10)])
    assert difference(bow_tie, shapely.box(0, 0, 5, 10)).area == pytest.approx(25)
