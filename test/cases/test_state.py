"""Irregular lives of a case, folded without any folder, and what must hold of any life."""

import random
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from planreview.core.base.errors import InputError
from planreview.core.cases.case_file import CaseFile
from planreview.core.cases.event_checks import check_required, complete_event
from planreview.core.cases.open_items import closeout_items
from planreview.core.cases.state import fold_events
from planreview.core.model.cases import Round
from planreview.core.model.events import Event, Observation, RoundTerms, parse_moment, parse_observation
from planreview.core.model.steps import ENTERED_STEPS, NoticeMethod, Purpose, Step

FILED = date(2026, 3, 2)


def terms(name, fee, is_revision=False, **more):
    fee = Decimal(fee)
    return RoundTerms(name, name, "", FILED, ("erosion",), fee, fee, is_revision, **more)


ROUNDS = {
    "first": terms("first", 350, start_on=date(2026, 4, 15), stabilize_by=date(2026, 9, 1)),
    "larger": terms("larger", 1450, stabilize_by=date(2026, 10, 1)),
    "smaller": terms("smaller", 300),
    "revised": terms("revised", 250, True),
    "again": terms("again", 250, True),
}


class Life:
    """A case to which events are added as the dock and the command add them."""

    def __init__(self, *steps):
        self.events, self.rounds = {}, ["first"]
        for step in steps:
            self.add(*([step] if isinstance(step, str) else step))

    def case(self, own=None):
        rounds = [
            Round(name, name, applied_on=FILED, terms=ROUNDS[name], events=self.events)
            for name in self.rounds
        ]
        return CaseFile(rounds[self.rounds.index(own or self.rounds[-1])], tuple(rounds))

    def add(self, words, more=None):
        """A round's name, or "step month-day" with any amount, time or round after it."""
        if words in ROUNDS:
            return self.rounds.append(words)
        step, day, *rest = words.split()
        more = {"reason": words} | (more or {})
        for word in (word for word in rest if word not in ROUNDS):
            more |= {"at": word} if ":" in word else {"amount": Decimal(word)}
        event = Event(Step(step), date.fromisoformat(f"2026-{day}"), "R", **more)
        return self.enter(event, next((word for word in rest if word in ROUNDS), None))

    def enter(self, event, own=None):
        check_required(event)
        self.events[f"{len(self.events):03}"] = event = complete_event(event, self.case(own))
        return event

    @property
    def state(self):
        return self.case().state


ISSUED = ("fee_paid 03-05 350", "issued 04-01")
BUILDING = (*ISSUED, "started 04-10")
REPORTED = (*BUILDING, "stabilized_notice 06-01", "as_built_notice 06-02")
PROBLEMS = {"found_problems": True}


def of(day):
    return {"order": f"2026-{day}"}


def purpose(*names, **more):
    return {"purposes": tuple(map(Purpose, names)), **more}


@pytest.mark.parametrize(
    ("steps", "stage", "applications"),
    [
        ((), None, "pending"),
        (("denied 04-01",), "denied", "denied"),
        (("denied 04-01", "smaller"), None, "denied pending"),
        (("denied 04-01", "smaller", "issued 05-01"), "issued", "denied approved"),
        (
            ("denied 04-01", "appealed 04-02", "appeal_decided 05-01", "issued 05-01"),
            "issued",
            "denied approved",
        ),
        (("application_withdrawn 04-01",), "closed", "withdrawn"),
        (("application_expired 12-01",), "closed", "expired"),
        ((*BUILDING, "revised"), "construction", "approved pending"),
        ((*BUILDING, "revised", "denied 04-20"), "construction", "approved denied"),
        ((*BUILDING, "revised", "denied 04-20 first"), "construction", "approved denied"),
        ((*ISSUED, "revised", "application_withdrawn 04-20"), "issued", "approved withdrawn"),
        (
            (*ISSUED, "revised", "denied 04-20", "again", "amended 05-01"),
            "issued",
            "approved denied approved",
        ),
        ((*BUILDING, "larger", "as_built_notice 06-01"), "construction", "approved"),
        ((*ISSUED, "not_built 05-01", "issued 06-01"), "issued", "approved approved"),
        ((*BUILDING, "closed 06-01", "stop_work 07-01"), "stop_work", "approved"),
        (("stop_work 03-10", "denied 04-01"), "stop_work", "denied"),
    ],
)
def test_each_application_has_its_own_outcome(steps, stage, applications):
    state = Life(*steps).state
    assert (state.stage, " ".join(one.status for one in state.applications)) == (stage, applications)


