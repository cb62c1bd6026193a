"""The sheet sent back. Places are checked against the made-up sheet's own numbers, in two renderers."""

import io
import shutil
import subprocess
import zipfile

import numpy as np
import pypdf
import pypdfium2
import pytest
import shapely
from letter_text import text_of
from made_packets import sheet, write_packet
from made_sheets import DISTURBED, HEIGHT, PLAN, PROPOSED, SITE, WIDTH, clicks, pdf
from PIL import Image
from sites import box, write_submission

from planreview.core.base.errors import InputError
from planreview.core.intake.takeoff.pdf.document import PdfPage
from planreview.core.jobs.comment import find_named_sheet, save_comment
from planreview.core.jobs.decide import decide
from planreview.core.jobs.letter import write_letter, write_markup
from planreview.core.jobs.record import write_record
from planreview.core.jobs.review import ReviewRequest, review_into
from planreview.core.model.comments import cloud_pin
from planreview.core.model.findings import Action
from planreview.core.model.packet import Document, DocumentKind, Packet, SheetTitle
from planreview.core.outputs.letter.letter import LetterKind
from planreview.core.outputs.markup.annotations import AnnotatedPage, Remark

# For each /Rotate: the transform that sets the drawing upright, the size, and a shown place in the PDF's own.
TURNS = {
    0: (f"1 0 0 -1 0 {HEIGHT} cm ", (WIDTH, HEIGHT), lambda x, y: (x, HEIGHT - y)),
    90: ("0 1 1 0 0 0 cm ", (HEIGHT, WIDTH), lambda x, y: (y, x)),
    180: (f"-1 0 0 1 {WIDTH} 0 cm ", (WIDTH, HEIGHT), lambda x, y: (WIDTH - x, y)),
    270: (f"0 -1 -1 0 {HEIGHT} {WIDTH} cm ", (HEIGHT, WIDTH), lambda x, y: (HEIGHT - y, WIDTH - x)),
}


def reviewed(tmp_path, plan=None, **others):
    files = {"plan.pdf": plan or pdf(PLAN), "takeoff.toml": clicks(SITE, DISTURBED, PROPOSED)}
    packet = tmp_path / "packet"
    write_packet(packet, files | {f"{name}.pdf": content for name, content in others.items()})
    return review_into(tmp_path / "review", ReviewRequest((packet,))), tmp_path / "review"


def marks_on(path, page=0):
    return [mark.get_object() for mark in pypdf.PdfReader(path).pages[page]["/Annots"]]


def polygon_of(mark):
    return shapely.Polygon(np.reshape(mark["/Vertices"], (-1, 2)).astype(float))


def by_pdfium(path):
    return np.array(pypdfium2.PdfDocument(path)[0].render().to_pil().convert("RGB")).astype(int)


def by_poppler(path):
    if not shutil.which("pdftoppm"):
        pytest.skip("Poppler's pdftoppm is not installed")
    subprocess.run(["pdftoppm", "-r", "72", "-png", "-singlefile", path, path.with_suffix("")], check=True)
    return np.array(Image.open(path.with_suffix(".png")).convert("RGB")).astype(int)


@pytest.mark.parametrize("turn", TURNS)
def test_shapes_lie_on_the_drawing_however_the_page_is_turned(tmp_path, turn):
    flip, size, on_page = TURNS[turn]
    _, folder = reviewed(tmp_path, pdf(PLAN, flip=flip, size=size, page=f"/Rotate {turn}"))
    marks = marks_on(path := write_markup(folder))
    shapes = {mark["/Contents"]: polygon_of(mark) for mark in marks if mark["/Subtype"] == "/Polygon"}
    for label, corners in {
        "Site: 60,000 sq ft": ((100, 100), (400, 300)),
        "Disturbed area: 5,000 sq ft": ((102, 120), (202, 170)),
        "New impervious: 1,200 sq ft": ((250, 200), (290, 230)),
        "Work near a property line: 150 sq ft": ((102, 120), (105, 170)),
    }.items():
        expected = shapely.MultiPoint([on_page(*corner) for corner in corners]).envelope
        assert shapes[label].hausdorff_distance(expected) < 0.1
    assert all("/N" in mark["/AP"] for mark in marks)
    before, after = (pypdf.PdfReader(file).pages[0] for file in (tmp_path / "packet/plan.pdf", path))
    assert before.get_contents().get_data() == after.get_contents().get_data()


