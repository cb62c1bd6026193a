"""What must be in hand for an issue and for an amendment alike."""

import random
import shutil
from datetime import date
from decimal import Decimal

import pytest
from offices import paving

from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.cases.case_file import load_case_file
from planreview.core.cases.open_items import find_open_items
from planreview.core.dock.case_view import load_case_view
from planreview.core.dock.pages import case_page
from planreview.core.jobs.decide import decide
from planreview.core.jobs.events import record_event
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.events import Event, Step
from planreview.core.model.findings import Action, Status
from planreview.core.store.register_index import index_path

SMALL, LARGE = (10, 10, 130, 130), (10, 10, 410, 110)
SMALL_FEE = Decimal("350.80")  # $250, and 14,400 sq ft at $0.007
LARGE_FEE = Decimal(1420)  # $500, and 40,000 sq ft at $0.007 and $0.016
SAME = {"permit_number": "A"}


def still_open(office, name, step, day):
    folder = office.register / name
    items = find_open_items(open_review(folder), load_case_file(folder, office.register, rescan=True))
    return "; ".join(items.items_blocking(Event(Step(step), date.fromisoformat(day), "")))


def answer(office, name, rule, status, action=Action.ANSWER):
    folder = office.register / name
    return decide(folder, open_review(folder).finding(rule), action, status=status, name="R", reason="Seen.")


def test_a_larger_round_needs_its_papers_and_the_rest_of_its_fee_however_it_is_approved(register_office):
    office = register_office
    office.review("A", **paving(*SMALL))
    office.log("A", "fee_paid", "2026-03-05")
    office.log("A", "issued", "2026-04-01")
    office.review("B", SAME, **paving(*LARGE))
    amending = still_open(office, "B", "amended", "2026-06-01")
    assert amending == still_open(office, "B", "issued", "2026-06-01")
    assert all(words in amending for words in (f"${LARGE_FEE - SMALL_FEE:,}", "affidavit", "agreement"))
    view = load_case_view(office.register / "B", open_review(office.register / "B"), office.file)
    offered = {step for steps in view.step_menu.values() for step in steps}
    assert {Step.AMENDED, Step.DENIED, Step.STARTED} <= offered
    assert offered.isdisjoint({Step.ISSUED, Step.CORRECTED, Step.APPEAL_DECIDED, Step.SECURITY_RELEASED})
    assert "Still owed: $1,069.20" in case_page(view, view.status.review, date(2026, 6, 1))


def test_a_revision_fee_needs_a_permit_to_revise_or_the_reviewers_word(register_office):
    office, claim = register_office, {"permit_revision": True}
    assert office.review("A", claim, **paving(*SMALL)).fee.total == SMALL_FEE
    office.log("A", "issued", "2026-04-01")
    assert office.review("B", SAME | claim, **paving(*LARGE)).fee.total == 500
    assert (
        office.review("other", claim, **paving(200, 200, 320, 320)).finding("permit_revision").status
        == "flag"
    )
    assert answer(office, "other", "permit_revision", Status.APPLIES, Action.OVERRIDE).fee.total == 500
    assert "revis" not in still_open(office, "other", "issued", "2026-05-01").lower()
    for name in ("A", "B"):
        shutil.move(office.register / name, office.top / name)
    assert office.review("C", SAME | claim, **paving(10, 10, 400, 110)).fee.total == 500


def test_the_year_to_start_and_a_simplified_plan_are_open_items(register_office):
    office = register_office
    office.review("A", {"simplified_plan": True, "application_date": "2025-03-04"}, **paving(*SMALL))
    assert ["14.10(8)" in still_open(office, "A", "issued", f"2026-03-0{day}") for day in (3, 4, 5)] == [
        False,
        False,
        True,
    ]
    assert "simplified" in still_open(office, "A", "issued", "2026-03-01")
    answer(office, "A", "simplified_plan", Status.APPLIES)
    assert "simplified" not in still_open(office, "A", "issued", "2026-03-01")


