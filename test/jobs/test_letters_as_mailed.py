"""Whether a reviewer could sign a letter unchanged, read as its recipient would read it."""

import io
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace
from datetime import date, datetime
from itertools import product
from pathlib import Path

import pytest
from letter_text import faults_in, numbered, text_of
from made_packets import SIMPLIFIED, form, sheet, write_packet
from made_sheets import DISTURBED, PLAN, PROPOSED, SITE, clicks, pdf
from offices import paving
from PIL import Image
from pypdf import PdfReader
from sites import box
from typical_projects import PROJECTS, write_project

from planreview.cli.main import main
from planreview.core.base.formatting import format_amount
from planreview.core.dock.letters import write_dock_letter
from planreview.core.dock.saved_review import load_saved_review
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide, grant_variance, mark_checklist
from planreview.core.jobs.events import record_event
from planreview.core.jobs.letter import write_letter, write_markup
from planreview.core.jobs.permit_documents import write_permit_document
from planreview.core.jobs.review import ReviewRequest, review_into
from planreview.core.jobs.saved_review import open_review, save_entries
from planreview.core.model.comments import Comment
from planreview.core.model.entries import CommentNumber, CommentNumbers
from planreview.core.model.events import Event
from planreview.core.model.findings import Action, PermitStatus, Status, VarianceTerms
from planreview.core.model.review import CheckMark
from planreview.core.model.steps import Step
from planreview.core.office.settings import Letterhead, Office, load_office
from planreview.core.outputs.letter import docx
from planreview.core.outputs.letter.letter import Letter, LetterKind, letter_docx
from planreview.core.outputs.letter.permit_documents import PermitDocumentKind
from planreview.core.outputs.maps import picture
from planreview.core.outputs.maps.figure import letter_map
from planreview.core.reviewing.comments import open_comments
from planreview.core.reviewing.next_step import list_items
from planreview.core.store.journal import Journal

NOTICE, DETERMINATION = LetterKind.DEFICIENCY, LetterKind.DETERMINATION
EARLIER_TEMPLATE = Path(__file__).parents[1] / "stored/format_2/letter_template.docx"
HOUSE = {"existing_use": "undeveloped", "proposed_use": "one_two_family", "exemptions": ["udc_dwelling"]}
HOUSE_PLAN = {
    "impervious_existing": [],
    "impervious_proposed": [(box(20, 110, 60, 140), {"surface": "roof"})],
}
ITEMS = [f"14.11(1)({letter})" for letter in "cdefg"]
needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice lays out the pages")


def convert(folder, to, *files):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", to, "--outdir", "converted", *files]
    subprocess.run(command, cwd=folder, check=True)
    return sorted((folder / "converted").glob(f"*.{to}"))


def vary(folder, rule, limit=None):
    terms = VarianceTerms("No room.", "Bedrock.", "No harm.", "As the director drew it.", limit)
    grant_variance(folder, open_review(folder).finding(rule), terms, name="The Director")


def mark(folder, keys, as_):
    return mark_checklist(folder, open_review(folder), dict.fromkeys(keys, as_), name="A Reviewer")


SWEPT = (
    "house on a narrow lot",
    "grassed waterway",
    "church parking lot",
    "plat",
    "dredging",
    "PDF sheet",
    "packet",
)


@pytest.mark.parametrize(
    ("name", "is_answered"), [*((name, True) for name in SWEPT), ("pool and patio", False)]
)
def test_no_letter_or_permit_has_a_fault_of_wording(name, is_answered, tmp_path):
    project = replace(PROJECTS[name], facts=PROJECTS[name].facts | {"declared_soil_loss": 1})
    options, folder = write_project(tmp_path / "plan", project, is_answered), tmp_path / "review"
    review = review_into(folder, ReviewRequest((tmp_path / "plan",), **options))
    asks = any(comment.remedy for comment in open_comments(review, Journal()))
    letters = [write_letter(folder, kind) for kind in ([NOTICE] if asks else []) + [DETERMINATION]]
    if PermitStatus.REQUIRED in review.permits.values():
        record_event(folder, Event(Step.ISSUED, date.today(), "R", reason="Agreed."), despite_open_items=True)
        letters.append(write_permit_document(folder, PermitDocumentKind.PERMIT))
        assert not re.search("Tell or send|not yet determined", text_of(letters[-1]))
        card = re.findall(
            r"<w:p><w:pPr><w:pBdr>.*?</w:p>", zipfile.ZipFile(letters[-1]).read(docx.DOCUMENT_PART).decode()
        )
        assert card
        assert all(docx.text_of(row.partition("<w:tab/>")[2]).strip() for row in card)
    assert [faults_in(letter) for letter in letters] == [{}] * len(letters)


