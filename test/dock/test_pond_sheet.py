"""A model through the pond form and back."""

from dataclasses import replace
from pathlib import Path

import pytest

from planreview.core.base.keys import in_file
from planreview.core.dock.fact_sheet import FactSheet
from planreview.core.dock.pond_form import PlanFigures, opening_sheet, tried, with_model
from planreview.core.dock.pond_sheet import PondPage, not_shown, sheet_of, table_of
from planreview.core.hydrology.ponds.reading import read_model
from planreview.core.intake.pond_model import read_model_file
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
    return PlanFigures.of(load_review(example_review))


def typed(plan, storage=STAGES, outlets=(LOW,), **rows):
    return tried(
        replace(opening_sheet(None, plan), ponds=[PondPage({"name": "Pond 1"}, storage, outlets)], **rows),
        plan,
    )


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_the_form_loses_nothing(path):
    table = read_model_file(path)
    assert read_model(table_of(sheet_of(table)), in_file("")) == read_model(table, in_file(""))
    assert not_shown(table) == []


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
    unchanged = table_of(sheet_of(theirs))
    assert with_model(FactSheet({"pond_model": theirs}), unchanged).reviewer == {}
    theirs["ponds"]["East pond"]["liner"] = "clay"
    assert not_shown(theirs) == ["ponds.East pond.liner"]
    assert with_model(FactSheet({"pond_model": theirs}), unchanged).reviewer == {"pond_model": unchanged}
