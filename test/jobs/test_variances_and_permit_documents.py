import re
import shutil
import zipfile
from html import unescape
from urllib.parse import unquote

import pytest
from offices import paving
from sites import box, write_submission

import planreview
from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide, grant_variance
from planreview.core.jobs.events import withdraw_event
from planreview.core.jobs.letter import write_letter
from planreview.core.jobs.permit_documents import write_permit_document
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.findings import Action, VarianceTerms
from planreview.core.model.steps import NoticeMethod
from planreview.core.outputs.letter.letter import LetterKind
from planreview.core.outputs.letter.permit_documents import PermitDocumentKind

FINDINGS = ("No room.", "Bedrock at 2 ft.", "A meadow lies below.")
NEAR_THE_LINE = paving(2, 10, 102, 110)
KEY_NAME = re.compile(r"\b[a-z]+(?:_[a-z]+)+\b")


def words_in(path):
    with zipfile.ZipFile(path) as document:
        return plain(document.read("word/document.xml").decode())


def plain(markup):
    spaced = re.sub(r"</(w:p|p|td)>|<w:(br|tab)/>", " ", re.sub(r"(?s)<style>.*</style>", "", markup))
    return unescape(re.sub(r"<[^>]+>", "", spaced))


def vary(office, rule, extent, limit=None, findings=FINDINGS):
    folder = office.register / "A"
    terms = VarianceTerms(*findings, extent, limit)
    return grant_variance(folder, open_review(folder).finding(rule), terms, name="The Director")


@pytest.mark.parametrize(("declared", "status"), [(6.4, "met"), (6.5, "met"), (6.6, "not_met")])
def test_each_round_is_held_to_the_relaxed_figure(register_office, declared, status):
    office = register_office
    before = office.review("A", {"declared_soil_loss": 6}, **NEAR_THE_LINE)
    after = vary(office, "soil_loss", "6.5 tons in place of the 5 of 14.11(3)(b)", 6.5)
    assert (after.permits, after.fee) == (before.permits, before.fee)
    finding = office.review("A", {"declared_soil_loss": declared}, **NEAR_THE_LINE).finding("soil_loss")
    assert (finding.status, finding.computed_status) == (status, "not_met")
    for kind in LetterKind:
        letter = words_in(write_letter(office.register / "A", kind))
        assert "(14.17), so the standard here is: 6.5 tons" in letter
        assert "The figure must be at most 6.5 tons" in letter
        assert "at most 5" not in letter
        assert ("as the variance sets it" in letter) == (status == "not_met")


def test_a_variance_in_words_goes_back_to_the_reviewer_when_the_plan_changes(register_office):
    office = register_office
    office.review("A", **NEAR_THE_LINE)
    assert (
        vary(office, "five_foot_strip", "Fill may reach the west line.").finding("five_foot_strip").status
        == "met"
    )
    finding = office.review("A", **paving(1, 10, 102, 110)).finding("five_foot_strip")
    assert (finding.status, finding.variance.reason) == ("flag", "Fill may reach the west line.")


@pytest.mark.parametrize(
    ("rule", "extent", "findings", "said"),
    [
        ("soil_loss", "6 tons", ("No room.", " ", "None."), "all three findings.*unique conditions"),
        ("soil_loss", "", FINDINGS, "how far"),
        ("erosion_disturbed_area", "No permit", FINDINGS, "cannot be varied"),
    ],
)
def test_a_variance_that_falls_short_is_refused(register_office, rule, extent, findings, said):
    register_office.review("A", {"declared_soil_loss": 6})
    with pytest.raises(InputError, match=said):
        vary(register_office, rule, extent, findings=findings)
    assert not (register_office.register / "A/decisions").exists()


@pytest.mark.parametrize("extent", ["As shown on sheet C-30.", "40 tons", "6 tons for 2 years", "4 tons"])
def test_no_number_is_read_out_of_the_words(register_office, extent):
    register_office.review("A", {"declared_soil_loss": 6})
    given = vary(register_office, "soil_loss", extent).finding("soil_loss")
    assert (given.status, given.variance.terms.limit, given.doubted_limit) == ("met", None, "")
    assert register_office.review("A", {"declared_soil_loss": 6.1}).finding("soil_loss").status == "flag"


def test_words_alone_do_not_settle_another_plan_with_the_same_figure(register_office):
    def review(east):
        layers = paving(10, 10, 210, 110) | {"impervious_proposed": [box(10, 10, east, 110)]}
        return register_office.review("A", {"declared_soil_loss": 6}, **layers).finding("soil_loss")

    review(60)
    vary(register_office, "soil_loss", "As designed.")
    assert [review(east).status for east in (60, 200)] == ["met", "flag"]


@pytest.mark.parametrize(
    ("limit", "said"),
    [
        ("5.1", "The limit is at most 5.1 tons"),
        ("5", "would not relax"),
        ("4.9", "would not relax"),
        ("-1", "would not relax"),
        ("nan", "not a number"),
        ("C-3", "not a number"),
    ],
)
def test_a_limit_is_shown_back_or_refused(register_office, capsys, limit, said):
    register_office.review("A", {"declared_soil_loss": 6})
    texts = [f"--{key}=So." for key in ("hardship", "unique", "no-harm", "extent", "name")]
    code = main(["variance", str(register_office.register / "A"), "soil_loss", *texts, f"--limit={limit}"])
    assert (code, said in "".join(capsys.readouterr())) == (0 if limit == "5.1" else 1, True)


