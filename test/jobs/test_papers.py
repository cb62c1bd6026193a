"""The papers that follow from a case's events, as their recipients read them."""

import io
import shutil
import subprocess
import zipfile
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from letter_text import text_of
from offices import RegisterOffice, paving
from PIL import Image
from pypdf import PdfReader

from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.base.formatting import format_date
from planreview.core.dock.letters import write_dock_letter
from planreview.core.dock.saved_review import load_saved_review
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import grant_variance
from planreview.core.jobs.events import withdraw_event
from planreview.core.jobs.exhibit import read_exhibit_source
from planreview.core.jobs.letter import write_letter
from planreview.core.jobs.permit_documents import write_permit_document
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.events import Observation
from planreview.core.model.files import InputFile
from planreview.core.model.findings import VarianceTerms
from planreview.core.model.steps import NoticeMethod
from planreview.core.office.settings import Office, load_office
from planreview.core.outputs.exhibit.accessible import exhibit_html
from planreview.core.outputs.exhibit.content import TitleBlockFields
from planreview.core.outputs.exhibit.exhibit import build_exhibit
from planreview.core.outputs.letter import docx
from planreview.core.outputs.letter.letter import LetterKind
from planreview.core.outputs.letter.permit_documents import PermitDocumentKind
from planreview.core.outputs.letter.template import default_template

FACTS = {
    "project_name": "Shop",
    "applicant": "Mill Farm",
    "applicant_contact": "The foreman",
    "applicant_address": "PO Box 9",
    "landowner": "Mill Trust",
    "parcel_number": "0708-123",
    "site_town": "Town of Verona",
    "site_section": "12",
    "site_quarter": "NE",
    "start_date": "2026-04-15",
    "stabilization_date": "2026-10-15",
}
LOT = paving(10, 10, 130, 130)


def paper(office, kind, name="A", /, **options):
    return text_of(write_permit_document(office.register / name, PermitDocumentKind(kind), **options))


def lacking(text, *wanted):
    return [words for words in wanted if words not in text]


def photo(path, size=(40, 30), **options):
    Image.new("RGB", size, "olive").save(path, **options)
    return path


@pytest.fixture
def issued(register_office):
    register_office.review("A", FACTS, **LOT)
    register_office.log("A", "issued", "2026-04-01")
    return register_office


def test_the_card_has_the_countys_contents_and_the_conditions_follow(issued):
    card, conditions = paper(issued, "permit").split("Conditions of the permit")
    rows = ("Permit numberA", "ProjectShop", "LandownerMill Trust", "PermitteeMill Farm", "number0708-123")
    places = ("Town of Verona", "Section12", "Quarter sectionNE", "Issued byA Reviewer, on April 1, 2026")
    areas = ("disturbed14,400 sq ft", "New impervious area14,400 sq ft")
    dates = ("Start dateApril 15, 2026", "Stabilization dateOctober 15", "Expiration dateOctober 15, 2026")
    assert lacking(card, "Redeveloped", "Site address") == ["Redeveloped", "Site address"]
    assert lacking(card, *rows, *places, *areas, *dates) == []
    assert lacking(conditions, f"plan.gpkg (file dated {format_date(date.today())})", "14.10(4)(c)") == []


@pytest.mark.parametrize(
    ("stabilized", "expires"), [("2029-04-01", "April 1"), ("2029-04-03", "April 2"), (None, "April 2")]
)
def test_a_permit_lasts_three_years_at_most(register_office, stabilized, expires):
    """April 1, 2029 is a Sunday."""
    register_office.review(
        "folder_name",
        {"permit_number": "7"} | ({"stabilization_date": stabilized} if stabilized else {}),
        **LOT,
    )
    register_office.log("folder_name", "issued", "2026-04-01")
    permit = paper(register_office, "permit", "folder_name")
    assert (f"Expiration date{expires}, 2029" in permit, "folder_name" in permit) == (True, False)


