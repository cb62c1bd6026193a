"""Which rounds are one case."""

import random
import shutil
import zipfile
from dataclasses import replace
from datetime import date

import pytest
from offices import paving
from sites import box

from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.cases.case_file import load_case_file
from planreview.core.cases.joining import doubtful_rounds, group_into_cases
from planreview.core.cases.rounds import case_id
from planreview.core.dock.saved_review import load_saved_review
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide
from planreview.core.jobs.events import record_event
from planreview.core.jobs.permit_documents import write_permit_document
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.cases import CaseLink, RoundLinks, permit_number_key
from planreview.core.model.events import Event, Step
from planreview.core.model.findings import Action, Status
from planreview.core.outputs.letter.permit_documents import PermitDocumentKind

HERE, NEXT_DOOR, BOTH = (box(west, 0, east, 100).wkt for west, east in ((0, 100), (99, 200), (0, 200)))


@pytest.mark.parametrize(
    "typed",
    [
        "TBD",
        "t.b.d.",
        "N/A",
        "n.a.",
        "None",
        "pending",
        "?",
        "-",
        "0",
        "00-000",
        "2026-TBD",
        "EC-2026-XXX",
        "To be assigned",
        "not yet assigned",
        "EC-2026-???",
        "",
    ],
)
def test_a_placeholder_is_no_number(typed):
    assert permit_number_key(typed) == ""


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("EC-1", "ec1", True),
        ("26-001", "26 001 Rev. 2", True),
        ("EC-7", "EC-7 resubmittal", True),
        ("EC-7 rev A", "EC-7 (amended)", True),
        ("2026-1-15", "2026-11-5", False),
        ("2026-REV-001", "2026-REV-002", False),
        ("2026-REV-1", "2026-REV-2", False),
        ("EC-REV-001", "EC-REV-002", False),
        ("EC-7A", "EC-7B", False),
    ],
)
def test_look_alike_numbers_differ(first, second, is_same):
    assert (permit_number_key(first) == permit_number_key(second) != "") is is_same


def rounds(*rows):
    """Rounds named a, b and so on, first reviewed a day apart."""
    usual = {"typed_number": "EC-1", "ground": HERE}
    made = [
        RoundLinks(name, f"2026030{day}T000000-{name}", plan=name, **usual | row)
        for day, (name, row) in enumerate(zip("abcdefgh", rows, strict=False), 1)
    ]
    return [replace(links, number=permit_number_key(links.typed_number)) for links in made]


def closed(entered, day):
    return {"closing": f"2026030{entered}T120000000000-0-event", "closed_on": date(2026, 3, day)}


OFF_THE_MAP = {"ground": ""}


@pytest.mark.parametrize(
    ("rows", "cases", "is_asked"),
    [
        (({}, {}), "ab", False),
        (({}, {"ground": NEXT_DOOR}), "a b", True),
        (({}, {"ground": NEXT_DOOR}, {"ground": BOTH}), "a b c", True),
        (({}, {"ground": NEXT_DOOR}, {"ground": NEXT_DOOR}), "a bc", True),
        (({"typed_number": "TBD"}, {"typed_number": "TBD"}), "a b", False),
        (({"typed_number": "TBD"}, {"follows": "a"}), "ab", False),
        (({"typed_number": ""}, {"typed_number": "", "follows": "a", "ground": NEXT_DOOR}), "a b", False),
        (({"typed_number": "2026-1-15"}, {"typed_number": "2026-11-5"}), "a b", True),
        (({"typed_number": "2026-1-15"}, {"typed_number": "2026-11-5", "ground": NEXT_DOOR}), "a b", False),
        (({"title": "Barn", "applicant": "A"}, {"title": "Barn", "applicant": "B"}), "ab", False),
        (({"title": "Barn", "applicant": "A"}, {"title": "Shop", "applicant": "B"}), "a b", True),
        ((closed(1, 1), {}), "a b", True),
        ((closed(5, 5), {}), "ab", False),
        ((closed(5, 1), {"applied_on": date(2026, 3, 2)}), "a b", True),
        (({}, closed(2, 2), {}, {}), "ab cd", True),
        (({"parcels": ("1", "2")}, OFF_THE_MAP | {"parcels": ("2",)}), "ab", False),
        (
            ({"parcels": ("1",), "title": "Barn"}, OFF_THE_MAP | {"parcels": ("2",), "title": "Barn"}),
            "a b",
            True,
        ),
        (({"title": "Barn"}, OFF_THE_MAP | {"title": "Barn rev 2"}), "ab", False),
        (({}, OFF_THE_MAP), "a b", True),
    ],
)
def test_rounds_join_by_one_number_on_one_ground_and_any_other_use_is_a_question(rows, cases, is_asked):
    links = rounds(*rows)
    found = sorted(map(sorted, group_into_cases(links)))
    assert " ".join(map("".join, found)) == cases
    assert (
        bool(
            doubtful_rounds(
                [one for one in links if one.folder in found[0]],
                [one for one in links if one.folder not in found[0]],
            )
        )
        is is_asked
    )