def test_a_withdrawn_event_or_variance_stops_counting_in_every_round(register_office, capsys):
    office = register_office
    office.review("A", {"declared_soil_loss": 6})
    vary(office, "soil_loss", "6 tons")
    office.log("A", "started", "2026-05-01")
    office.review("B", {"permit_number": "A", "declared_soil_loss": 6}, **NEAR_THE_LINE)
    compare_reviews(office.register / "A", office.register / "B")
    variance, start = (path.stem for path in sorted((office.register / "A/decisions").iterdir()))
    withdraw_event(office.register / "B", variance, name="R", reason="Not granted after all.")
    assert (
        main(["event", str(office.register / "B"), "--withdraw", start, "--name", "R", "--reason", "A slip."])
        == 0
    )
    assert "Work started (withdrawn)" in capsys.readouterr().out
    assert [open_review(office.register / name).finding("soil_loss").status for name in "AB"] == [
        "not_met"
    ] * 2
    assert [(case.stage, [due.clause for due in case.due]) for case in office.cases()] == [
        ("letter_due", ["14.10(8)(a)", "14.10(8)(b)"])
    ]


def test_the_permit_and_the_order_say_what_was_recorded(register_office):
    office, folder = register_office, register_office.register / "A"
    office.review("A", {"applicant": "Mill <Farm>"}, **paving(10, 10, 210, 110))
    for kind, said in (
        (PermitDocumentKind.PERMIT, "not been issued"),
        (PermitDocumentKind.STOP_WORK, "No stop work order"),
    ):
        with pytest.raises(InputError, match=said):
            write_permit_document(folder, kind)
    office.log("A", "issued", "2026-04-01", conditions=("Keep out of the swale",), inspect_every_days=14)
    office.review("A", {"applicant": "Mill <Farm>"}, **paving(10, 10, 60, 110))  # not what was approved
    permit = words_in(write_permit_document(folder, PermitDocumentKind.PERMIT))
    stated = (
        "Erosion control and stormwater permit",
        "Mill <Farm>",
        "April 1, 2026",
        "20,000 sq ft",
        "swale",
    )
    for words in (*stated, "every 14 days", "by March 2, 2027", "by May 1, 2026", "affidavit is not yet"):
        assert words in permit
    office.log("A", "transferred", "2026-04-20", party="Creek Holdings")
    office.log(
        "A", "stop_work", "2026-05-04", reason="The fence is down.", means=(NoticeMethod.FAX,), at="14:30"
    )
    order = words_in(write_permit_document(folder, PermitDocumentKind.STOP_WORK))
    for words in (
        "Creek Holdings",
        "The fence is down.",
        "by May 7, 2026, 2:30 p.m.",
        "72 hours",
        "by June 3",
    ):
        assert words in order
    assert not KEY_NAME.findall(permit + order)


def test_the_record_holds_every_round_under_one_dated_index(register_office, tmp_path):
    office, folder = register_office, register_office.register / "later"
    first = office.review("A", {"declared_soil_loss": 6}, **NEAR_THE_LINE)
    write_letter(office.register / "A", LetterKind.DEFICIENCY)
    strip = first.finding("five_foot_strip")
    decide(office.register / "A", strip, Action.ANNOTATE, name="R", reason="Ask counsel.", private=True)
    decide(office.register / "A", strip, Action.CONFIRM, name="R", reason="Seen <b>there</b>.")
    vary(office, "soil_loss", "6 tons")
    (tmp_path / "fence.jpg").write_bytes(b"a photo")
    office.log("A", "inspected", "2026-03-10", [tmp_path / "fence.jpg"])
    office.review("later", {"permit_number": "A", "application_date": "2026-03-20"})  # never compared
    office.review("other")
    office.log("later", "denied", "2026-04-01", reason="No outlet.")
    office.log("later", "appealed", "2026-04-10", party="Mill Farm")
    record = write_record(folder, tmp_path / "record.zip")
    with zipfile.ZipFile(record) as archive:
        names, page = archive.namelist(), archive.read("case.html").decode()
    links = [unquote(link) for link in re.findall(r'href="([^"]+)"', page)]
    assert set(links) <= set(names)
    assert sum(link.endswith(("report.html", "inputs.zip", ".docx", ".jpg")) for link in links) == 6
    text = plain(page)
    order = ["Application filed", "Site inspected", "Application denied", "Appeal filed"]
    assert sorted(order, key=text.index) == order
    for words in ("Deficiency notice", "Seen <b>there</b>.", "Bedrock at 2 ft.", "Round 2", "under appeal"):
        assert words in text
    assert ("Ask counsel" in text, KEY_NAME.findall(text), verify_record(record).passed) == (False, [], True)


def test_with_no_register_the_record_finds_rounds_beside_it(tmp_path):
    for name, layers in (("one", {}), ("two", NEAR_THE_LINE)):
        planreview.review(write_submission(tmp_path / "plan", **layers), tmp_path / name)
    shutil.rmtree(tmp_path / "plan")
    compare_reviews(tmp_path / "one", tmp_path / "two")
    with zipfile.ZipFile(write_record(tmp_path / "two", tmp_path / "record.zip")) as archive:
        assert "rounds/1-one/inputs.zip" in archive.namelist()