@pytest.mark.parametrize(
    ("steps", "owed"),
    [
        ((), 350),
        (("fee_paid 03-05",), 0),
        (("fee_paid 03-05", "larger"), 1100),  # the payment settled only the first round's fee
        (("fee_paid 03-05 100", "fee_paid 03-06"), 0),
        (("fee_paid 03-05", "fee_paid 03-05 100"), 0),
        (("fee_paid 03-05", "smaller"), -50),
        ((*ISSUED, "larger"), 1100),
        ((*ISSUED, "smaller", "amended 05-01"), 0),
        ((*ISSUED, "larger", "denied 05-01"), 0),
        (("fee_paid 03-05", "denied 04-01"), 0),  # no refund is due
        (("fee_paid 03-05", "application_withdrawn 04-01", "larger"), 1100),
        ((*ISSUED, "closed 05-01", "larger", "issued 06-01"), 1450),
        ((*ISSUED, "not_built 05-01", "started 05-02", "larger", "amended 06-01"), 1100),
        ((*ISSUED, "revised"), 250),
        ((*ISSUED, "revised", "fee_paid 05-01 first"), 0),
        ((*ISSUED, "revised", "fee_paid 05-01", "amended 05-02", "amended 06-01"), 0),
        ((*ISSUED, "revised", "fee_paid 05-01", "amended 05-02", "again"), 250),
        ((*ISSUED, "revised", "fee_paid 05-01", "denied 05-02", "again"), 250),
        ((*ISSUED, "revised", "denied 05-02", "again"), 250),
        (("fee_paid 03-05", "started 03-10"), 350),
        (("started 03-10", "fee_paid 03-10"), 0),
        (("fee_paid 03-05", "stop_work 03-10"), 350),
        (("fee_paid 03-05", "started 03-10", "doubling_waived 03-20"), 0),
        ((*ISSUED, "started 03-31"), 350),
        ((*ISSUED, "started 04-01"), 0),
        ((*BUILDING, "stop_work 05-01", "corrected_by_office 05-09 900"), 900),
        ((*BUILDING, "fee_paid 04-20", "stop_work 05-01", "corrected_by_office 05-09 900"), 900),
    ],
)
def test_what_is_owed(steps, owed):
    assert Life(*steps).state.account.owed == owed


@pytest.mark.parametrize(
    ("steps", "owed", "held"),
    [
        ("required 5000, required 3000, received 2000", 6000, 2000),
        ("required 5000, received, required 3000", 3000, 5000),
        ("received 5000, required 5000", 0, 5000),
        ("required", None, 0),
        ("required, received 700", 0, 700),
        ("required, received 700, required 300", 300, 700),
        ("required, received, released", 0, 0),
        ("required 5000, received, released 2000", 0, 3000),
        ("received 5000, released, required 100", 100, 0),
    ],
)
def test_security_adds_up(steps, owed, held):
    rows = (step.partition(" ") for step in steps.split(", "))
    life = Life(*(f"security_{kind} 03-1{day} {amount}" for day, (kind, _, amount) in enumerate(rows)))
    assert (life.state.account.security_owed, life.state.account.security_held) == (owed, held)
    assert any("security" in item.text for item in closeout_items(life.state)) is bool(held)


def by(means, **more):
    return {"means": (NoticeMethod(means),), "reason": "Mud."} | more