@pytest.mark.parametrize("seed", range(40))
def test_each_round_is_in_one_case_which_never_holds_two_numbers_or_two_that_were_parted(seed):
    chance = random.Random(seed)
    choices = {
        "typed_number": ["", "TBD", "1", "2"],
        "ground": ["", HERE, NEXT_DOOR, BOTH],
        "follows": ["", *"abcd"],
    }
    links = rounds(*({key: chance.choice(values) for key, values in choices.items()} for _ in range(8)))
    first, second = chance.sample(range(8), 2)
    links[first] = replace(links[first], settled={"x": CaseLink("", (links[first].id,), (links[second].id,))})
    cases = group_into_cases(links)
    assert sorted(folder for case in cases for folder in case) == list("abcdefgh")
    assert group_into_cases(chance.sample(links, 8)) == cases
    for case in cases:
        assert len({one.number for one in links if one.folder in case} - {""}) <= 1
        assert not {links[first].folder, links[second].folder} <= set(case)


def settle(office, name, *words):
    return main(
        ["event", str(office.register / name), *map(str, words), "--name", "R", "--reason", "Checked."]
    )


def case(office, name):
    return load_case_file(office.register / name, office.register, rescan=True)


def test_a_number_in_use_elsewhere_holds_up_the_permit_until_it_is_settled(register_office):
    office, issue = register_office, Event(Step.ISSUED, date(2026, 4, 1), "R")
    office.review("A", {"project_name": "Barn"})
    office.review(
        "far", {"permit_number": "A"}, **paving(3010, 10, 3130, 130, site=[box(3000, 0, 3500, 400)])
    )
    with pytest.raises(InputError, match="one case with A Barn"):
        record_event(office.register / "far", issue)
    assert (settle(office, "A", "--keep-apart"), settle(office, "A", "--keep-apart")) == (0, 1)
    with pytest.raises(InputError) as refusal:
        record_event(office.register / "far", issue)
    assert "one case" not in str(refusal.value)
    assert [settle(office, "far", "--join", office.register / "A") for _ in range(2)] == [0, 1]
    assert len(office.cases()) == 1


def test_a_case_keeps_its_identity_and_a_parted_round_takes_only_its_own_events(register_office):
    office, same = register_office, {"permit_number": "A"}
    office.review("A", **paving(10, 10, 110, 110))
    opened = case_id(case(office, "A").rounds)
    office.review("A", **paving(10, 10, 120, 110))
    office.log("A", "issued", "2026-04-01")
    for earlier, later in (("A", "B"), ("B", "C")):
        office.review(later, same, **paving(10, 10, 100 + ord(later), 110))
        compare_reviews(office.register / earlier, office.register / later)
        office.log(later, "decided", "2026-05-01", reason=later)
    assert case_id(case(office, "C").rounds) == opened
    assert settle(office, "B", "--part") == 0
    reasons = {name: sorted(event.reason for event in case(office, name).state.events) for name in "ABC"}
    assert reasons == {"A": ["As recorded.", "C"], "B": ["B"], "C": ["As recorded.", "C"]}