def test_the_first_letter_has_each_standard_the_fees_areas_and_the_pond(
    example_review, tmp_path, monkeypatch
):
    drawn, draw = [], picture.map_image
    monkeypatch.setattr(picture, "map_image", lambda figure: drawn.append(figure) or draw(figure))
    letter = write_letter(shutil.copytree(example_review, tmp_path / "copy"), NOTICE)
    text = text_of(letter)
    asked = ("80%", "first 0.5 in", "100-", "without eroding", "infiltrate 90%", "cool the runoff", "5 tons")
    assert [words for words in (*asked, "94,888 sq ft disturbed") if words not in text] == []
    assert (faults_in(letter), text.count("Chapter 11"), len(drawn)) == ({}, 1, 1)
    assert "Sediment goals (14.12(3)). Where possible" in text
    assert "Stormwater pond" in [layer.style.label for layer in drawn[0].layers]


def test_the_letters_map_has_the_numbers_that_the_markups_lacks(review_round):
    review = review_round()[1]
    figure = letter_map(review, open_comments(review, Journal()))
    plain = picture.map_image(letter_map(review, ()))
    before = plain.tobytes()
    assert picture.map_png(figure, plain) == picture.map_png(figure)
    assert (plain.tobytes(), Image.open(io.BytesIO(picture.map_png(figure))) != plain.reduce(2)) == (
        before,
        True,
    )


@pytest.mark.parametrize(
    ("value", "unit", "words"),
    [
        (1, "tons/acre/yr", "1 ton/acre/yr"),
        (1.0, "days", "1 day"),
        (1.1, "days", "1.1 days"),
        (1, "cfs", "1 cfs"),
    ],
)
def test_one_of_a_unit_is_singular(value, unit, words):
    assert format_amount(value, unit) == words


def test_missing_items_are_one_comment_with_one_number_everywhere(review_round):
    first, _ = review_round("first")
    mark(first, ITEMS, CheckMark.MISSING)
    letter = write_letter(first, NOTICE)
    assert numbered(letter)[0] == {1: "Work near a property line", 2: "Missing from the application"}
    assert re.findall(r"(?m)^•.*\((14.*)\)$", text_of(letter)) == ITEMS
    marks = [each.get_object()["/Contents"] for each in PdfReader(write_markup(first)).pages[0]["/Annots"]]
    assert [text.count("•") for text in marks if text.startswith("2. Missing")] == [5]

    second, _ = review_round("second")
    compare_reviews(first, second)
    mark(second, ITEMS[:4], CheckMark.PRESENT)
    assert "2.Missing from the application (14.10(2))\nAdd this to" in text_of(write_letter(second, NOTICE))
    mark(second, ITEMS[4:], CheckMark.NOT_CHECKED)
    assert numbered(write_letter(second, NOTICE))[1] == {}
    mark(second, ITEMS[4:], CheckMark.PRESENT)
    assert numbered(write_letter(second, NOTICE))[1] == {2: "Missing from the application"}
    assert "Missing from the application" in (second / "comparison.html").read_text("utf-8")


def test_items_that_an_earlier_releases_letter_numbered_say_what_their_numbers_were(review_round):
    folder, _ = review_round()
    numbers = (
        CommentNumber(f"item:{key}", n, f"Missing: item {n}", key) for n, key in enumerate(ITEMS[:3], 2)
    )
    save_entries(folder, CommentNumbers((CommentNumber("five_foot_strip", 1, "", ""), *numbers)))
    mark(folder, ITEMS[::2], CheckMark.MISSING)
    mark(folder, ITEMS[1:2], CheckMark.PRESENT)
    letter = write_letter(folder, NOTICE)
    assert numbered(letter) == [
        {1: "Work near a property line", 2: "Missing from the application"},
        {3: "Missing: item 3"},
    ]
    assert "(14.11(1)(e)) (was comment 4)\n" in text_of(letter)