@pytest.mark.parametrize(
    ("steps", "standing"),
    [
        (("stop_work 05-05", "stop_work 06-16"), {"05-05": 1, "06-16": 1}),
        (("stop_work 06-16", "stop_work 05-05", ("corrected 06-17", of("06-16"))), {"05-05": 1}),
        (("stop_work 05-05", "stop_work 06-16", "corrected 05-06"), {"06-16": 1}),
        (("stop_work 06-16", "corrected 06-17", "stop_work 05-05"), {"05-05": 1}),
        (
            ("stop_work 05-05 09:00", "stop_work 05-05 15:00", ("corrected 05-06", of("05-05 09:00"))),
            {"05-05 15:00": 1},
        ),
        ((("stop_work 05-05", by("email")), ("stop_work 05-12", by("posted"))), {"05-05": 2}),
        ((("stop_work 05-05", by("email")), ("stop_work 05-13", by("posted"))), {"05-05": 1, "05-13": 1}),
        ((("stop_work 05-05", by("posted")), ("stop_work 05-06", by("posted"))), {"05-05": 1, "05-06": 1}),
        (("stop_work 05-05 09:00", ("stop_work 06-16", of("05-05"))), {"05-05 09:00": 2}),
        (("stop_work 05-05", "appealed 05-06", "appeal_decided 06-01"), {"05-05": 1}),
        (("stop_work 05-05", "appealed 05-06", ("appeal_decided 06-01", of("05-05"))), {}),
    ],
)
def test_orders_stand_apart(steps, standing):
    orders = Life(*BUILDING, *steps).state.standing_orders
    assert {order.given.moment.removeprefix("2026-"): len(order.notices) for order in orders} == standing


def test_a_decision_on_one_appeal_leaves_another():
    orders = ("stop_work 05-05", "stop_work 05-20", ("appealed 05-21", of("05-05")), "appealed 05-22")
    (appeal,) = Life(*BUILDING, *orders, "appeal_decided 06-01").state.open_appeals
    assert appeal.against.when == date(2026, 5, 20)


@pytest.mark.parametrize(
    ("steps", "passed", "to_follow_up"),
    [
        ((("inspected 06-05", purpose("routine")),), "", 0),
        ((("inspected 06-05", purpose("complaint")),), "", 0),
        ((("inspected 06-05", purpose("as_built")),), "as_built", 0),
        ((("inspected 06-05", purpose("as_built", "stabilization")),), "stabilization as_built", 0),
        (("inspected 06-05",), "stabilization", 0),
        (("inspected 06-05", "inspected 06-06"), "stabilization as_built", 0),
        (("inspected 05-05",), "", 0),
        ((("inspected 06-05", {"observations": (Observation("Silt fence", False),)}),), "", 1),
        (
            (("inspected 06-05", purpose("as_built", **PROBLEMS)), ("inspected 06-09", purpose("routine"))),
            "",
            1,
        ),
        (
            (("inspected 06-05", purpose("as_built", **PROBLEMS)), ("inspected 06-09", purpose("follow_up"))),
            "as_built",
            0,
        ),
        ((("inspected 06-05", PROBLEMS), ("inspected 06-09", purpose("follow_up", **PROBLEMS))), "", 1),
        (("inspected 06-05", "started 07-01"), "", 0),
    ],
)
def test_an_inspection_passes_only_what_it_was_for(steps, passed, to_follow_up):
    state = Life(*REPORTED, *steps).state
    assert " ".join(aim for aim, work in state.signoffs.items() if work.is_passed) == passed
    assert sum(inspection.needs_follow_up for inspection in state.inspections) == to_follow_up