def record_text(office, name):
    """All the bytes in a round's appeal record, which must verify, but for those in its Word files."""
    path = write_record(office.register / name, office.top / f"{name}.zip")
    assert verify_record(path).passed
    with zipfile.ZipFile(path) as record:
        return b"".join(member.encode() + record.read(member) for member in record.namelist())


@pytest.mark.parametrize("parted", ["barn", "shop"])
def test_nothing_of_the_other_applicants_counts_in_a_parted_case_or_leaves_with_it(register_office, parted):
    office, photo = register_office, register_office.top / "cowshed.txt"
    barn, shop, signed = office.register / "barn", office.register / "shop", {"name": "R"}
    photo.write_text("A cowshed.")
    finding = office.review("barn", {"applicant": "Quimby"}, **paving(10, 10, 110, 110)).finding(
        "erosion_design"
    )
    decide(barn, finding, Action.ANSWER, status=Status.MET, reason="Her haybales do.", **signed)
    decide(barn, finding, Action.ANNOTATE, reason="She is in hospital.", private=True, **signed)
    office.log("barn", "issued", "2026-04-01", [photo])
    office.review("shop", **paving(10, 10, 110, 110))
    compare_reviews(barn, shop, same_project=True)
    office.review("shop", **paving(10, 10, 120, 110))
    write_permit_document(shop, PermitDocumentKind.PERMIT)
    decide(shop, open_review(shop).finding("erosion_design"), Action.ANNOTATE, reason="His forge.", **signed)
    hers = (b"Quimby", b"haybales", b"hospital", b"cowshed", b"-permit.docx", b"earlier/review")
    before = {path.relative_to(shop).as_posix() for path in shop.glob("*/**/*.*")}
    assert settle(office, parted, "--part") == 0
    his_record, her_record = record_text(office, "shop"), record_text(office, "barn")
    assert ([word for word in hers if word in his_record], b"His forge" in his_record) == ([], True)
    assert [word in her_record for word in (*hers[:4], b"His forge")] == [True] * 4 + [False]
    assert (open_review(shop).finding("erosion_design").decision, case(office, "shop").events) == (None, [])
    with zipfile.ZipFile(next(shop.glob("set-aside/*.zip"))) as kept:
        assert {name for name in before if not (shop / name).exists()} <= set(kept.namelist())


def test_keeping_two_apart_sets_aside_what_one_has_of_the_other(register_office):
    office, far = register_office, paving(3010, 10, 3130, 130, site=[box(3000, 0, 3500, 400)])
    finding = office.review("A", {"applicant": "Quimby"}).finding("erosion_design")
    decide(office.register / "A", finding, Action.ANNOTATE, name="R", reason="Quimby is ill.", private=True)
    office.review("far", {"permit_number": "A"}, **far)
    compare_reviews(office.register / "A", office.register / "far", carry=False)
    shutil.copytree(office.register / "A/decisions", office.register / "far/decisions", dirs_exist_ok=True)
    office.review("A", {"applicant": "Quimby"}, **paving(10, 10, 110, 110))
    assert settle(office, "A", "--keep-apart") == 0
    assert (b"Quimby" in record_text(office, "far"), b"is ill" in record_text(office, "A")) == (False, True)


def test_another_applicants_use_of_the_number_is_asked_about_once_and_not_offered_to_carry(register_office):
    office, barn = register_office, {"permit_number": "A", "project_name": "Barn", "applicant": "Quimby"}
    for east, facts in ((110, barn), (120, barn), (130, barn | {"project_name": "Shop", "applicant": "Roe"})):
        office.review(str(east), facts, **paving(10, 10, east, 110))
    assert [words for words, _ in case(office, "130").questions] == ["A Barn (Quimby) has the same number"]
    first = office.register / "110"
    offered = [
        load_saved_review(office.register / name).find_earlier_round([first]) for name in ("120", "130")
    ]
    assert offered == [first, None]


def test_a_copy_of_a_folder_is_the_same_case_until_it_is_parted(register_office):
    office = register_office
    office.review("A", {"permit_number": "TBD"})
    shutil.copytree(office.register / "A", office.register / "A - Copy")
    assert len(office.cases()) == 1
    assert (settle(office, "A - Copy", "--part"), len(office.cases())) == (0, 2)