@pytest.mark.parametrize(("days_left", "has_expired"), [(1, False), (0, False), (-1, True)])
def test_a_reprint_says_that_it_has_expired(register_office, days_left, has_expired):
    register_office.review("A", {"stabilization_date": str(date.today() + timedelta(days_left))}, **LOT)
    register_office.log("A", "issued", "2026-04-01")
    assert ("This permit expired" in paper(register_office, "permit")) is has_expired


def test_a_reprint_and_letters_follow_an_amendment_a_transfer_and_the_close(issued):
    issued.review("B", FACTS | {"permit_number": "A", "permit_revision": True}, **paving(10, 10, 140, 130))
    assert "15,600" not in paper(issued, "permit", "B")
    issued.log("B", "amended", "2026-05-01")
    issued.log("A", "transferred", "2026-06-01", party="Creek Holdings", address="5 Creek Lane; Madison")
    for text in (
        paper(issued, "permit"),
        text_of(write_letter(issued.register / "B", LetterKind.DETERMINATION)),
    ):
        assert lacking(text, "Creek Holdings", "5 Creek Lane", "15,600 sq ft") == []
        assert lacking(text, "Mill Farm", "foreman", "PO Box 9") == ["Mill Farm", "foreman", "PO Box 9"]
    issued.log("A", "closed", "2026-09-01")
    told = ("Amended on May 1, 2026", "Transferred on June 1, 2026", "was closed on September 1, 2026")
    assert lacking(paper(issued, "permit"), *told) == []


@pytest.mark.parametrize("limit", [6.5, None])
@pytest.mark.parametrize("varied_in", ["A", "B"])
def test_a_permit_never_demands_what_its_variance_relaxes(register_office, limit, varied_in):
    """It is granted after the issue, on the approved round or on one never compared with it."""
    office, folder = register_office, register_office.register / varied_in
    office.review("A", {"declared_soil_loss": 6}, **LOT)
    office.review("B", {"permit_number": "A", "declared_soil_loss": 6.2}, **paving(10, 10, 140, 130))
    office.log("B", "issued", "2026-04-01")
    terms = VarianceTerms("No room.", "Bedrock.", "No harm.", "As designed.", limit)
    grant_variance(folder, open_review(folder).finding("soil_loss"), terms, name="The Director")
    permit = paper(office, "permit")
    assert ("(14.17), so the standard here is: As designed." in permit, "5 tons per" in permit) == (
        True,
        False,
    )
    (entry,) = (folder / "decisions").glob("*-decision.json")
    withdraw_event(folder, entry.stem, name="R", reason="A slip.")
    permit = paper(office, "permit")
    assert ("14.17" in permit, "5 tons per" in permit) == (False, True)


def test_a_denied_revision_leaves_the_permit_and_a_denied_application_gives_none(issued):
    issued.review("B", FACTS | {"permit_number": "A", "permit_revision": True}, **paving(10, 10, 140, 130))
    issued.log("B", "denied", "2026-04-20", reason="It floods <the> lot.")
    told = (
        "request to revise",
        "It floods <the> lot.",
        "does not end or change the permit",
        "by May 20, 2026",
    )
    assert lacking(paper(issued, "denial", "B"), *told) == []
    issued.review("C", **paving(200, 200, 300, 300))
    issued.log("C", "denied", "2026-04-02", reason="No outlet.")  # thirty days on is a Saturday
    denial = paper(issued, "denial", "C")
    assert (lacking(denial, "may not begin", "by May 4, 2026"), "revise" in denial) == ([], False)


def test_an_inspection_report_has_what_was_seen_its_photos_and_its_date(issued, tmp_path):
    issued.log("A", "inspected", "2026-04-20")
    with pytest.raises(InputError, match="No inspection that found problems"):
        paper(issued, "inspection")
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "The inspector's phone"})  # turned on its side; its artist
    files = [photo(tmp_path / "fence.jpg", exif=exif), tmp_path / "cut.jpg"]
    files[1].write_bytes(files[0].read_bytes()[:200])
    seen = (Observation("Tracking pad", True), Observation("Silt fence", False, "down at the inlet"))
    issued.log(
        "A",
        "inspected",
        "2026-05-01",
        files,
        observations=seen,
        found_problems=True,
        correct_by=date(2026, 5, 8),
    )
    issued.log("A", "inspected", "2026-05-09")
    path = write_permit_document(issued.register / "A", PermitDocumentKind.INSPECTION)
    told = (
        "Silt fence: a problem. Down at the inlet.\nTracking pad: in order. \n",
        "by May 8, 2026",
        "_cut_",
    )
    assert lacking(text_of(path), *told, "again on May 9, 2026") == []
    with zipfile.ZipFile(path) as archive:
        (picture,) = (archive.read(name) for name in archive.namelist() if "media" in name)
    assert (Image.open(io.BytesIO(picture)).size, b"phone" in picture) == ((30, 40), False)


