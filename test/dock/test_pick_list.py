"""The list of a role's picks adds up to its total."""

import random
import re

import pytest
import shapely

from planreview.core.base.errors import InputError
from planreview.core.dock.pick_list import format_total, keep_order, list_shapes
from planreview.core.dock.pick_state import PickState
from planreview.core.intake.takeoff.candidates import MapView
from planreview.core.model.plan import Role

ROLE = Role.IMPERVIOUS_PROPOSED


def with_box(state, box, role=ROLE, is_cut=False):
    return state.with_pick(role, state.source.trace(shapely.box(*box).exterior.coords[:-1]), is_cut)


@pytest.fixture
def lot():
    return with_box(PickState((MapView(),)), (0, 0, 100, 100), Role.SITE)


def numbers(text):
    """Each area in the text, negative after "less"."""
    found = re.findall(r"(?i)(less )?(-?[\d,]+) sq ft", text)
    return [int(digits.replace(",", "")) * (-1 if less else 1) for less, digits in found]


def test_overlaps_cuts_and_clips_are_each_told(lot):
    state = with_box(with_box(lot, (0, 0, 20, 10)), (10, 0, 130, 10))
    state = state.with_clip(state.picks(ROLE)[1:], True)
    rows, text = list_shapes(with_box(state, (12, 5, 17, 50), is_cut=True), ROLE)
    assert [row.label for row in rows] == ["200 sq ft", "900 sq ft, clipped to the site", "Less 25 sq ft"]
    assert (
        text == "The checked shapes add up to 1,075 sq ft, less 100 sq ft of overlap, which leaves 975 sq ft."
    )


@pytest.mark.parametrize("seed", range(20))
def test_any_list_adds_up(seed, lot):
    chance, state, ground = random.Random(seed), lot, shapely.Polygon()
    for _ in range(8):
        x, y = chance.uniform(40, 95), chance.uniform(40, 95)
        box = shapely.box(x, y, x + chance.uniform(3, 40), y + chance.uniform(3, 40))
        is_cut = chance.random() < 0.4 and box.intersects(ground)
        state = with_box(state, box.bounds, is_cut=is_cut)
        if not is_cut and chance.random() < 0.5:
            state, box = state.with_clip(state.picks(ROLE)[-1:], True), box & shapely.box(0, 0, 100, 100)
        ground = ground - box if is_cut else ground | box
    rows, text = list_shapes(state, ROLE)
    listed, *steps = numbers(text)
    assert sum(numbers(row.label)[0] for row in rows) == listed
    assert listed + sum(steps[:-1]) == numbers(format_total(state, ROLE))[0] == round(ground.area)
    assert all(abs(step) <= 4 for step in numbers("".join(re.findall(r"\d+ sq ft for rounding", text))))


def test_a_clip_follows_the_site_and_needs_one(lot):
    state = with_box(with_box(lot, (90, 0, 150, 10)), (200, 0, 210, 10))
    near, far = state.picks(ROLE)
    with pytest.raises(InputError, match="wholly off the site"):
        state.with_clip([near, far], True)
    with pytest.raises(InputError, match="Pick the site first"):
        state.without_pick(state.picks(Role.SITE)[0]).with_clip([near], True)
    state = state.without_pick(far).with_clip([near], True)
    assert format_total(state, ROLE) == "100 sq ft"
    assert [option.existing_pick for option in state.options_at(ROLE, (140, 5), False)] == state.picks(ROLE)
    assert format_total(with_box(state, (100, 0, 120, 100), Role.SITE), ROLE) == "300 sq ft"


def test_a_row_that_is_unchecked_keeps_its_place(lot):
    state = with_box(with_box(lot, (0, 0, 10, 10)), (20, 0, 40, 10))
    after = list_shapes(state.without_pick(state.picks(ROLE)[0]), ROLE)[0]
    rows = keep_order(after, list_shapes(state, ROLE)[0])
    assert [(row.label, row.is_checked) for row in rows] == [("100 sq ft", False), ("200 sq ft", True)]


def test_the_lot_is_listed_for_the_disturbed_area_but_not_suggested(lot):
    (row,), _ = list_shapes(lot, Role.DISTURBED)
    assert (row.label, row.is_checked) == ("10,000 sq ft: the whole lot", False)
    assert not lot.suggested_candidates(Role.DISTURBED)
