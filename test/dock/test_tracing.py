"""A tracing over the map, as picks and as the layers that are reviewed."""

from dataclasses import replace

import pytest
import shapely
from dock_plans import square

from planreview.core.dock.draft import review_draft
from planreview.core.dock.draft_facts import DraftFacts
from planreview.core.dock.opening import open_paths, open_tracing
from planreview.core.dock.pick_state import PickState
from planreview.core.dock.tracing import read_tracing, write_tracing
from planreview.core.gis.units import COUNTY_CRS
from planreview.core.gis.vectors import read_raw, write_raw
from planreview.core.intake.takeoff.candidates import MapView
from planreview.core.model.plan import Role


def trace(state, role, shape, is_cut=False):
    return state.with_pick(role, state.source.trace(shape.exterior.coords[:-1]), is_cut)


def test_a_role_with_nothing_traced_is_unknown_until_it_is_said_to_be_none(tmp_path):
    opened = open_tracing(tmp_path / "paper", DraftFacts(), None)
    assert opened.inspection.problem == "Nothing is traced yet for the site or the disturbed area."
    state = trace(PickState(opened.inspection.pick_sources), Role.SITE, square(300))
    state = trace(trace(state, Role.DISTURBED, square(50, 99)), Role.DISTURBED, square(10, 110), is_cut=True)
    draft = replace(opened.draft, takeoff=state.takeoff)
    measures = review_draft(draft, None).measures
    assert (measures["disturbed_sqft"], measures["impervious_proposed_sqft"]) == (2_400, None)
    draft = replace(draft, takeoff=state.with_none_stated(Role.IMPERVIOUS_PROPOSED, True).takeoff)
    review = review_draft(draft, None)
    assert review.is_traced and review.measures["impervious_proposed_sqft"] == 0
    for picked in ("", "traced", "traced/draft.json"):
        again = open_paths([draft.folder / picked], None).draft
        assert not again.differs_from(review)
        assert review_draft(again, None).measures == review.measures


def test_layers_come_back_whole_from_their_picks(tmp_path):
    ring = square(90).difference(square(30, 20))
    lots = [shapely.MultiPolygon([ring, square(10, 30), square(40, 200)]), square(20, 500)]
    fields = {"surface": "roof", "built": "1995", "removed": "yes", "connected": "no"}
    drive = shapely.LineString(square(7.123456).exterior.coords[:3])
    for role, shapes, columns in (
        ("site", lots, {}),
        ("disturbed", [ring], {}),
        ("impervious_existing", [square(5)], {name: (str, [value]) for name, value in fields.items()}),
        ("drives", [drive], {}),
        ("channels", [], {}),
    ):
        write_raw(tmp_path / "plan.gpkg", role, shapes, columns, "Unknown", COUNTY_CRS)
    path = write_tracing(tmp_path, read_tracing(tmp_path / "plan.gpkg"))
    assert shapely.equals(read_raw(path, "site").shapes, lots).all()
    assert read_raw(path, "drives").shapes[0].length == pytest.approx(2 * 7.123456, abs=1e-8)
    assert read_raw(path, "impervious_existing").columns == {name: [value] for name, value in fields.items()}
    assert len(read_raw(path, "channels").shapes) == 0


def test_a_click_snaps_to_a_corner_that_is_traced_already():
    state = trace(PickState((MapView(),)), Role.SITE, shapely.box(0, 0, 100, 50))
    assert [state.snap((103, 54), reach) for reach in (4.9, 5)] == [(103, 54), (100, 50)]