def test_a_permit_says_what_is_true_after_its_amendments_and_transfers():
    issue = ("issued 04-01", {"conditions": ("Sweep",), "inspect_every_days": 7})
    sales = (("transferred 06-01", {"party": "Third"}), ("transferred 05-01", {"party": "Second"}))
    change = ("amended 05-05", {"conditions": ("Seed", "Sweep"), "expires_on": date(2026, 11, 1)})
    permit = Life(issue, *sales, "larger", change, "revised", "denied 07-01").state.permit
    assert (permit.conditions, permit.inspect_every_days) == (("Sweep", "Seed"), 7)
    assert (permit.transfer.party, permit.approval.approved.name, permit.ended) == ("Third", "larger", None)
    assert [f"{day:%m-%d}" for day in (permit.start_on, permit.stabilize_by, permit.expires_on)] == [
        "04-15",
        "10-01",
        "11-01",
    ]


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (("issued 03-01",), "not made until March 2"),
        (("denied 03-01",), "not made until March 2"),
        (("closed 03-01",), "not made until March 2"),
        (("amended 04-01",), "none to amend"),
        ((*ISSUED, "amended 03-31"), "none to amend"),
        ((*ISSUED, "closed 05-01", "amended 05-02"), "ended on May 1"),
        ((*ISSUED, "issued 05-01"), "was approved on April 1"),
        ((*ISSUED, "issued 03-20"), "was approved on March 20"),
        ((*ISSUED, "denied 05-01"), "was approved on April 1"),
        (("denied 04-01", "denied 04-02"), "was denied on April 1"),
        ((("transferred 04-01", {"party": "P"}),), "none to transfer"),
        ((*ISSUED, "transferred 05-01"), "must give its party"),
        (("corrected 04-01",), "No stop work order stood"),
        (("stop_work 05-05", "corrected 05-04"), "No stop work order stood"),
        (("stop_work 05-05", "corrected 05-06", "corrected_by_office 05-07"), "No stop work order stood"),
        (("stop_work 05-05", "stop_work 05-06", "corrected 05-07"), "May 5, 2026 or May 6, 2026"),
        (("stop_work 05-05", ("corrected 05-07", of("05-06"))), "No stop work order of May 6"),
        (("stop_work 05-05", ("stop_work 05-05", {"reason": "Another."})), "no time of day"),
        ((("stop_work 05-05", {"reason": " "}),), "must give its reason"),
        (("appeal_decided 05-01",), "No appeal"),
        (("appealed 05-01", "appeal_decided 05-02", "appeal_decided 05-03"), "No appeal"),
        ((*BUILDING, "installed 06-01", "not_built 07-01"), "It was built"),
        ((*ISSUED, ("inspected 06-01", purpose("as_built")), "not_built 07-01"), "It was built"),
        ((*ISSUED, ("inspected 06-01", purpose("stabilization")), "not_built 07-01"), "It was built"),
        ((("issued 04-01", {"stabilize_by": date(2062, 10, 1)}),), "the year 2062"),
        ((*ISSUED, "not_built 07-01", "stabilized 06-01"), "does not fit with .Ended without"),
        ((*ISSUED, "closed 07-01", "closed 07-02"), "already ended"),
        (("security_released 05-01",), "held no financial"),
        (("security_received 04-01 500", "security_released 05-01 501"), r"only \$500.00"),
        ((("inspected 05-01", {"correct_by": date(2026, 5, 9)}),), "no problem"),
        ((("inspected 05-01", PROBLEMS | {"correct_by": date(2026, 4, 30)}),), "before the inspection"),
        ((("issued 04-01", {"expires_on": date(2026, 3, 31)}),), "before the approval"),
    ],
)
def test_an_event_that_cannot_be_true_is_refused_with_its_cause(steps, cause):
    life = Life(*steps[:-1])
    with pytest.raises(InputError, match=cause):
        life.add(*([steps[-1]] if isinstance(steps[-1], str) else steps[-1]))


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("Silt fence: OK", Observation("Silt fence", True)),
        (
            " Basin 2: outlet = problem: plugged: by straw",
            Observation("Basin 2: outlet", False, "plugged: by straw"),
        ),
    ],
)
def test_an_observation_is_read_as_typed(typed, seen):
    assert parse_observation(typed) == seen


@pytest.mark.parametrize("day", ["2026-05-05", "5/5/2026", "May 5, 2026", "5 May 2026"])
@pytest.mark.parametrize(
    ("at", "read"), [("", ""), (" 14:30", " 14:30"), (", 2:30 p.m.", " 14:30"), (" at 9am", " 09:00")]
)
def test_an_order_is_named_as_it_is_shown_or_typed(day, at, read):
    assert parse_moment(day + at) == f"2026-05-05{read}"


