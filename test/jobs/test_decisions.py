import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
from sites import box, status, write_layers

from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.jobs.decide import decide, mark_checklist
from planreview.core.jobs.review import review_again
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.entries import TypedDate
from planreview.core.model.findings import Action, FindingGroup, Status
from planreview.core.model.review import CheckMark
from planreview.core.store.folder import load_review
from planreview.core.store.journal import append_entry

SIGNED = {"name": "A Reviewer", "reason": "Seen on site."}


def test_finding_the_land_closed_cancels_the_infiltration_exemption(review_round):
    folder, review = review_round()
    assert status(review, "infiltration") == "exempt"
    review = decide(
        folder, review.finding("historically_closed"), Action.ANSWER, status=Status.APPLIES, **SIGNED
    )
    assert (status(review, "closed_watershed"), status(review, "infiltration")) == ("applies", "applies")


def test_confirming_the_dems_closed_watershed_makes_stay_on_binding(example_review, tmp_path):
    folder = shutil.copytree(example_review, tmp_path / "review")
    assert status(load_review(folder), "stay_on") == "flag"
    assert (
        main(["decide", str(folder), "closed_watershed", "confirm", "--name", "A", "--reason", "Seen."]) == 0
    )
    assert status(load_review(folder), "stay_on") == "not_met"
    before, after = load_review(example_review), load_review(folder)
    assert before.finding("stay_on").part_of == "closed_watershed"
    assert after.finding("stay_on").group == "attention"
    asked = [f for f in before.group(FindingGroup.ATTENTION) if f.remedy]
    assert [f.number for f in asked] == [after.finding(f.rule).number for f in asked]


def test_permits_and_fee_follow_an_override_and_the_computed_result_stays(review_round, tmp_path):
    folder, review = review_round()
    assert review.fee.total == 500 + 70 + 32
    shutil.rmtree(tmp_path / "plan")
    finding = review.finding("stormwater_developed_site")
    review = decide(
        folder, finding, Action.OVERRIDE, status=Status.DOES_NOT_APPLY, made_on=date(2026, 5, 4), **SIGNED
    )
    assert (review.permits["stormwater"], review.fee.total) == ("not_triggered", 250 + 70)
    page = (folder / "report.html").read_text("utf-8")
    assert "Does not apply (computed: applies)" in page
    assert "by A Reviewer on May 4, 2026: Seen on site." in page

    review = decide(folder, review.finding(finding.rule), Action.WITHDRAW, **SIGNED)
    assert (review.permits["stormwater"], len(review.finding(finding.rule).history)) == ("required", 2)


def test_staff_can_require_a_permit_below_every_threshold(review_round):
    folder, review = review_round(disturbed=[box(100, 100, 160, 150)])
    review = decide(
        folder, review.finding("erosion_discretion"), Action.ANSWER, status=Status.APPLIES, **SIGNED
    )
    assert (review.permits["erosion"], review.fee.total) == ("required", 271)

    _, larger = review_round()
    assert [decision.rule for decision in larger.set_aside] == ["erosion_discretion"]


def test_a_decision_survives_until_what_it_rests_on_changes(review_round):
    folder, review = review_round()
    decide(folder, review.finding("five_foot_strip"), Action.OVERRIDE, status=Status.MET, **SIGNED)

    _, elsewhere = review_round(facts={"cut_cy": 9}, disturbed=[box(2, 100, 302, 150)])
    assert status(elsewhere, "five_foot_strip") == "met"

    _, moved = review_round(disturbed=[box(2, 200, 202, 250)])
    finding = moved.finding("five_foot_strip")
    assert (finding.status, finding.decision.changed, finding.group) == ("flag", ("strip",), "attention")


def test_a_changed_fact_makes_a_decision_stale(review_round):
    folder, review = review_round()
    decide(folder, review.finding("oil_grease"), Action.OVERRIDE, status=Status.EXEMPT, **SIGNED)
    _, review = review_round(facts={"proposed_use": "industrial"})
    assert (status(review, "oil_grease"), review.finding("oil_grease").decision.changed) == (
        "applies",
        ("proposed_use",),
    )


def test_two_programs_with_one_review_open_lose_nothing(review_round):
    folder, seen_by_both = review_round()
    rules = ("five_foot_strip", "oil_grease", "rate_control", "infiltration")
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda rule: decide(folder, seen_by_both.finding(rule), Action.ANNOTATE, **SIGNED), rules
            )
        )
    assert {finding.rule for finding in load_review(folder).findings if finding.history} == set(rules)


@pytest.mark.parametrize(
    ("dying_at", "kept"), [("-decision.json", 1), ("review.gpkg", 2), ("review.json", 2)]
)
def test_a_crash_while_saving_loses_no_saved_decision(dying_at, kept, review_round, monkeypatch):
    folder, review = review_round()
    decide(folder, review.finding("oil_grease"), Action.CONFIRM, **SIGNED)
    replace = Path.replace

    def dying(draft, target):
        if Path(target).name.endswith(dying_at):
            raise KeyboardInterrupt
        return replace(draft, target)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", dying)
        with pytest.raises(KeyboardInterrupt):
            decide(folder, review.finding("five_foot_strip"), Action.OVERRIDE, status=Status.MET, **SIGNED)
    assert sum(finding.decided for finding in open_review(folder).findings) == kept