@pytest.mark.parametrize("template", [None, EARLIER_TEMPLATE])
@pytest.mark.parametrize(
    ("facts", "verdict"),
    [
        (HOUSE, "It needs no permit under that chapter"),
        (HOUSE | {"exemptions": []}, "We cannot approve it yet."),
        (HOUSE | {"plat": None}, "We cannot finish our review yet."),
    ],
)
def test_a_homeowner_is_told_where_they_stand_and_the_slope_allowed(facts, verdict, template, review_round):
    folder, _ = review_round(facts=facts, **HOUSE_PLAN)
    letter = write_letter(folder, NOTICE, office=Office(letter_template=template))
    text, is_spared = text_of(letter), facts is HOUSE
    assert (verdict in text, "eficienc" in text, faults_in(letter)) == (True, not is_spared, {})
    assert (text.count("0.5 in"), "may slope 0.5 in per foot (14.11(5)(a))" in text) == (1, True)


def test_only_a_home_is_offered_the_slope(review_round):
    assert "may slope" not in text_of(write_letter(review_round()[0], NOTICE))


@pytest.mark.parametrize(
    ("rule", "limit", "full_standard"),
    [
        ("soil_loss", 6.5, "5 tons per|most 5 tons"),
        ("erosion_standards", None, "5 tons per|most 5 tons"),
        ("sediment_control", None, "80% of its"),
        ("stormwater_design", None, "80% of its|must be treated"),
        ("five_foot_strip", None, "finished grade|is restored"),
    ],
)
def test_no_letter_demands_what_a_variance_relaxes(rule, limit, full_standard, review_round):
    folder, _ = review_round(facts={"declared_soil_loss": 7})
    assert re.search(full_standard, text_of(write_letter(folder, NOTICE)))
    vary(folder, rule, limit)
    for kind in (NOTICE, DETERMINATION):
        text = text_of(write_letter(folder, kind))
        assert (re.findall(full_standard, text), "As the director drew it." in text) == ([], True)


@pytest.mark.parametrize("rule", ["infiltration", "stay_on"])
def test_a_variance_from_infiltration_or_its_stay_on_reaches_both(rule, example_review, tmp_path):
    folder = shutil.copytree(example_review, tmp_path / "copy")
    vary(folder, rule)
    text = text_of(write_letter(folder, NOTICE))
    assert ("90%" in text, "Add infiltration" in text, "As the director drew it." in text) == (
        False,
        False,
        True,
    )


def test_a_variance_from_one_limit_leaves_the_rest_of_its_standard(review_round):
    folder, _ = review_round(facts={"declared_soil_loss": 7})
    vary(folder, "soil_loss", 8)
    assert "for soil loss (14.17). The rest of it still applies." in text_of(write_letter(folder, NOTICE))


def test_a_first_letter_skips_no_number_whatever_was_decided_before_it(example_review, tmp_path):
    folder = shutil.copytree(example_review, tmp_path / "copy")
    decide(folder, open_review(folder).finding("closed_watershed"), Action.CONFIRM, name="R", reason="")
    areas = open_review(folder).finding("declared_areas")
    decide(folder, areas, Action.OVERRIDE, status=Status.MET, name="R", reason="Close enough.")
    review = mark(folder, ["14.10(2)(e)"], CheckMark.MISSING)
    letter = write_letter(folder, NOTICE)
    comments = numbered(letter)[0]
    assert list(comments) == list(range(1, len(comments) + 1))
    assert [item.title for item in list_items(review)] == [*comments.values(), "Approve the plan"]
    assert re.search("(?m)^•.*and draft maintenance agreement$", text_of(letter))


def test_no_reply_is_due_on_a_saturday(review_round):
    days = 28 + (5 - date.today().weekday()) % 7
    letter = write_letter(
        review_round()[0], NOTICE, office=Office(letterhead=Letterhead(reply_days=str(days)))
    )
    due = datetime.strptime(re.search(r"below by (.*?\d{4})", text_of(letter))[1], "%B %d, %Y").date()
    assert (due.weekday() < 5, days + 2 <= (due - date.today()).days <= days + 4) == (True, True)


def test_a_confirmation_mails_no_reason_and_an_override_does(review_round):
    folder, review = review_round(facts={"declared_soil_loss": 7})
    for rule in ("soil_loss", "five_foot_strip", "erosion_disturbed_area"):
        decide(folder, review.finding(rule), Action.CONFIRM, name="R", reason="Bob always gets this wrong.")
    decide(
        folder,
        review.finding("oil_grease"),
        Action.OVERRIDE,
        status=Status.EXEMPT,
        name="R",
        reason="No cars.",
    )
    text = text_of(write_letter(folder, DETERMINATION))
    assert ("Bob" in text, "confirmed" in text, "No cars." in text) == (False, False, True)