def test_each_order_is_printed_with_its_own_dates(issued, tmp_path, capsys):
    told = {"means": (NoticeMethod.PERSONAL,), "at": "09:00"}
    issued.log("A", "stop_work", "2026-05-05", reason="The fence is down.", **told)
    issued.log("A", "stop_work", "2026-06-05", reason="Muddy water.", at="15:00")  # posted, on a Friday
    issued.log("A", "stop_work", "2026-06-05", reason="No tracking pad.", **told)
    issued.log("A", "corrected", "2026-06-08", order="2026-05-05 09:00")

    def order(*options):
        out = tmp_path / f"{len(list(tmp_path.iterdir()))}.docx"
        code = main(["letter", str(issued.register / "A"), "--kind=stop_work", f"--out={out}", *options])
        return capsys.readouterr().err if code else text_of(out)

    required = ("Town of Verona", "Section12", "Inspector: A Reviewer", "Signature:", "$200 to $1,000")
    assert lacking(order(), *required, "Muddy water.", "by June 9, 2026, 3:00 p.m.", "by July 6, 2026") == []
    assert lacking(order("--date=6/5/2026", "--time=9am"), "No tracking pad.", "by June 6, 2026, 9:00") == []
    first = order("--date=2026-05-05")
    assert lacking(first, "by May 6, 2026, 9:00", "by June 4, 2026", "lifted on June 8", "Muddy") == ["Muddy"]
    assert "Give May 5, 2026, 9:00 a.m., June 5" in order("--date=2026-05-06")


def test_the_dock_counts_a_papers_days_as_the_office_does_today(issued):
    issued.log("A", "stop_work", "2026-05-05", reason="The fence is down.")
    issued.file.write_text(f"holidays = [2026-06-04]\n{issued.file.read_text()}")
    saved = load_saved_review(issued.register / "A")
    assert "by June 5, 2026" in text_of(
        write_dock_letter(saved, PermitDocumentKind.STOP_WORK, issued.file, "R")
    )


def office_with_template(tmp_path, edit):
    parts = default_template()
    parts[docx.DOCUMENT_PART] = edit(parts[docx.DOCUMENT_PART].decode()).encode()
    (tmp_path / "ours.docx").write_bytes(docx.zip_parts(parts))
    return Office(letter_template=tmp_path / "ours.docx")


def test_the_offices_template_sets_a_paper_and_cannot_drop_its_contents(issued, tmp_path):
    office = office_with_template(tmp_path, lambda xml: xml.replace("Post this page", "Nail this up"))
    assert "Nail this up" in paper(issued, "permit", office=office)
    office = office_with_template(tmp_path, lambda xml: xml.replace("{{card}}", ""))
    with pytest.raises(InputError, match=r"Add \{\{card\}\}"):
        paper(issued, "permit", office=office)


def test_a_template_of_the_last_release_sets_its_letters_and_leaves_the_papers_to_ours(issued):
    office = Office(letter_template=Path(__file__).parents[1] / "stored/format_2/letter_template.docx")
    issued.log("A", "stop_work", "2026-05-05", reason="The fence is down.")
    letter = write_letter(issued.register / "A", LetterKind.DETERMINATION, office=office)
    assert text_of(letter) == text_of(write_letter(issued.register / "A", LetterKind.DETERMINATION))
    assert [paper(issued, kind, office=office) for kind in ("permit", "stop_work")] == [
        paper(issued, kind) for kind in ("permit", "stop_work")
    ]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice lays out the pages")
