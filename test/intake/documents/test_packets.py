"""Reading a packet: its documents, however they come, and the facts on its form."""

import io
import json
import random
import zipfile
from datetime import date

import made_packets as made
import made_sheets
import pypdf
import pytest
from made_packets import SIMPLIFIED, STANDARD, form, write_packet

import planreview
from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.intake import limits
from planreview.core.intake.documents.application import Application, merge_facts
from planreview.core.intake.documents.forms import county_forms
from planreview.core.intake.submission import list_documents, open_submission, unpack_document
from planreview.core.intake.takeoff.pdf.objects import pdf_table
from planreview.core.jobs.review import preview_review_again
from planreview.core.office.editing import save_form
from planreview.core.office.settings import load_office
from planreview.core.store.folder import load_review

PARTS = {
    "application": form(STANDARD),
    "plan": made.sheet("C-200", "GRADING PLAN"),
    "soil_loss": made.SOIL_LOSS,
    "calculations": made.SWALE,
    "letter": made.COVER_LETTER,
}
NAMED = {f"Scan {number}.pdf": content for number, content in enumerate(PARTS.values())}
SHAPES = made_sheets.SITE, made_sheets.DISTURBED, made_sheets.PROPOSED
TAKEOFF = {"plan.pdf": made_sheets.pdf(made_sheets.PLAN), "takeoff.toml": made_sheets.clicks(*SHAPES)}


def read(tmp_path, files, forms=()):
    with open_submission(write_packet(tmp_path / "packet", files), forms=forms) as submission:
        return submission.application