@pytest.mark.parametrize(
    ("facts", "settings", "doubled"),
    [
        ({"late_filing": True}, "", 2 * SMALL_FEE),
        ({"preliminary_letter": True}, "", 2 * (SMALL_FEE - 50)),
        ({"preliminary_letter": True}, "[readings]\nletter_credit = 'after_doubling'", 2 * SMALL_FEE - 50),
    ],
)
def test_work_before_the_permit_doubles_the_fee_once(register_office, facts, settings, doubled):
    office = register_office
    office.file.write_text(office.file.read_text() + settings)
    office.review("A", facts, **paving(*SMALL))
    office.log("A", "started", "2026-03-10")
    assert f"${doubled}" in still_open(office, "A", "issued", "2026-04-01")


def test_an_entry_counts_once_however_it_is_copied(register_office):
    office = register_office
    office.review("A", **paving(*SMALL))
    office.log("A", "fee_paid", "2026-03-05", amount=Decimal(200))
    (entry,) = (office.register / "A/decisions").iterdir()
    for pattern in ("{} (1)", "{}-DESKTOP-4F2", "Copy of {}", "{}.sync-conflict-20260305-101500-ABC"):
        shutil.copy(entry, entry.with_stem(pattern.format(entry.stem)))
    entry.with_stem(f"{entry.stem} (cut short by the sync client)").write_text("{")
    assert "$150.80" in still_open(office, "A", "issued", "2026-04-01")
    entry.unlink()
    assert "$150.80" in still_open(office, "A", "issued", "2026-04-01")


def test_an_answer_on_a_design_outlasts_a_standard_that_is_lifted_but_not_one_that_is_added(register_office):
    office = register_office
    office.review("A", **paving(*LARGE))
    answer(office, "A", "thermal_control", Status.DOES_NOT_APPLY, Action.OVERRIDE)
    answer(office, "A", "stormwater_design", Status.MET)
    assert (
        answer(office, "A", "rate_control", Status.EXEMPT, Action.OVERRIDE)
        .finding("stormwater_design")
        .decided
    )
    assert (
        not answer(office, "A", "thermal_control", Status.APPLIES, Action.OVERRIDE)
        .finding("stormwater_design")
        .decided
    )
    assert answer(office, "A", "stormwater_design", Status.MET).finding("stormwater_design").decided


def test_the_command_takes_an_inspection_and_names_the_order_that_is_lifted(register_office, capsys):
    register_office.review("A", **paving(*SMALL))

    def run(step, day, *words):
        return main(
            [
                "event",
                str(register_office.register / "A"),
                step,
                "--date",
                f"5/{day}/2026",
                "--name",
                "R",
                *words,
            ]
        )

    assert (
        run(
            "inspected",
            1,
            "--purpose",
            "complaint",
            "--seen",
            "Silt fence: problem: down",
            "--correct-by",
            "5/4/2026",
        )
        == 0
    )
    assert [
        run("stop_work", 5),
        *(run("stop_work", day, "--reason", "Mud.", "--time", "9am") for day in (5, 9)),
    ] == [1, 0, 0]
    assert [run("corrected", 10), run("corrected", 10, "--order", "5/9/2026"), run("not_built", 11)] == [
        1,
        0,
        1,
    ]
    printed = capsys.readouterr().out
    assert "response to a complaint: problems, to correct by May 4, 2026" in printed
    assert "May 5, 2026, 9:00 a.m.: Mud. It stands." in printed


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_approved_with_a_debt_or_a_paper_missing_unless_someone_signs(register_office, seed):
    office, chance = register_office, random.Random(seed)
    office.review("A", **paving(*SMALL))
    for rule in ("plan_materials", "erosion_design"):
        answer(office, "A", rule, Status.MET)
    steps = [("fee_paid", Decimal("175.40"))] * 2 + [("security_required", 500), ("security_received", 500)]
    chance.shuffle(steps)
    totals, step = dict.fromkeys(("fee_paid", "security_required", "security_received"), 0), Step.ISSUED
    for day, (kind, amount) in enumerate(steps, 10):
        office.log("A", kind, f"2026-03-{day}", amount=Decimal(amount))
        totals[kind] += amount
        is_short = totals["fee_paid"] < SMALL_FEE or totals["security_received"] < totals["security_required"]
        is_signed, approval = chance.random() < 0.4, Event(step, date(2026, 3, day), "R", reason="Why.")
        if is_short and not is_signed:
            with pytest.raises(InputError, match=r"not yet (paid|received)"):
                record_event(office.register / "A", approval)
            continue
        record_event(office.register / "A", approval, despite_open_items=is_signed)
        assert bool(load_case_file(office.register / "A", None).state.approval.left_open) is is_short
        step = Step.AMENDED