def test_the_card_is_one_page_with_long_names(tmp_path):
    photo(tmp_path / "logo.png")
    head = "[letterhead]\nname = 'Office'\naddress = ['a', 'b', 'c']\ncontact = 'd'\nlogo = 'logo.png'"
    office, words = RegisterOffice(tmp_path, head), "Prairie View Estates " * 20
    names = dict.fromkeys(("project_name", "landowner", "applicant", "parcel_number", "site_address"), words)
    office.review("A", FACTS | names, **paving(10, 10, 210, 110))
    office.log("A", "issued", "2026-04-01")
    office.log("A", "amended", "2026-04-02")
    write_permit_document(
        office.register / "A",
        PermitDocumentKind.PERMIT,
        office=load_office(office.file),
        out=tmp_path / "a.docx",
    )
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "pdf", "a.docx"], cwd=tmp_path, check=True
    )
    assert PdfReader(tmp_path / "a.pdf").pages[1].extract_text().startswith("Conditions of the permit")


def test_an_exhibit_shows_the_enforcement_of_every_round(issued, tmp_path):
    issued.review("B", FACTS | {"permit_number": "A", "permit_revision": True}, **paving(10, 10, 140, 130))
    issued.log("B", "denied", "2026-04-20", reason="It floods.")
    issued.log(
        "A", "inspected", "2026-05-01", [photo(tmp_path / "a.png")], found_problems=True, reason="<Mud>"
    )
    issued.log("B", "stop_work", "2026-05-05", [photo(tmp_path / "b.jpg")], reason="The fence is down.")
    issued.log("B", "appealed", "2026-05-06", party="Mill Farm", reason="It stood.")
    page = exhibit_html([build_exhibit(read_exhibit_source(issued.register / "A"), TitleBlockFields())])
    told = (
        "so the permit stood",
        "&lt;Mud&gt;",
        "The fence is down.",
        "Grounds: It stood.",
        "corrected by May 8, 2026",
        "order of May 5",
    )
    assert (lacking(page, *told), page.count("data:image/jpeg")) == ([], 2)
    assert (
        lacking(page.partition("<svg")[0], "The appeal of May 6, 2026", "Mill Farm", "The fence is down.")
        == []
    )


def test_nothing_is_to_decide_once_issued_but_on_a_pending_revision(register_office):
    def says_so(name):
        folder = office.register / name
        exhibit = exhibit_html([build_exhibit(read_exhibit_source(folder), TitleBlockFields())])
        in_dock = " ".join(finding.status_text for finding in load_saved_review(folder).review.findings)
        report = (folder / "report.html").read_text("utf-8")
        return ["to decide" in exhibit.lower(), "To decide" in in_dock, "To decide" in report]

    office = register_office
    office.review("A", **LOT)
    assert says_so("A") == [True] * 3
    office.log("A", "issued", "2026-04-01")
    office.review("B", {"permit_number": "A", "permit_revision": True}, **paving(10, 10, 140, 130))
    compare_reviews(office.register / "A", office.register / "B")
    assert says_so("A") + says_so("B") == [False] * 3 + [True] * 3
    office.log("B", "closed", "2026-09-01")
    assert says_so("B") == [False] * 3


def test_a_round_that_holds_no_event_follows_its_case(register_office):
    def says_so():
        in_dock = [finding.status_text for finding in load_saved_review(first).review.findings]
        return ["To decide" in in_dock, "To decide" in (first / "report.html").read_text("utf-8")]

    office, first = register_office, register_office.register / "A"
    office.review("A", **LOT)
    office.review("B", {"permit_number": "A"}, **paving(10, 10, 140, 130))
    (issue,) = office.log("B", "issued", "2026-04-01").journal
    assert says_so() == [False] * 2
    office.log("A", "started", "2026-04-02")
    assert says_so() == [False] * 2
    withdraw_event(office.register / "B", issue, name="R", reason="Too soon.")
    assert says_so() == [True] * 2