def zipped(tmp_path, files):
    with zipfile.ZipFile(tmp_path / "made.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return (tmp_path / "made.zip").read_bytes()


@pytest.mark.parametrize("way", ["loose", "zip", "bound", "portfolio", "zipped portfolio"])
def test_documents_are_sorted_however_they_come(tmp_path, way):
    files = {
        "loose": NAMED,
        "zip": {"all.zip": zipped(tmp_path, NAMED)},
        "bound": {"all.pdf": made.bound(*PARTS.values())},
        "portfolio": {"all.pdf": made.portfolio(NAMED)},
        "zipped portfolio": {"all.zip": zipped(tmp_path, {"all.pdf": made.portfolio(NAMED)})},
    }[way]
    found = read(tmp_path, files)
    assert [document.kind for document in found.packet.documents] == list(PARTS)
    assert found.facts == {
        "project_name": "Mill Road shop",
        "applicant": "Sample Builders",
        "applicant_address": "12 Mill Road\nSample, WI 53000",
        "landowner": "Sample Owner",
        "parcel_number": "0611-222-3333-4",
        "application_date": date(2026, 3, 5),
        "declared_disturbed_sqft": 5000,
        "declared_new_impervious_sqft": 1200,
        "declared_replaced_impervious_sqft": 0,
        "simplified_plan": False,
    }


@pytest.mark.parametrize("seed", range(5))
def test_every_page_of_a_bound_pdf_is_in_one_document(tmp_path, seed):
    chance = random.Random(seed)
    order = chance.sample(list(PARTS), len(PARTS))
    counts = {kind: 1 if kind == "application" else chance.randint(1, 3) for kind in order}
    pages = [PARTS[kind] for kind in order for _ in range(counts[kind])]
    documents = read(tmp_path, {"all.pdf": made.bound(*pages)}).packet.documents
    by_page = sorted(documents, key=lambda document: document.first_page)
    assert [(document.kind, document.pages) for document in by_page] == list(counts.items())
    assert len({document.name for document in documents}) == len(documents)


def test_sheets_are_listed_by_their_own_number_and_title(tmp_path):
    two_lines = made.page(
        ("GRADING AND", 2200, 1500, 18), ("EROSION CONTROL PLAN", 2200, 1521, 18),
        ("SHEET 3 OF 7", 2200, 1650, 9),
        size=(2592, 1728),
    )  # fmt: skip
    strokes = made.page(size=(1224, 792), drawing=made_sheets.PLAN)
    small = made.page(("Site Plan", 72, 700, 14), ("Scale: 1\" = 30'", 72, 730, 9))
    pages = made.bound(made.sheet("C1.0", "SITE PLAN"), two_lines, strokes, small)
    (document,) = read(tmp_path, {"set.pdf": pages}).packet.documents
    labels = ["C1.0 SITE PLAN", "3 GRADING AND EROSION CONTROL PLAN", "Page 3", "Page 4 Site Plan"]
    assert [sheet.label for sheet in document.sheets] == labels


def test_a_listing_that_is_cut_short_says_so_and_can_be_finished(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SKIMMED_BYTES", 1)
    pages = made.bound(made.sheet("C1", "SITE PLAN"), made.sheet("C2", "UTILITY PLAN"), form(STANDARD))
    found = read(tmp_path, {"set.pdf": pages})
    plan = found.packet.documents[1]
    assert ([sheet.number for sheet in plan.sheets], "listed by page" in plan.problem) == (["C1", ""], True)
    assert found.facts["declared_disturbed_sqft"] == 5000
    assert [sheet.number for sheet in list_documents(tmp_path / "packet", ())[1].sheets] == ["C1", "C2"]


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.pdf", made.SWALE[:300], "damaged"),
        ("empty.pdf", b"", "not a PDF"),
        ("locked.pdf", made.locked(made.SWALE), "password"),
        ("scan.pdf", made_sheets.scan("1", 30), "is a scan"),
        ("flat.pdf", made.FLATTENED, "flattened"),
        ("other.pdf", form({"Job": "Barn", "Date": "1/2/26"}), "not mapped"),
        ("blank.pdf", form(dict.fromkeys(SIMPLIFIED, "")), "not filled in"),
        ("story.docx", b"PK", "not a PDF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_listed_stops_nothing_and_opens(tmp_path, name, content, cause, is_zipped):
    files = {name: content, "form.pdf": form(STANDARD)}
    found = read(tmp_path, {"all.zip": zipped(tmp_path, files)} if is_zipped else files)
    (faulty,) = (document for document in found.packet.documents if document.problem)
    assert cause in faulty.problem
    assert (found.facts["declared_disturbed_sqft"], found.facts["simplified_plan"]) == (5000, False)
    copy = unpack_document(tmp_path / "packet", faulty.file, tmp_path / "viewed")
    assert copy.read_bytes() == content


def test_an_oversized_document_in_a_zip_stops_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 20_000)
    found = read(
        tmp_path, {"all.zip": zipped(tmp_path, {"big.pdf": bytes(30_000), "form.pdf": form(STANDARD)})}
    )
    assert "all.zip/big.pdf is over the limit" in found.packet.documents[-1].problem
    assert found.facts["applicant"] == "Sample Builders"


@pytest.mark.parametrize(
    ("typed", "sqft"),
    [
        *((typed, 5200) for typed in ("5,200 SF", " 5200\r", "5200 sq. ft.", "~5,200", "5,200 s.f. +/-")),
        *(("1.2 ac", 52_272), (".5 Acres", 21_780), ("None", 0), ("N/A", None), ("", None)),
    ],
)
def test_areas_as_people_type_them(tmp_path, typed, sqft):
    found = read(tmp_path, {"form.pdf": form(SIMPLIFIED, DisturbedArea=typed)})
    assert (found.facts.get("declared_disturbed_sqft"), found.packet.questions()) == (sqft, {})
    assert (found.facts["start_date"], found.facts["stabilization_date"]) == (
        date(2026, 5, 4),
        date(2026, 6, 15),
    )
    assert (found.facts["application_date"], found.facts["simplified_plan"]) == (date(2026, 4, 6), True)


@pytest.mark.parametrize("typed", ["see plan", "5.200", "-40", "4000-5000", "5,20"])
def test_an_answer_that_is_not_understood_is_asked_about(tmp_path, typed):
    facts, (note,) = merge_facts(
        read(tmp_path, {"form.pdf": form(STANDARD, DisturbedArea=typed)}), Application()
    )
    assert (facts.declared_disturbed_sqft, note.prominent) == (None, True)
    assert f'form.pdf says "{typed}"' in note.text


@pytest.mark.parametrize(
    "files",
    [
        {"a.pdf": form(STANDARD), "b.pdf": form(STANDARD, DisturbedArea="3,900", Parcel="061122233334")},
        {"a.pdf": form(STANDARD), "application.toml": "declared_disturbed_sqft = 3900"},
        {"all.pdf": made.bound(form(STANDARD, DisturbedArea="3900"), form(STANDARD))},
    ],
)
def test_documents_that_disagree_are_a_question_until_the_reviewer_answers(tmp_path, files):
    found = read(tmp_path, files)
    facts, (note,) = merge_facts(found, Application())
    assert (facts.declared_disturbed_sqft, facts.declared_new_impervious_sqft) == (None, 1200)
    assert note.prominent and "5,000" in note.text and "900" in note.text and "Which is right?" in note.text
    facts, notes = merge_facts(found, Application({"declared_disturbed_sqft": 5000.0}))
    assert (facts.declared_disturbed_sqft, notes) == (5000, ())


def test_a_field_that_lost_its_name_in_binding_is_said(tmp_path):
    nameless = form(STANDARD).replace(b"/T(ProjectName)", b"/X(ProjectName)")
    facts, (note,) = merge_facts(read(tmp_path, {"form.pdf": nameless}), Application())
    assert (facts.project_name, facts.applicant) == (None, "Sample Builders")
    assert "lost their names" in note.text


@pytest.mark.parametrize(
    ("shown", "also_lost", "name"),
    [(["Barn", "Barn"], "", "Barn"), (["Barn", "Shed"], "", None), (["Barn"], "Section", None)],
)
def test_the_one_field_that_lost_its_name_is_read_as_it_shows(tmp_path, shown, also_lost, name):
    names = [name for names in county_forms()["county_standard"].facts.values() for name in names]
    kept = {name: STANDARD.get(name, "") for name in names if name not in ("ProjectName", also_lost)}
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(form(kept)))
    for words in shown:
        look = pypdf.generic.DecodedStreamObject()
        look.set_data(f"BT /F 12 Tf 2 4 Td ({words} ) Tj ET ".encode())
        look.update(pdf_table(Resources={"Font": {"F": {"Subtype": "/Type1", "BaseFont": "/Helvetica"}}}))
        writer.add_annotation(0, pdf_table(Subtype="/Widget", AP={"N": writer._add_object(look)}))
    writer.write(content := io.BytesIO())
    assert read(tmp_path, {"form.pdf": content.getvalue()}).facts.get("project_name") == name


def test_the_shoreland_box_is_no_exemption(tmp_path):
    facts = read(tmp_path, {"form.pdf": form(STANDARD, ShorelandErosionControl=True)}).facts
    assert facts["seeks_shoreland_permit"] is True
    assert "exemptions" not in facts


def test_an_office_maps_a_form_once_and_its_reviews_keep_the_table(tmp_path):
    office = tmp_path / "office.toml"
    office.write_text("# Ours\njurisdiction = 'county'\n")
    save_form(office, "Stormwater form", {"project_name": "Job"})
    save_form(office, "Stormwater form", {"project_name": "Job", "site_address": ["Street", "Place no. 2"]})
    assert office.read_text().startswith("# Ours") and list(load_office(office).forms) == ["stormwater_form"]
    theirs = form({"Job": "Barn", "Street": "1 Oak Lane", "Place no. 2": "Sample"})
    planreview.review(
        write_packet(tmp_path / "in", {"f.pdf": theirs, **TAKEOFF}), tmp_path / "out", office=office
    )
    office.unlink()
    facts = preview_review_again(tmp_path / "out").facts
    assert (facts.project_name, facts.site_address) == ("Barn", "1 Oak Lane\nSample")
    with pytest.raises(InputError, match="project_name"):
        save_form(office, "Other", {"project_nam": "Job"})


def test_a_review_keeps_the_sources_and_marks_nothing_present(tmp_path):
    planreview.review(write_packet(tmp_path / "in", {"f.pdf": form(STANDARD), **TAKEOFF}), tmp_path / "out")
    review = load_review(tmp_path / "out")
    assert review.packet.source("declared_disturbed_sqft") == "f.pdf, field DisturbedArea"
    assert {item.mark for item in review.checklist} == {"not_checked"}
    where = {item.key: item.where for item in review.checklist}
    assert (where["14.11(1)(a)"], where["14.11(1)(f)"]) == ("Sheet C-200", "")
    assert "does not say where" in where["14.11(1)(o)"]
    assert "f.pdf, field DisturbedArea" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_takeoff_beside_a_portfolio_is_of_the_sheet_inside(tmp_path):
    sheet = made_sheets.pdf(made_sheets.PLAN + made_sheets.text("1\" = 72'", 20, 20))
    files = TAKEOFF | {"plan.pdf": made.portfolio({"A.pdf": form(STANDARD), "B.pdf": sheet})}
    review = planreview.review(write_packet(tmp_path / "in", files), tmp_path / "out")
    assert (review["measures"]["site_sqft"], review["facts"]["landowner"]) == (60_000, "Sample Owner")


def test_inspect_lists_documents_and_facts(tmp_path, capsys):
    folder = str(write_packet(tmp_path / "in", NAMED))
    main(["inspect", folder, "--json"])
    found = json.loads(capsys.readouterr().out)
    assert found["facts"]["application_date"] == "2026-03-05"
    assert [(one["name"], one["kind"], one["pages"]) for one in found["documents"]][1] == (
        "Scan 1.pdf",
        "plan",
        1,
    )
    main(["inspect", folder])
    assert "C-200 GRADING PLAN" in capsys.readouterr().out