@pytest.mark.parametrize(
    ("first_ends", "filed_again", "year_runs_from"),
    [
        ("denied", "06-01", "06-01"),
        ("application_withdrawn", "04-01", "04-01"),
        ("denied", "03-20", "03-02"),
        ("issued", "06-01", "03-02"),
    ],
)
def test_only_a_new_application_starts_the_year_again(first_ends, filed_again, year_runs_from):
    events = Life(f"{first_ends} 04-01").events
    latest = replace(ROUNDS["larger"], applied_on=date.fromisoformat(f"2026-{filed_again}"))
    assert str(fold_events(events, (), latest, FILED).applied_on) == f"2026-{year_runs_from}"


def random_event(chance, day):
    step = chance.choice([*ENTERED_STEPS, *[Step.ISSUED, Step.STOP_WORK, Step.CORRECTED, Step.DENIED] * 2])
    values = {
        "amount": chance.choice([None, Decimal(100), Decimal(350)]),
        "party": "Buyer",
        "at": chance.choice(["", "09:00", "15:00"]),
        "means": (chance.choice(list(NoticeMethod)),),
        "purposes": tuple(chance.sample(list(Purpose), chance.randrange(3))),
        "found_problems": chance.random() < 0.4,
        "conditions": (chance.choice("ABC"),),
    }
    return Event(
        step,
        day,
        "R",
        reason=chance.choice("XY"),
        **{key: values[key] for key in step.spec.takes if key in values},
    )


def random_life(seed):
    """Whatever is accepted of forty events, entered in no order of date, and several to a day."""
    chance, life = random.Random(seed), Life()
    for _ in range(40):
        if chance.random() < 0.1 and (unsent := [name for name in ROUNDS if name not in life.rounds]):
            life.add(chance.choice(unsent))
        try:
            life.enter(
                random_event(chance, FILED + timedelta(3 * chance.randrange(-1, 12))),
                chance.choice(life.rounds),
            )
        except InputError:
            continue
    return life, chance


@pytest.mark.parametrize("seed", range(40))
def test_any_accepted_history_has_no_oddity_and_one_state_in_any_order_of_entry(seed):
    life, chance = random_life(seed)
    events = list(life.events.values())
    assert (life.state.oddities, len(events) > 10) == ((), True)
    for _ in range(3):
        chance.shuffle(events)
        entered = {f"{place:03}": event for place, event in enumerate(events)}
        assert fold_events(entered, (), ROUNDS[life.rounds[-1]], FILED) == life.state


@pytest.mark.parametrize(("step", "more"), [("amended", {}), ("transferred", {"party": "Buyer"})])
def test_a_second_approval_or_transfer_on_one_day_is_refused_and_a_stored_one_stands(step, more):
    life = Life(*ISSUED, (f"{step} 05-01", more), (f"{step} 05-02", more))
    with pytest.raises(InputError, match="only one can stand"):
        life.add(f"{step} 05-02", more)
    life.events["stored"] = last = replace(life.state.events[-1], reason="Entered last.")
    assert ([odd.event for odd in life.state.oddities], life.state.events[-1]) == ([last], last)


def test_a_revision_that_repeats_the_first_date_was_not_filed_before_the_permit():
    assert [one.applied_on for one in Life(*ISSUED, "larger").state.applications] == [FILED, None]


@pytest.mark.parametrize("seed", range(60))
def test_an_issued_permit_counts_unless_it_ends_unbuilt_whatever_else_was_stored(seed):
    chance = random.Random(seed)
    events = [random_event(chance, FILED + timedelta(chance.randrange(30))) for _ in range(25)]
    events = [
        replace(one, approved=ROUNDS["first"]) if one.step in ("issued", "amended") else one for one in events
    ]
    for kept in (events, [event for event in events if event.step is not Step.NOT_BUILT]):
        state = fold_events(
            {f"{place:03}": event for place, event in enumerate(kept)}, (), ROUNDS["revised"], FILED
        )
        approvals = [one for permit in state.permits for one in (permit.issued, *permit.amendments)]
        assert len(approvals) == sum(event.approved is not None for event in kept)
        for permit in (permit for permit in state.permits if not permit.is_counted):
            assert any(event.step is Step.NOT_BUILT and event.when >= permit.issued.when for event in kept)