@pytest.mark.parametrize("render", [by_pdfium, by_poppler])
def test_both_renderers_draw_the_marks_and_keep_a_hidden_layer_hidden(tmp_path, render):
    flip, size, _ = TURNS[90]
    hidden = "/OC /Old BDC 0 g 420 320 60 60 re f EMC "
    layers = {
        "objects": ["<</Type/OCG/Name(Old)>>"],
        "resources": "/Properties<</Old 3 0 R>>",
        "catalog": "/OCProperties<</OCGs[3 0 R]/D<</OFF[3 0 R]>>>>",
    }
    _, folder = reviewed(tmp_path, pdf(PLAN + hidden, flip=flip, size=size, page="/Rotate 90", **layers))
    pixels = render(write_markup(folder, out=tmp_path / "marked.pdf"))
    assert pixels.shape[:2] == (HEIGHT, WIDTH)
    red, _, blue = pixels[162, 150]
    assert 15 < red - blue < 80  # the disturbed area is tinted orange, and the sheet shows through
    assert pixels[325:375, 425:475].mean() > 200


def test_a_comment_has_its_number_clause_and_author_and_no_private_note_is_sent(tmp_path):
    review, folder = reviewed(tmp_path)
    said = "/Show (the) pad \\ \u2264 5 ft \u6771."
    save_comment(folder, said, name="Pat", clause="14.11(1)(o)")
    finding = review.finding("five_foot_strip")
    decide(folder, finding, Action.ANNOTATE, name="Pat", reason="Ask counsel.", private=True)
    marks = marks_on(write_markup(folder, signer="Lee"))
    own = next(mark for mark in marks if said in mark["/Contents"])
    strip = next(mark for mark in marks if "14.11(5)" in mark["/Contents"])
    assert (own["/T"], strip["/T"], "14.11(1)(o)" in own["/Contents"]) == ("Pat", "Lee", True)
    assert shapely.box(102, 230, 105, 280).buffer(0.1).contains(shapely.Point(strip["/CL"][:2]))
    assert "counsel" not in str(marks)
    letter = text_of(write_letter(folder, LetterKind.DEFICIENCY))
    for mark in (own, strip):
        number, title = mark["/Contents"].split(" (")[0].split(". ", 1)
        assert f"{number}.{title}" in letter.replace("\t", "").replace(". ", ".")


def test_a_point_a_line_and_a_cloud_go_on_their_own_sheet_after_the_measured_one(tmp_path):
    review, folder = reviewed(tmp_path, details=sheet("C-5", "DETAILS"), unmarked=sheet("C-6", "NOTES"))
    details = find_named_sheet(review, "sheet c5")
    for pin in ((500, 400), (600, 600, 900, 700), cloud_pin(1200, 500, 1500, 800)):
        save_comment(folder, "Dimension this.", name="Pat", pin=pin, sheet=details)
    path = write_markup(folder)
    assert [page.mediabox.width for page in pypdf.PdfReader(path).pages] == [WIDTH, 2592]
    marks = {mark["/Subtype"]: mark for mark in reversed(marks_on(path, 1))}
    assert marks["/FreeText"]["/CL"][:2] == [500, 1728 - 400]
    assert marks["/Line"]["/L"] == [600, 1728 - 600, 900, 1728 - 700]
    assert polygon_of(marks["/Polygon"]).bounds == (1200, 1728 - 800, 1500, 1728 - 500)
    assert marks["/Polygon"]["/BE"]["/S"] == "/C"
    assert "Where: On C-5 DETAILS" in text_of(write_letter(folder, LetterKind.DEFICIENCY))


def test_no_box_lies_on_a_cloud_that_a_later_comment_draws(tmp_path):
    review, folder = reviewed(tmp_path, details=sheet("C-5", "DETAILS"))
    for pin in ((1000, 650), cloud_pin(700, 400, 1300, 800)):
        save_comment(folder, "Dimension this.", name="Pat", pin=pin, sheet=find_named_sheet(review, "C-5"))
    first, _, cloud = marks_on(write_markup(folder), 1)
    frame = np.array(first["/Rect"], float) + np.array(first["/RD"], float) * (1, 1, -1, -1)
    assert not shapely.box(*frame).intersects(polygon_of(cloud))


