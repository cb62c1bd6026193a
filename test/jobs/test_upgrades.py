"""A saved review under a later version."""

import json
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from sites import contents, write_submission
from versions import upgrade

import planreview
from planreview.cli.main import main
from planreview.core.base.errors import ReviewAgainError
from planreview.core.cases import indexing, register
from planreview.core.jobs.batch.run import BatchRequest, run_batch
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide, mark_checklist
from planreview.core.jobs.events import record_event
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.review import review_again
from planreview.core.jobs.saved_review import describe_drift, open_review
from planreview.core.model.events import Event
from planreview.core.model.findings import Action, Status
from planreview.core.model.review import CheckMark
from planreview.core.model.steps import Step
from planreview.core.reviewing import measuring
from planreview.core.rules.rule import RuleResult
from planreview.core.store.folder import load_review
from planreview.core.store.journal import entry_files

SIGNED = {"name": "A. Reviewer", "reason": "Seen on site."}
# 10,000 sq ft disturbed and 2,000 replaced, under both permits.
FEE = Decimal(500 + 70 + 32)
DEARER = {"fee_stormwater": 600, "fee_erosion": 350}


def exempt(case, found):
    return RuleResult(Status.EXEMPT, "Read anew.")


def decided(folder, rule, action=Action.CONFIRM, status=None):
    return decide(folder, open_review(folder).finding(rule), action, status=status, **SIGNED)


def test_a_note_a_mark_and_a_date_change_nothing_else(review_round, monkeypatch):
    folder, saved = review_round()
    upgrade(monkeypatch, DEARER | {"appeal_days": 45}, oil_grease=exempt)
    decided(folder, "five_foot_strip", Action.ANNOTATE)
    mark_checklist(folder, saved, {"14.11(1)(f)": CheckMark.MISSING}, name="A")
    review = record_event(folder, Event(Step.STABILIZED, date(2026, 5, 1), "A"))
    assert (review.fee, review.fee.total) == (saved.fee, FEE)
    assert {
        replace(f, history=(), number=None) == replace(saved.findings_by_id[f.rule], number=None)
        for f in review.findings
    } == {True}
    assert review.findings_by_id.keys() == saved.findings_by_id.keys()
    assert review.figures["appeal_days"] == 30
    assert review == open_review(folder)


def test_a_decision_moves_the_fee_at_the_saved_rates_and_measures_nothing(review_round, monkeypatch):
    folder, _ = review_round()
    upgrade(monkeypatch, DEARER)
    monkeypatch.delattr(measuring, "measure_impervious_with_history")
    (folder / "inputs.zip").unlink()
    review = decided(folder, "stormwater_developed_site", Action.OVERRIDE, Status.DOES_NOT_APPLY)
    assert (review.permits["stormwater"], review.fee.total) == ("not_triggered", 250 + 70)
    assert decided(folder, "stormwater_developed_site", Action.WITHDRAW).fee.total == FEE


def test_an_entry_that_reaches_a_changed_rule_asks_for_a_review_and_is_not_saved(review_round, monkeypatch):
    folder, _ = review_round()

    def with_the_permit(case, found):
        applies = found["stormwater_developed_site"].status is Status.APPLIES
        return exempt(case, found) if applies else RuleResult(Status.DOES_NOT_APPLY, "No permit.")

    upgrade(monkeypatch, oil_grease=with_the_permit)
    before = contents(folder)
    with pytest.raises(ReviewAgainError, match=r"Oil and grease.*planreview again"):
        decided(folder, "stormwater_developed_site", Action.OVERRIDE, Status.DOES_NOT_APPLY)
    assert contents(folder) == before
    review_again(folder)
    assert (
        decided(folder, "stormwater_developed_site", Action.OVERRIDE, Status.DOES_NOT_APPLY).fee.total == 320
    )


def test_an_entry_that_brings_a_changed_rule_to_the_saved_result_is_taken(review_round, monkeypatch):
    folder, _ = review_round()

    def once_answered(case, found):
        return (
            RuleResult(Status.APPLIES, "Read anew.") if found["common_plan"].decided else exempt(case, found)
        )

    upgrade(monkeypatch, oil_grease=once_answered)
    review = decided(folder, "common_plan", Action.ANSWER, Status.DOES_NOT_APPLY)
    assert (review.finding("oil_grease").status, review.fee.total) == ("applies", FEE)