@pytest.mark.parametrize("names_office", [True, False])
def test_a_copy_prints_away_from_the_register_unless_it_lacks_events(issued, tmp_path, names_office):
    office = load_office(issued.file) if names_office else None
    stale = shutil.copytree(issued.register / "A", tmp_path / "stale")
    issued.log("A", "transferred", "2026-05-01", party="Buyer")
    current = shutil.copytree(issued.register / "A", tmp_path / "current")
    issued.cases()
    issued.register.rename(tmp_path / "away")
    assert "Buyer" in text_of(write_letter(current, LetterKind.DETERMINATION, office=office))
    assert read_exhibit_source(current, office).case.state.permit
    with pytest.raises(InputError, match="cannot be reached, and it has entries"):
        write_permit_document(stale, PermitDocumentKind.PERMIT, office=office)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice lays out the pages")
def test_a_second_page_starts_at_a_heading_however_long_the_order(issued, tmp_path):
    folder = issued.register / "A"
    for day, lines in enumerate((5, 9, 19, 22), 1):
        issued.log("A", "stop_work", f"2026-05-0{day}", reason="\n".join(["Repair it."] * lines))
        write_permit_document(folder, PermitDocumentKind.STOP_WORK, out=tmp_path / f"{day}.docx")
    seen = {"found_problems": True, "reason": "Mud."}
    issued.log("A", "inspected", "2026-05-09", [photo(tmp_path / "a.png")], **seen)
    write_permit_document(folder, PermitDocumentKind.INSPECTION, out=tmp_path / "visit.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "pdf", *tmp_path.glob("*.docx")]
    subprocess.run(convert, cwd=tmp_path, check=True)
    pages = [page for path in tmp_path.glob("*.pdf") for page in PdfReader(path).pages[1:]]
    tops = {page.extract_text().splitlines()[0].strip() for page in pages}
    assert tops == {"If it is not corrected", "By when", "Enclosure: photos"}


@pytest.mark.parametrize("is_amended", [False, True])
def test_a_reprint_names_whoever_held_the_permit_on_its_date(issued, is_amended):
    issued.log("A", "inspected", "2026-05-01", found_problems=True)
    for day, buyer in ((2, "First Buyer"), (4, "Second Buyer")):
        issued.log("A", "stop_work", f"2026-05-0{day}")
        issued.log("A", "transferred", f"2026-05-0{day + 1}", party=buyer)
    if is_amended:
        issued.review("A", FACTS | {"applicant": "Second Buyer"}, **paving(10, 10, 140, 130))
        issued.log("A", "amended", "2026-06-01")
    papers = [paper(issued, "stop_work", of=f"2026-05-0{day}") for day in (2, 4)]
    papers = [paper(issued, "inspection"), *papers, paper(issued, "permit")]
    named = [
        [name for name in ("Mill Farm", "First Buyer", "Second Buyer") if name in text] for text in papers
    ]
    assert named == [["Mill Farm"], ["Mill Farm"], ["First Buyer"], ["Second Buyer"]]


def test_an_exhibit_says_first_when_its_plan_is_not_the_approved_one(issued):
    def opening(name):
        exhibit = build_exhibit(read_exhibit_source(issued.register / name), TitleBlockFields())
        return exhibit.sheets[0].blocks[0].text

    issued.review("B", FACTS | {"permit_number": "A", "permit_revision": True}, **paving(10, 10, 140, 130))
    assert opening("B") == "This is not the approved plan. It has not been decided."
    issued.log("B", "denied", "2026-04-20")
    assert opening("B") == "This is not the approved plan. It was denied on April 20, 2026."
    assert "approved plan" not in opening("A")


def test_a_shapefile_is_named_once_and_one_photo_is_not_counted(issued, tmp_path):
    (issue,) = read_exhibit_source(issued.register / "A").case.state.events
    files = tuple(InputFile(f"plan/disturbed.{ending}", "", 0) for ending in ("cpg", "dbf", "shp", "shx"))
    assert (
        "It approves disturbed.shp."
        in replace(issue, approved=replace(issue.approved, documents=files)).details
    )
    issued.log("A", "inspected", "2026-05-01", [photo(tmp_path / "a.png")], found_problems=True)
    assert "See the enclosed photo." in paper(issued, "inspection")