def test_a_damaged_entry_is_reported_not_skipped(review_round):
    folder, _ = review_round()
    (folder / "decisions").mkdir()
    (folder / "decisions/1.json").write_text("{")
    with pytest.raises(InputError, match=r"1\.json cannot be read"):
        review_round()


@pytest.mark.parametrize(
    ("rule", "action", "given", "words"),
    [
        ("oil_grease", Action.CONFIRM, {"name": " "}, "Give your name"),
        ("oil_grease", Action.ANNOTATE, {"reason": ""}, "reason"),
        ("oil_grease", Action.OVERRIDE, {}, "Say what"),
        ("rate_control", Action.OVERRIDE, {"status": Status.MET}, "Say what"),
        ("jurisdiction", Action.CONFIRM, {}, "cannot be confirmed"),
    ],
)
def test_an_incomplete_decision_is_refused(rule, action, given, words, review_round):
    folder, review = review_round()
    with pytest.raises(InputError, match=words):
        decide(folder, review.finding(rule), action, **SIGNED | given)
    assert not (folder / "decisions").exists()


def test_the_checklist_fits_the_application_and_only_layers_fill_it_in(review_round):
    _, both = review_round()
    assert {item.key[:8] for item in both.checklist} == {"14.10(2)", "14.11(1)", "14.12(1)"}
    assert {item.key for item in both.checklist if item.mark != "not_checked"} == {
        "14.11(1)(a)",
        "14.11(1)(b)",
    }
    _, simple = review_round(facts={"existing_use": "other", "simplified_plan": True})
    assert {item.key[:8] for item in simple.checklist} == {"14.10(2)", "14.11(2)"}
    assert review_round(disturbed=[box(100, 100, 150, 140)])[1].checklist == ()


def test_marks_and_dates_are_kept(review_round):
    folder, review = review_round(facts={"application_date": "2024-02-29"})
    mark_checklist(folder, review, {"14.11(1)(f)": CheckMark.MISSING}, name="A Reviewer")
    append_entry(folder, TypedDate("decision", date(2024, 12, 15), "A Reviewer"))
    _, review = review_round(facts={"application_date": "2024-02-29"})
    assert [item.key for item in review.checklist if item.mark == "missing"] == ["14.11(1)(f)"]
    due = {deadline.key: deadline.due for deadline in review.deadlines if deadline.due}
    assert due == {"start_within_years": date(2025, 2, 28), "appeal_days": date(2025, 1, 14)}


def test_a_stale_requirement_does_not_lapse_into_a_no(review_round):
    folder, review = review_round(facts={"existing_use": "other"}, disturbed=[box(100, 100, 150, 150)])
    decide(folder, review.finding("erosion_discretion"), Action.ANSWER, status=Status.APPLIES, **SIGNED)
    _, review = review_round(facts={"existing_use": "other"}, disturbed=[box(100, 100, 151, 150)])
    assert review.permits["erosion"] == "unknown"
    assert main(["letter", str(folder), "--kind", "determination"]) == 1


def test_part_of_a_common_plan_cannot_be_cleared(review_round):
    folder, review = review_round(disturbed=[box(100, 100, 150, 150)])
    review = decide(folder, review.finding("common_plan"), Action.ANSWER, status=Status.APPLIES, **SIGNED)
    assert dict(review.permits) == {"erosion": "unknown", "stormwater": "unknown"}
    assert "whole common plan" in review.finding("whole_site").remedy


def test_another_project_cannot_take_over_a_folders_decisions(review_round):
    folder, review = review_round()
    decide(folder, review.finding("oil_grease"), Action.CONFIRM, **SIGNED)
    with pytest.raises(InputError, match="different ground"):
        review_round(site=[box(900, 0, 999, 99)], disturbed=[box(910, 10, 990, 90)])


def test_a_decision_makes_surface_marked_as_approved_permeable_count(review_round):
    marked = [(box(20, 200, 220, 300), {"surface": "permeable_approved"})]
    folder, saved = review_round(
        facts={"existing_use": "other"},
        disturbed=[box(20, 200, 220, 300)],
        impervious_proposed=marked,
        impervious_existing=[],
    )
    review = decide(
        folder, saved.finding("permeable_approval"), Action.OVERRIDE, status=Status.NOT_MET, **SIGNED
    )
    assert (review.measures["impervious_new_sqft"], review.permits["stormwater"]) == (20_000, "required")
    assert review.fee.total == 500 + 140 + 320
    assert [part.fields["part"] for part in open_review(folder).layers["impervious"]] == ["new"]
    assert review_again(folder).fee == review.fee
    back = decide(folder, review.finding("permeable_approval"), Action.WITHDRAW, **SIGNED)
    assert (back.ledger, back.permits, back.fee) == (saved.ledger, saved.permits, saved.fee)


def test_a_decision_on_a_closed_watershed_outlasts_a_change_in_the_grading(review_round, tmp_path):
    maps = {"closed_watersheds": [box(0, 0, 300, 400)], "thermal_watersheds": [box(0, 0, 300, 400)]}
    write_layers(tmp_path / "reference.gpkg", **maps)
    folder, first = review_round()
    for rule in (
        "closed_watershed",
        "cold_water",
        "sediment_control",
        "erosion_standards",
        "erosion_disturbed_area",
    ):
        decide(folder, first.finding(rule), Action.CONFIRM, **SIGNED)
    _, second = review_round(disturbed=[box(2, 100, 232, 150)])
    assert [f.rule for f in second.findings if f.decision and f.decision.stale] == ["erosion_disturbed_area"]
