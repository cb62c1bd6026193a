"""A model through the pond form and back."""

from dataclasses import replace
from pathlib import Path

import pytest

from planreview.core.base.keys import toml_key_namer
from planreview.core.dock.draft_facts import DraftFacts
from planreview.core.dock.pond_form import PlanInputs, initial_rows, route_rows, with_reviewer_model
from planreview.core.dock.pond_rows import PondRows, keys_not_shown, model_to_rows, rows_to_model
from planreview.core.hydrology.ponds.reading import read_pond_model
from planreview.core.intake.documents.pond_model import read_model_file
from planreview.core.store.folder import load_review

ROOT = Path(__file__).parents[2]
MODELS = [
    *sorted((ROOT / "test/hydrology/published/ponds").glob("*.toml")),
    ROOT / "examples/creekside_ponds.toml",
]
STAGES = [{"elevation": "900", "sqft": "20,000"}, {"elevation": "906", "sqft": "30,000"}]
LOW = {"name": "low", "type": "orifice", "invert_ft": "900", "diameter_in": "6"}


@pytest.fixture(scope="module")
def plan(example_review):
    return PlanInputs.from_review(load_review(example_review))


def typed(plan, storage=STAGES, outlets=(LOW,), **rows):
    return route_rows(
        replace(initial_rows(None, plan), ponds=[PondRows({"name": "Pond 1"}, storage, outlets)], **rows),
        plan,
    )


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_the_form_loses_nothing(path):
    table = read_model_file(path)
    assert read_pond_model(rows_to_model(model_to_rows(table)), toml_key_namer("")) == read_pond_model(
        table, toml_key_namer("")
    )
    assert keys_not_shown(table) == []


def test_a_new_form_follows_the_plan_until_a_figure_is_typed(plan):
    trial = typed(plan)
    assert trial.table["subcatchments"] == {"West": {"to": "Pond 1"}, "East": {"to": "Pond 1"}}
    assert "buildings" not in trial.table
    assert {area.name: area.acres for area in trial.check.areas} == {"West": 1.683, "East": 2.44}
    own = typed(plan, areas=[{"name": "East", "cn": "85", "to": "Pond 1"}])
    assert own.table["subcatchments"]["East"] == {"acres": 2.44, "cn": 85, "to": "Pond 1"}


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ({"storage": []}, "Type or paste the elevations"),
        ({"storage": STAGES[::-1]}, "Pond 1, volume 1, row 2 has 900 after 906"),
        ({"outlets": [{**LOW, "invert_ft": ""}]}, 'Pond 1, outlet low: "Invert, ft" is missing'),
        ({"outlets": [LOW, LOW]}, "More than one outlet of Pond 1 is named 'low'"),
        ({"areas": [{"acres": "1"}]}, "One subcatchment has no name"),
    ],
)
def test_a_fault_is_named_as_the_form_shows_it(plan, rows, words):
    trial = typed(plan, **rows)
    assert trial.table is None
    assert words in trial.problem


def test_only_a_changed_model_becomes_the_reviewers():
    theirs = read_model_file(MODELS[-1])
    unchanged = rows_to_model(model_to_rows(theirs))
    assert with_reviewer_model(DraftFacts({"pond_model": theirs}), unchanged).reviewer == {}
    theirs["ponds"]["East pond"]["liner"] = "clay"
    assert keys_not_shown(theirs) == ["ponds.East pond.liner"]
    assert with_reviewer_model(DraftFacts({"pond_model": theirs}), unchanged).reviewer == {
        "pond_model": unchanged
    }