def test_a_leader_strikes_through_no_other_comment():
    source = PdfPage("blank", pdf(""), (0, 0, WIDTH, HEIGHT), 0, 1)
    page, remark = AnnotatedPage(writer := pypdf.PdfWriter(), source), Remark("Comment", "", "Pat")
    page.add_box((200, 100, 300, 200), [], remark)
    page.add_box((400, 100, 500, 200), [], remark, shapely.Point(50, 150))
    writer.write(content := io.BytesIO())
    green = by_pdfium(content.getvalue())[148:152, :, 1].min(axis=0)
    assert green[[100, 350]].max() < 200 < green[210:290].min()


def test_more_comments_than_fit_are_all_there_and_no_two_boxes_overlap(tmp_path):
    _, folder = reviewed(tmp_path)
    for count in range(12):
        save_comment(folder, f"Item {count}. " + "Say more. " * 20, name="Pat")
    marks = [mark for mark in marks_on(write_markup(folder)) if "Say more" in mark["/Contents"]]
    assert len(marks) == 12
    assert {mark["/Subtype"] for mark in marks} == {"/FreeText", "/Stamp"}
    boxes = [shapely.box(*mark["/Rect"]).buffer(-3) for mark in marks]
    assert shapely.union_all(boxes).area == pytest.approx(sum(each.area for each in boxes))


def test_a_plan_from_gis_is_marked_on_our_own_map_with_its_holes(tmp_path):
    disturbed = box(10, 10, 110, 110).difference(box(40, 40, 60, 60))
    write_submission(tmp_path / "plan", site=[box(0, 0, 400, 200)], disturbed=[disturbed])
    review_into(folder := tmp_path / "review", ReviewRequest((tmp_path / "plan",)))
    marks = {mark["/Contents"]: mark for mark in marks_on(write_markup(folder))}
    site, work = polygon_of(marks["Site: 80,000 sq ft"]), polygon_of(marks["Disturbed area: 9,600 sq ft"])
    assert work.area / site.area == pytest.approx(9_600 / 80_000, rel=1e-3)


def test_the_letter_encloses_it_and_the_record_keeps_it(tmp_path):
    _, folder = reviewed(tmp_path)
    letter = write_letter(folder, LetterKind.DEFICIENCY, out=tmp_path / "to send.docx")
    assert "Enclosure: your plan, marked up" in text_of(letter)
    assert marks_on(tmp_path / "to send-markup.pdf")
    with zipfile.ZipFile(write_record(folder, tmp_path / "record.zip")) as record:
        assert any(name.endswith("deficiency-markup.pdf") for name in record.namelist())


def test_only_a_markup_that_is_as_we_wrote_it_is_replaced(tmp_path):
    _, folder = reviewed(tmp_path)
    out = write_markup(folder, out=tmp_path / "marked.pdf")
    write_markup(folder, out=out)
    out.write_bytes(replied := out.read_bytes() + b"% a reply\n")
    for path in (out, tmp_path / "packet/plan.pdf"):
        with pytest.raises(InputError, match="not replaced"):
            write_markup(folder, out=path)
    assert out.read_bytes() == replied


@pytest.mark.parametrize("pin", [(5, 5, 5, 5), cloud_pin(5, 5, 5, 90), (float("nan"), 1)])
def test_a_pin_with_no_size_is_refused(tmp_path, pin):
    review, folder = reviewed(tmp_path)
    with pytest.raises(InputError, match="Mark it again"):
        save_comment(folder, "Here.", name="Pat", pin=pin, sheet=find_named_sheet(review, "plan.pdf:1"))


@pytest.mark.parametrize(
    ("words", "page"),
    [
        ("SHEET 1", 2),
        ("Sheets C-3, C-1", 3),
        ("c 3", 3),
        ("C3.", 3),
        ("set.pdf:1", 1),
        ("N/A", None),
        ("9", None),
    ],
)
def test_the_applicants_words_name_a_sheet(words, page):
    form = Document("form", "set.pdf", DocumentKind.APPLICATION, "Form", 1)
    titles = (SheetTitle(2, "C-1", "Survey"), SheetTitle(3, "C-3", "Grading"))
    named = Packet((form, Document("plan", "set.pdf", DocumentKind.PLAN, "Plan", 2, 2, titles))).named_sheet(
        words
    )
    assert (named and named.page) == page