def test_a_determination_says_what_comes_before_the_permit_and_the_last_day_to_appeal(register_office):
    register_office.review("A", **paving(10, 10, 410, 110))
    text = text_of(write_letter(register_office.register / "A", DETERMINATION))
    assert re.search(r"once the plan is approved, the fee is paid, .* Register of Deeds", text)
    last_day = re.search(r"30 days of this decision, by (\w+ \d+, \d+)", text)[1]
    assert 30 <= (datetime.strptime(last_day, "%B %d, %Y").date() - date.today()).days <= 34


def test_an_earlier_template_gives_the_same_notice_as_ours(review_round):
    folder, _ = review_round()
    earlier = write_letter(folder, NOTICE, office=Office(letter_template=EARLIER_TEMPLATE))
    assert text_of(earlier) == text_of(write_letter(folder, NOTICE, office=Office()))


@needs_libreoffice
def test_an_earlier_template_gains_as_much_once_it_is_edited_and_saved_again(review_round, tmp_path):
    parts = docx.read_parts(EARLIER_TEMPLATE.read_bytes(), "")
    edit = b'Alas. We cannot </w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t xml:space="preserve">approve'
    parts[docx.DOCUMENT_PART] = parts[docx.DOCUMENT_PART].replace(b"We cannot approve", edit)
    (tmp_path / "edited.docx").write_bytes(docx.zip_parts(parts))
    office = Office(letter_template=convert(tmp_path, "docx", "edited.docx")[0])
    house = write_letter(review_round("house", HOUSE, **HOUSE_PLAN)[0], NOTICE, office=office)
    assert "Alas. It needs no permit" in text_of(house)
    with zipfile.ZipFile(write_letter(review_round()[0], NOTICE, office=office)) as shop:
        styles = re.findall(
            r'pStyle w:val="(\w+)"(?:(?!</w:p>).)*(?:What you need to do|Standards to meet)',
            shop.read(docx.DOCUMENT_PART).decode(),
        )
    assert styles == [styles[0]] * 2


@needs_libreoffice
def test_no_page_holds_only_the_signature_however_long_the_letter(review_round, tmp_path):
    """The office's template keeps nothing together, and spaces its closing with empty paragraphs."""
    parts = docx.read_parts(EARLIER_TEMPLATE.read_bytes(), "")
    body = re.sub(
        rb'<w:p><w:pPr><w:pStyle w:val="(Closing|Signature)"/></w:pPr>',
        b"<w:p/><w:p>",
        parts[docx.DOCUMENT_PART],
    )
    (tmp_path / "plain.dot").write_bytes(docx.zip_parts(parts | {docx.DOCUMENT_PART: body}))
    review = replace(review_round("house", HOUSE, **HOUSE_PLAN)[1], layers={})
    for number, template in enumerate((None, tmp_path / "plain.dot")):
        office = Office(letter_template=template, letterhead=Letterhead("Office", copies="Town clerk"))
        # LibreOffice first breaks a page at its 25th paragraph, which these counts put in the closing.
        for items, lines in product((8, 9, 10, 11, 12), (12, 15, 18)):
            remedy = "Do:" + "\nthis" * (lines - items)
            comments = [Comment("own:a", "Title", "", "", remedy=remedy, number=1, items=("That",) * items)]
            letter = Letter(NOTICE, review, office, comments, (), "A Signer", date.today())
            (tmp_path / f"{number}-{items}-{lines}.docx").write_bytes(
                letter_docx(letter, encloses_markup=True)
            )
    letters = [PdfReader(path).pages for path in convert(tmp_path, "pdf", *tmp_path.glob("*.docx"))]
    assert ({len(pages) for pages in letters}, len(letters)) == ({1, 2}, 30)
    for last in (" ".join(pages[-1].extract_text().split()) for pages in letters):
        assert re.search(r"There is no fee.*Sincerely.*A Signer.*Town clerk", last)


def test_a_letter_unpacks_only_the_sheet_that_it_marks_up(tmp_path, monkeypatch):
    files = {"plan.pdf": pdf(PLAN), "takeoff.toml": clicks(SITE, DISTURBED, PROPOSED)}
    write_packet(tmp_path / "packet", files | {"other.pdf": sheet("C-2", "Details")})
    review_into(tmp_path / "review", ReviewRequest((tmp_path / "packet",)))
    unpacked, extract = [], zipfile.ZipFile.extractall

    def record(archive, folder, members=None):
        extract(archive, folder, members)
        unpacked.extend(path.name for path in Path(folder).rglob("*.*"))

    monkeypatch.setattr(zipfile.ZipFile, "extractall", record)
    assert "marked up" in text_of(write_letter(tmp_path / "review", NOTICE))
    assert unpacked == ["plan.pdf"]


