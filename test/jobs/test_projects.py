"""A decision stays with its project."""

from dataclasses import replace

import pytest
from sites import box, contents, lots, reviewed

import planreview
from planreview.cli.main import main
from planreview.core.reviewing.projects import why_another_project

HOME = box(0, 0, 500, 400)


def project(site=HOME, located=True, **facts):
    return replace(reviewed(plan=lots(site), **facts), located=located)


@pytest.mark.parametrize(
    ("site", "is_same"),
    [
        (HOME, True),
        (box(500, 0, 1000, 400), False),
        (box(499, 0, 1000, 400), False),
        (box(0, 0, 249, 400), False),
        (box(0, 0, 250, 400), True),
        (box(0, 0, 251, 400), True),
    ],
)
def test_unnamed_sites_must_share_half_of_the_larger(site, is_same):
    assert (not why_another_project(project(), project(site))) is is_same


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ({"permit_number": "EC-24-1"}, {"permit_number": "ec 24 1", "project_name": "Oak"}, True),
        ({"permit_number": "EC-24-1"}, {"permit_number": "EC-24-11"}, False),
        ({"project_name": "Oak Ridge"}, {"project_name": "Oak Ridge (revised)"}, True),
        ({"project_name": "Oak Ridge"}, {"project_name": "Oak Ridge Phase 2"}, False),
    ],
)
@pytest.mark.parametrize("located", [True, False])
def test_numbers_and_names_settle_it_on_the_same_ground(first, second, is_same, located):
    assert (
        not why_another_project(project(HOME, located, **first), project(HOME, located, **second))
    ) is is_same


def test_a_shared_permit_number_does_not_reach_the_lot_next_door():
    assert why_another_project(project(permit_number="1"), project(box(500, 0, 900, 400), permit_number="1"))


def test_two_plans_at_a_local_origin_are_not_one_because_they_overlap():
    assert why_another_project(project(HOME, False), project(box(0, 0, 480, 400), False))
    assert not why_another_project(project(HOME, False), project(HOME, False))


def test_another_projects_review_is_replaced_only_on_the_reviewers_word(review_round, tmp_path):
    folder, _ = review_round(facts={"project_name": "Oak"})
    before = contents(folder)
    with pytest.raises(planreview.InputError, match="--same-project"):
        review_round(facts={"project_name": "Elm"})
    assert contents(folder) == before
    assert main(["review", str(tmp_path / "plan"), "--out", str(folder), "--same-project"]) == 0
    assert planreview.load(next((folder / "history").iterdir()))["facts"]["project_name"] == "Oak"