def test_a_different_answer_is_announced_and_reviewing_again_keeps_the_earlier(
    review_round, monkeypatch, capsys
):
    folder, _ = review_round()
    assert describe_drift(folder) == ""
    upgrade(monkeypatch, DEARER)
    before = contents(folder)
    assert main(["decide", str(folder)]) == main(["again", str(folder), "--check"]) == 0
    told = capsys.readouterr()
    assert "$602.00 to $702.00" in told.err and "planreview again" in told.err and "$702.00" in told.out
    assert contents(folder) == before

    review = review_again(folder)
    assert [change.text for change in review.replaces.changes] == ["Fee: $602.00 to $702.00 (+$100.00)"]
    assert planreview.load(folder / review.replaces.kept_in)["fee"]["total"] == FEE
    assert "$602.00" in (folder / "report.html").read_text("utf-8")
    assert describe_drift(folder) == ""


def test_a_review_that_says_all_the_same_adds_nothing_to_the_history(review_round):
    folder, _ = review_round()
    assert review_again(folder).replaces is None
    assert not (folder / "history").exists()


@pytest.mark.parametrize("into", ["first", "second"])
def test_the_same_plan_under_other_rules_makes_no_decision_stale(into, review_round, monkeypatch):
    first, _ = review_round()
    decided(first, "oil_grease")
    decided(first, "oil_grease", Action.ANNOTATE)
    upgrade(monkeypatch, oil_grease=exempt)
    folder, _ = review_round(into)
    finding = compare_reviews(first, folder).later.finding("oil_grease")
    assert (finding.computed_status, finding.status, finding.decided) == ("exempt", "applies", True)
    assert not any(decision.stale for decision in finding.history)


def test_nor_after_the_later_version_has_added_a_note(review_round, monkeypatch):
    folder, _ = review_round()
    decided(folder, "oil_grease")
    upgrade(monkeypatch, oil_grease=exempt)
    decided(folder, "common_plan", Action.ANNOTATE)
    assert review_again(folder).finding("oil_grease").decided


def test_nor_where_the_review_had_yet_to_take_the_decision_in(review_round, monkeypatch):
    folder, _ = review_round()
    before = (folder / "review.json").read_bytes()
    decided(folder, "oil_grease")
    (folder / "review.json").write_bytes(before)
    upgrade(monkeypatch, oil_grease=exempt)
    assert review_again(folder).finding("oil_grease").decided


def test_nor_where_two_versions_take_turns(review_round):
    folder, _ = review_round()
    decided(folder, "oil_grease")
    for is_upgraded in (True, False, True):
        with pytest.MonkeyPatch.context() as monkeypatch:
            if is_upgraded:
                upgrade(monkeypatch, oil_grease=exempt)
            finding = review_again(folder).finding("oil_grease")
        assert (finding.decided, finding.status) == (True, "applies")


def test_a_changed_plan_still_makes_it_stale(review_round, monkeypatch):
    folder, _ = review_round()
    decided(folder, "oil_grease")
    upgrade(monkeypatch, oil_grease=exempt)
    assert review_round(facts={"proposed_use": "industrial"})[1].finding("oil_grease").decision.stale


def test_verify_tells_another_reading_from_an_alteration(review_round, monkeypatch, tmp_path, capsys):
    record = write_record(review_round()[0], tmp_path / "record.zip")
    upgrade(monkeypatch, DEARER)
    assert main(["verify", str(record)]) == 0
    assert "Fee: $602.00 to $702.00" in capsys.readouterr().out
    assert verify_record(record).damaged == ()


def test_a_lost_entry_is_not_dropped_in_silence(review_round):
    folder, _ = review_round()
    decided(folder, "oil_grease")
    next(iter(entry_files(folder).values())).unlink()
    with pytest.raises(ReviewAgainError, match="is gone"):
        open_review(folder)
    assert not review_again(folder).finding("oil_grease").decided


def test_a_later_versions_review_is_not_replaced(review_round):
    folder, _ = review_round()
    later = json.dumps(json.loads((folder / "review.json").read_text("utf-8")) | {"format": 99})
    (folder / "review.json").write_text(later, "utf-8")
    with pytest.raises(planreview.InputError, match="later version"):
        review_round()


def test_an_upgrade_alone_has_nothing_in_a_batch_reviewed_again(tmp_path, monkeypatch):
    write_submission(tmp_path / "inbox" / "oak")
    request = BatchRequest(tmp_path / "inbox", tmp_path / "out")
    run_batch(request)
    upgrade(monkeypatch, DEARER)
    (result,) = run_batch(request).results
    assert (result.unchanged, result.headline.fee) == (True, 250 + 35)
    assert "$285.00 to $385.00" in result.remarks[0].text


def test_the_registers_index_is_read_again_only_by_another_engine(register_office, monkeypatch):
    register_office.review("oak")
    register_office.cases()
    read = []
    monkeypatch.setattr(indexing, "load_review", lambda *a, **k: read.append(a[0]) or load_review(*a, **k))
    assert (len(register_office.cases()), read) == (1, [])
    monkeypatch.setattr(register, "ENGINE_VERSION", "later")
    assert (len(register_office.cases()), read[:1]) == (1, [register_office.register / "oak"])