def test_approving_a_plan_that_was_denied_or_replaced_is_an_open_item(register_office):
    office = register_office
    office.review("A", **paving(*SMALL))
    office.log("A", "denied", "2026-03-10")
    office.log("A", "appealed", "2026-03-11")
    office.log("A", "appeal_decided", "2026-03-20")
    assert "was denied on March 10" in still_open(office, "A", "issued", "2026-03-19")
    assert "denied" not in still_open(office, "A", "issued", "2026-03-20")
    office.log("A", "issued", "2026-04-01")
    office.review("B", SAME, **paving(*LARGE))
    assert "replaced" not in still_open(office, "A", "amended", "2026-06-01")
    office.log("B", "amended", "2026-05-01")
    assert "replaced by the one approved on May 1" in still_open(office, "A", "amended", "2026-06-01")
    assert "replaced" not in still_open(office, "B", "amended", "2026-06-01")


def test_no_permit_is_issued_already_expired_or_on_security_that_was_given_back(register_office):
    office = register_office
    office.review("A", {"stabilization_date": "2026-06-15"}, **paving(*SMALL))
    for step in ("required", "received", "released"):
        office.log("A", f"security_{step}", "2026-03-05", amount=Decimal(500))

    def refusal(day, **more):
        with pytest.raises(InputError, match="security has been released") as refused:
            record_event(office.register / "A", Event(Step.ISSUED, date(2026, 6, day), "R", **more))
        return str(refused.value)

    assert "last day would be June 15" in refusal(16)
    assert "last day" not in refusal(15) + refusal(16, stabilize_by=date(2026, 9, 1))


def test_a_later_plan_in_the_same_folder_starts_no_new_year_until_the_permit_has_closed(register_office):
    office = register_office
    office.review("A", **paving(*SMALL))
    office.log("A", "fee_paid", "2026-03-05")
    for step in ("issued", "started"):
        office.log("A", step, "2026-04-01")
    office.review("A", {"application_date": "2026-05-01"}, **paving(10, 10, 140, 130))
    state = load_case_file(office.register / "A", None).state
    assert (state.applied_on, state.oddities) == (date(2026, 3, 2), ())
    office.log("A", "closed", "2026-08-01")
    assert office.cases()[0].stage == "closed"
    office.review("A", {"application_date": "2026-09-01"}, **paving(*LARGE))
    state = load_case_file(office.register / "A", None).state
    assert (state.stage, state.applied_on, state.oddities) == (None, date(2026, 9, 1), ())
    assert state.account.owed == LARGE_FEE
    assert not any(due.key == "permit" for due in office.cases()[0].due)


def test_the_case_tab_finds_the_other_rounds_with_no_index_and_no_office(register_office):
    register_office.review("A", **paving(10, 10, 130, 130))
    review = register_office.review("B", {"permit_number": "A"}, **paving(10, 10, 140, 130))
    index_path(register_office.register).unlink()
    assert len(load_case_view(register_office.register / "B", review, None).status.case.rounds) == 2
