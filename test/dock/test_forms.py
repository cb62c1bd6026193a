from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sites import patch, write_submission

from planreview.core.dock.draft_facts import DraftFacts, exemption_clause, fact_sections
from planreview.core.dock.fix_links import LinkTarget, links_for_need
from planreview.core.intake.inspection import inspect_submission
from planreview.core.intake.settings import IntakeSettings
from planreview.core.model.facts import FACT_SPECS, Exemption
from planreview.core.model.plan import Role
from planreview.core.ordinance.catalog import load_catalog

APPLICANT = DraftFacts({"cut_cy": 300.0, "plat": True, "late_filing": True, "exemptions": (Exemption.CROPS,)})


@pytest.mark.parametrize(
    ("key", "typed", "sent"),
    [
        ("fill_cy", "", {}),
        ("fill_cy", "0", {"fill_cy": 0}),
        ("cut_cy", "300.0", {}),
        ("cut_cy", "1,300 cy", {"cut_cy": 1300}),
        ("cut_cy", "", {}),
        ("csm", None, {}),
        ("csm", "False", {"csm": False}),
        ("plat", "True", {}),
        ("simplified_plan", False, {}),
        ("late_filing", False, {"late_filing": False}),
        ("exemptions", ["crops"], {}),
        ("exemptions", [], {"exemptions": ()}),
        ("application_date", "3/4/2026", {"application_date": date(2026, 3, 4)}),
    ],
)
def test_only_a_new_or_different_value_is_the_reviewers(key, typed, sent):
    assert APPLICANT.with_typed_fact(key, typed).reviewer == sent


def test_clearing_a_fact_gives_the_applicants_back():
    assert APPLICANT.with_typed_fact("cut_cy", "5").with_typed_fact("cut_cy", " ").value("cut_cy") == 300


@pytest.mark.parametrize("typed", ["-1", "some", "inf"])
def test_what_is_not_a_quantity_is_refused(typed):
    with pytest.raises(ValueError):
        APPLICANT.with_typed_fact("cut_cy", typed)


@given(st.floats(0, 1e9))
def test_a_number_as_shown_reads_back_unchanged(volume):
    sheet = DraftFacts({"cut_cy": volume})
    assert sheet.with_typed_fact("cut_cy", sheet.text("cut_cy")).reviewer == {}


def test_a_reviewers_fact_carries_forward_unless_the_applicant_says_something_new():
    sheet = (
        APPLICANT.with_typed_fact("cut_cy", "500")
        .with_typed_fact("fill_cy", "20")
        .with_typed_fact("plat", "no")
    )
    assert sheet.for_resubmittal({"cut_cy": 300.0, "fill_cy": 90.0, "plat": False}).reviewer == {
        "cut_cy": 500
    }


def test_the_form_has_every_fact_and_cites_a_clause_for_every_exemption():
    assert [key for keys in fact_sections().values() for key in keys] == list(FACT_SPECS)
    assert all(exemption_clause(exemption) in load_catalog() for exemption in Exemption)


@pytest.mark.parametrize(
    ("need", "traced", "links"),
    [
        ("plat", False, [(LinkTarget.FACT, "plat")]),
        ("drives", False, [(LinkTarget.ROLE, Role.DRIVES), (LinkTarget.FACT, "longest_drive_ft")]),
        ("built", True, [(LinkTarget.ROLE, Role.IMPERVIOUS_EXISTING)]),
        ("dem", False, [(LinkTarget.OFFICE, "dem")]),
        ("soils", False, [(LinkTarget.OFFICE, "soils")]),
        ("land_cover", False, [(LinkTarget.ROLE, Role.LAND_COVER)]),
        ("land_cover", True, []),
        ("runoff", False, []),
        ("decision", False, [(LinkTarget.FINDING, "Needs attention")]),
    ],
)
def test_a_need_leads_to_where_it_can_be_met(need, traced, links):
    assert [(link.scheme, link.key) for link in links_for_need(need, traced)] == links


def test_advice_is_worded_for_the_command_line_the_dock_and_a_committee(tmp_path):
    plan = write_submission(tmp_path, roofs=[patch(100)], disturbed=None)
    found = inspect_submission(plan, IntakeSettings())
    assert "--layer disturbed=NAME" in found.problem
    assert found.problem_in_dock.endswith(
        "disturbance). Choose one under Layers, or ask the applicant for it."
    )
    (note,) = [note for note in found.notes if "roofs" in note.text]
    assert note.text.endswith("give --layer impervious_proposed=roofs or --layer impervious_existing=roofs.")
    assert note.dock_text.endswith("choose 'roofs' as Proposed impervious or 'roofs' as Existing impervious.")
    assert note.public_text == "Layer 'roofs' looks impervious but was not used."