def test_the_reviewer_is_told_when_a_letter_goes_without_its_markup(tmp_path, capsys):
    write_packet(tmp_path / "packet", {"form.pdf": form(SIMPLIFIED)})
    review_into(folder := tmp_path / "review", ReviewRequest((tmp_path / "packet",), as_declared=True))
    assert main(["letter", str(folder), "--out", str(tmp_path / "a.docx")]) == 0
    assert "encloses no marked-up plan. The review has no plan sheet" in capsys.readouterr().err
    assert "marked up" not in text_of(tmp_path / "a.docx")
    cautions = []
    write_dock_letter(load_saved_review(folder), NOTICE, None, "R", warn=cautions.append)
    assert ["no marked-up plan" in caution for caution in cautions] == [True]


def test_one_answer_on_several_findings_is_given_once_and_agreeing_is_not_given(review_round):
    folder, review = review_round()
    for rule in ("erosion_design", "stormwater_design"):
        decide(
            folder, review.finding(rule), Action.ANSWER, status=Status.MET, name="R", reason="It will work."
        )
    decide(folder, review.finding("redevelopment"), Action.CONFIRM, name="R", reason="")
    text = text_of(write_letter(folder, DETERMINATION))
    assert (text.count("It will work."), "Stormwater design" in text, '"Redevelopment"' in text) == (
        1,
        True,
        False,
    )


def test_a_closing_over_a_typed_name_keeps_the_text_before_it():
    lines = ("Top", "First", "Second", "", "Third", "Sincerely,", "A Signer")
    body = "".join(
        f"<w:p>\n<w:pPr><w:keepNext w:val='0'/></w:pPr>{docx.run_xml(line)}</w:p>" for line in lines
    )
    filled = docx.TemplateFiller({}, {}, {}).fill({docx.DOCUMENT_PART: body.encode()})[docx.DOCUMENT_PART]
    kept = [
        (each.count("<w:keepNext/>"), each.count("<w:pPr>"))
        for each in docx.PARAGRAPH.findall(filled.decode())
    ]
    assert kept == [(0, 1), (1, 1), (1, 1), (1, 1), (1, 1), (0, 1), (0, 1)]


def test_a_permit_names_the_plan_inside_a_zip(tmp_path):
    write_packet(
        tmp_path / "packet", {"plan.pdf": pdf(PLAN), "takeoff.toml": clicks(SITE, DISTURBED, PROPOSED)}
    )
    sent = Path(shutil.make_archive(tmp_path / "sent", "zip", tmp_path / "packet"))
    review_into(folder := tmp_path / "review", ReviewRequest((sent,)))
    assert "marked up" in text_of(write_letter(folder, NOTICE))
    record_event(folder, Event(Step.ISSUED, date.today(), "R", reason="Agreed."), despite_open_items=True)
    assert "plan.pdf (in sent.zip)" in text_of(write_permit_document(folder, PermitDocumentKind.PERMIT))


def test_a_permit_issued_despite_a_deficiency_lists_it_and_asks_for_no_information(example_review, tmp_path):
    folder = shutil.copytree(example_review, tmp_path / "review")
    record_event(folder, Event(Step.ISSUED, date.today(), "R", reason="Agreed."), despite_open_items=True)
    permit = text_of(write_permit_document(folder, PermitDocumentKind.PERMIT))
    assert "What you still need to do" in permit
    assert "Declared areas" in permit
    assert "Tell or send" not in permit


def test_the_examples_resubmittal_is_told_that_its_stay_on_is_resolved(example, example_review, tmp_path):
    first, second = shutil.copytree(example_review, tmp_path / "first"), tmp_path / "second"
    asked = numbered(write_letter(first, NOTICE))[0]
    review_into(
        second,
        ReviewRequest(
            (example.submission.with_name("creekside_revised"),), office=load_office(example.office)
        ),
    )
    compare_reviews(first, second)
    mark(second, ITEMS[:1], CheckMark.MISSING)
    letter = write_letter(second, NOTICE)
    still_open, resolved = numbered(letter)
    assert (list(still_open.values()), resolved, faults_in(letter)) == (
        ["Missing from the application"],
        asked,
        {},
    )
