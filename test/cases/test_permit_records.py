import shutil

import pytest
from offices import paving
from sites import box, contents, write_submission

import planreview
from planreview.core.base.errors import InputError
from planreview.core.cases.parcel_history import describe_changed_permits
from planreview.core.cases.register import refresh_index
from planreview.core.jobs.events import withdraw_event
from planreview.core.jobs.letter import write_letter
from planreview.core.outputs.letter.letter import LetterKind
from planreview.core.store import permit_records
from planreview.core.store.register_index import index_path

FIRST = (10, 10, 130, 130)  # 14,400 sq ft
SECOND = (200, 10, 291, 140)  # 11,830 sq ft
LATER = {"application_date": "2026-10-01"}
PARCEL = {"parcel_number": "0708-123-4567-8"}
EAST, WEST = [box(300, 0, 500, 400)], [box(0, 0, 300, 400)]


@pytest.fixture
def office(register_office):
    register_office.review("A", PARCEL, **paving(*FIRST))
    register_office.log("A", "issued", "2026-04-01")
    return register_office


def later(office, facts=None, corners=SECOND, **layers):
    """A later plan's total and permit, on a computer whose index knows nothing."""
    index_path(office.register).unlink()
    review = office.review("B", LATER | (facts or {}), **paving(*corners), **layers)
    return review.measures["impervious_cumulative_sqft"], review.permits["stormwater"]


def records(office):
    return sorted((office.register / "permit-records").iterdir())


def empty(folder):
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        path.write_bytes(b"")


def withdraw(office, name, place=-1):
    entry = sorted((office.register / name / "decisions").glob("*-event.json"))[place].stem
    withdraw_event(office.register / name, entry, name="R", reason="A slip.")


def changes(office, name):
    refresh_index(office.register)
    return describe_changed_permits(office.register, office.register / name)


@pytest.mark.parametrize("spoil", [shutil.rmtree, empty, lambda folder: shutil.rmtree(folder / "approved")])
def test_a_permit_outlives_its_folder(office, spoil):
    spoil(office.register / "A")
    assert later(office) == (26_230, "required")
    assert str(office.top) not in records(office)[0].read_text()


def test_an_earlier_permit_gets_its_record_from_any_listing(office):
    (record,) = records(office)
    written = record.read_bytes()
    shutil.rmtree(record.parent)
    shutil.rmtree(office.register / "A/approved")  # the round itself holds the same plan
    office.cases()
    assert record.read_bytes() == written


def test_a_permit_saved_outside_the_register_counts_until_it_is_not_built(register_office):
    office = register_office
    plan = write_submission(office.top / "sent", {"application_date": "2026-03-02"}, **paving(*FIRST))
    planreview.review(plan, office.top / "desktop", office=office.file)
    office.log("../desktop", "issued", "2026-04-01")
    assert (later(office)[0], changes(office, "../desktop")) == (26_230, "")
    office.log("../desktop", "not_built", "2026-05-01")
    assert later(office)[0] == 11_830


def test_a_read_only_register_lists_and_counts(office, monkeypatch):
    def refuse(*_):
        raise InputError("Permission denied")

    shutil.rmtree(office.register / "permit-records")
    monkeypatch.setattr(permit_records, "write_atomically", refuse)
    before = contents(office.register)
    assert ([case.stage for case in office.cases()], contents(office.register)) == (["issued"], before)
    assert later(office) == (26_230, "required")


def test_copies_count_once_and_a_folder_that_is_behind_undoes_nothing(office):
    (record,) = records(office)
    shutil.copy(record, record.with_stem(f"{record.stem} (conflicted copy)"))
    assert later(office)[0] == 26_230
    behind = shutil.copytree(office.register / "A", office.top / "behind")
    office.log("A", "not_built", "2026-09-01")
    shutil.rmtree(office.register / "A")
    shutil.copytree(behind, office.register / "A")
    assert later(office)[0] == 11_830


def test_withdrawing_an_entry_undoes_its_record_and_the_review_says_so(office):
    later(office)
    office.log("A", "not_built", "2026-09-01")
    assert "issued April 1, 2026, no longer counts" in changes(office, "B")
    withdraw(office, "A")
    assert changes(office, "B") == ""
    withdraw(office, "A", 0)
    shutil.rmtree(office.register / "A")
    assert later(office)[0] == 11_830


@pytest.mark.parametrize(
    ("step", "layers", "first_sqft"),
    [
        (None, paving(400, 300, 450, 350, site=EAST), 14_400),
        ("denied", paving(10, 10, 20, 20), 14_400),
        ("amended", paving(10, 10, 110, 110), 10_000),
        ("amended", paving(400, 300, 450, 350, site=EAST), 16_900),  # the rest of the site stays as it was
        (
            "amended",
            paving(400, 300, 450, 350, impervious_existing=[(box(*FIRST), {"built": "2026"})]),
            16_900,
        ),
    ],
)
def test_only_an_approved_revision_moves_ground(office, step, layers, first_sqft):
    later(office)
    office.review("A2", {"permit_number": "A", "permit_revision": True}, **layers)
    if step:
        office.log("A2", step, "2026-05-01")
    assert ("has changed" in changes(office, "B")) is (step == "amended")
    shutil.rmtree(office.register / "A")
    assert later(office)[0] == first_sqft + 11_830


@pytest.mark.parametrize(
    ("number", "east", "permit"),
    [
        ("070812345678", 365.99, "not_triggered"),
        ("008/0708-123-4567-8", 366, "unknown"),
        ("0708-9", 366, "not_triggered"),
    ],
)
def test_a_permit_elsewhere_on_the_parcel_is_a_question_only_where_it_matters(
    register_office, number, east, permit
):
    register_office.review("A", PARCEL, **paving(*FIRST, site=WEST))
    register_office.log("A", "issued", "2026-04-01")
    assert later(register_office, {"parcel_number": number}, (310, 10, east, 110), site=EAST)[1] == permit


def test_a_permit_whose_surface_is_not_known_gives_no_pass(register_office):
    register_office.review("A", disturbed=[box(*FIRST)], impervious_proposed=None)
    register_office.log("A", "issued", "2026-04-01")
    assert later(register_office) == (11_830, "unknown")


def test_what_cannot_be_read_gives_no_pass(office):
    (record,) = records(office)
    record.write_text("{")
    assert later(office) == (26_230, "required")  # its folder gives it again
    assert (
        "cannot be read"
        not in office.review("B", LATER, **paving(*SECOND)).finding("earlier_permits").message
    )
    shutil.rmtree(office.register / "permit-records")
    empty(office.register / "A")
    assert later(office) == (11_830, "unknown")
    shutil.rmtree(office.register / "A")
    record.parent.mkdir(exist_ok=True)
    record.write_text("{")
    assert later(office) == (11_830, "unknown")


def test_a_damaged_case_far_away_is_no_question(register_office):
    register_office.review("A", site=[box(5000, 0, 5500, 400)], **paving(5010, 10, 5130, 130))
    (register_office.register / "A/review.json").write_text("")
    assert later(register_office) == (11_830, "not_triggered")


def test_no_letter_goes_out_on_a_count_that_has_changed(office):
    later(office)
    office.log("A", "not_built", "2026-09-01")
    with pytest.raises(InputError, match=r"permit A .* no longer counts.*review"):
        write_letter(office.register / "B", LetterKind.DETERMINATION)
    later(office)
    assert write_letter(office.register / "B", LetterKind.DETERMINATION).is_file()
