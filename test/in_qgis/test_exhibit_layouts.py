"""Exhibits as real QGIS draws them, in whatever font this machine has."""

import math
import re
import shutil
from datetime import date

import made_sheets
import pytest
from awkward_sites import FORMULA_NAME, review_site
from exhibit_checks import clashes, off_the_page, squeezed
from PIL import Image
from pypdf import PdfReader
from qgis.core import (
    QgsLayoutFrame,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemPage,
    QgsLayoutItemPolyline,
    QgsLayoutItemScaleBar,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsLayoutUtils,
    QgsLegendRenderer,
    QgsPrintLayout,
    QgsRasterLayer,
    QgsReadWriteContext,
    QgsRenderContext,
    QgsSymbolLayerUtils,
    QgsTextRenderer,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtXml import QDomDocument

import planreview
from planreview.core.base.errors import InputError
from planreview.core.jobs.decide import decide
from planreview.core.jobs.events import record_event
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.events import Event
from planreview.core.model.findings import Action, Status
from planreview.core.model.steps import Step
from planreview.core.outputs.exhibit.items import MapItem, PhotoItem, TableItem, TextItem
from planreview.core.outputs.exhibit.paper import PaperSize
from planreview.core.outputs.maps.styles import STYLES
from planreview.core.terrain.elevation.dem import write_dem
from planreview.processing.exhibit.drafting import build_layout, draft_exhibit
from planreview.processing.exhibit.editable_layout import (
    add_prepared_layout,
    export_layout,
    prepare_layout,
)
from planreview.processing.exhibit.options import ExhibitOptions
from planreview.processing.exhibit.publishing import PagePrinter, write_exhibit
from planreview.processing.exhibit.template import write_default_template
from planreview.processing.symbols import build_symbol

REASON = "Restored, as [% 1 + 1 %] sheets show."


@pytest.fixture(scope="module")
def reviews(example_review, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviews")
    names = ("plat", "road", "forty_pieces", "long_name", "formula_name")
    example = shutil.copytree(example_review, folder / "example")
    strip = open_review(example).finding("five_foot_strip")
    decide(example, strip, Action.OVERRIDE, name="Reviewer", reason=REASON, status=Status.MET)
    enforced = review_site("road", tmp_path_factory.mktemp("enforced"))
    photos = [folder / "wide.jpg", folder / "tall.png"]
    for path, size in zip(photos, ((400, 300), (200, 500)), strict=True):
        Image.new("RGB", size, "olive").save(path)
    record_event(enforced, Event(Step.STOP_WORK, date(2026, 5, 5), "Reviewer", reason=REASON), photos)
    return {"example": example, "enforced": enforced, **{name: review_site(name, folder) for name in names}}


def texts(pdf, visitor=None):
    return [squeezed(page.extract_text(visitor_text=visitor)) for page in PdfReader(pdf).pages]


def items_on(layout, index):
    return [i for i in layout.pageCollection().itemsOnPage(index) if not isinstance(i, QgsLayoutItemPage)]


def drawn_size(item, layout):
    """The room that QGIS itself says an item's contents take, in millimeters."""
    context = QgsLayoutUtils.createRenderContextForLayout(layout, None, 300)
    context.setFlag(QgsRenderContext.Flag.ApplyScalingWorkaroundForTextRendering)
    if isinstance(item, QgsLayoutItemLabel):
        lines = item.currentText().split("\n")
        width = QgsTextRenderer.textWidth(context, item.textFormat(), lines) / context.scaleFactor()
        return width + 2 * item.marginX(), item.rect().height()
    if isinstance(item, QgsLayoutItemLegend):
        size = QgsLegendRenderer(item.model(), item.legendSettings()).minimumSize(context)
        return size.width(), size.height()
    if isinstance(item, QgsLayoutFrame):
        return item.multiFrame().totalSize().width(), item.multiFrame().totalSize().height()
    return item.rect().width(), item.rect().height()


CASES = [
    ("example", PaperSize.LETTER),
    ("example", PaperSize.SLIDE),
    ("plat", PaperSize.SLIDE),
    ("enforced", PaperSize.SLIDE),
    ("road", PaperSize.TABLOID),
    ("forty_pieces", PaperSize.LETTER),
    ("long_name", PaperSize.LETTER),
    ("long_name", PaperSize.SLIDE),
]


@pytest.mark.parametrize(("name", "paper"), CASES)
def test_qgis_draws_every_word_and_no_item_covers_another(reviews, project, tmp_path, name, paper):
    draft = draft_exhibit(reviews[name], ExhibitOptions(paper), tmp_path).page_set
    layout, _layers = build_layout(draft, project, None)
    printer = PagePrinter(tmp_path, ".pdf", name)
    for index in range(len(draft.pages)):
        printer.add(layout, index)
    printer.close()

    for index, (page, text) in enumerate(zip(draft.pages, texts(printer.files[".pdf"]), strict=True)):
        boxes = []
        photos = [item for item in page.items if isinstance(item, PhotoItem)]
        assert len(PdfReader(printer.files[".pdf"]).pages[index].images) >= len(photos)
        for item in (item for item in items_on(layout, index) if not isinstance(item, QgsLayoutItemPolyline)):
            (width, height), place = drawn_size(item, layout), item.pagePos()
            assert width <= item.rect().width() + 0.1 and height <= item.rect().height() + 0.1, item.id()
            right, bottom = place.x() + item.rect().width(), place.y() + item.rect().height()
            boxes.append((item.id(), place.x(), place.y(), right, bottom))
        assert clashes(boxes) == [] and off_the_page(boxes, page.width, page.height) == []

        words = [line for item in page.items if isinstance(item, TextItem) for line in item.lines]
        words += [
            cell
            for item in page.items
            if isinstance(item, TableItem)
            for row in item.rows
            for cell in row.cells
        ]
        words += [label.text for item in page.items if isinstance(item, MapItem) for label in item.labels]
        lines = [line for one in words for line in one.split("\n")]
        assert [line for line in lines if squeezed(line) not in text] == []

        the_map, bar = (layout.itemById(f"{index + 1}: {part}") for part in ("map", "scale bar"))
        feet = int(re.search(r"(?<!Insetat)1in(?:ch)?=([\d,]+)f", text)[1].replace(",", ""))
        assert the_map.extent().width() / (the_map.rect().width() / 25.4) == pytest.approx(feet)
        assert isinstance(bar, QgsLayoutItemScaleBar) and bar.linkedMap() is the_map


@pytest.mark.parametrize("paper", [PaperSize.TABLOID, PaperSize.SLIDE])
def test_the_reviews_figures_and_clauses_read_back_from_the_pdf(reviews, tmp_path, paper):
    options = ExhibitOptions(paper, date(2027, 1, 14), "The clerk", "7")
    pdf = write_exhibit([reviews["example"]], tmp_path / "a.pdf", options).files[0]
    sizes = []

    def note_size(text, to_page, matrix, font, size):
        sizes.extend([size * math.hypot(*to_page[:2])] if text.strip() else [])

    pages, review = texts(pdf, note_size), open_review(reviews["example"])
    wanted = [REASON, "Reviewer's decision", "Example Creek", "918.57 ft"]
    for finding in (finding for finding in review.findings if finding.number or finding.remarks):
        wanted += [finding.clause, finding.value_text, finding.threshold_text, finding.status_text]
    wanted += [f"{row.area_sqft:,} sq ft" for row in review.strip]
    assert [words for words in wanted if squeezed(words) not in "".join(pages)] == []
    for number, page in enumerate(pages, 1):
        block = ["Creekside Market", "EX-0142", "January 14, 2027", "The clerk", f"{number} of {len(pages)}"]
        assert all(squeezed(words) in page for words in (*block, "not a survey", "EPSG:8193", "Sources"))

    inches = {PaperSize.TABLOID: (17, 11), PaperSize.SLIDE: (13.333, 7.5)}[paper]
    for page in PdfReader(pdf).pages:
        assert (page.mediabox.width / 72, page.mediabox.height / 72) == pytest.approx(inches, abs=0.01)
    assert min(sizes) >= (18 if paper is PaperSize.SLIDE else 8) - 0.05


def test_an_applicants_text_is_never_evaluated(reviews, tmp_path):
    text = "".join(
        texts(write_exhibit([reviews["formula_name"]], tmp_path / "a.pdf", ExhibitOptions()).files[0])
    )
    assert all(squeezed(words) in text for words in (FORMULA_NAME, "[% 7 * 8 %]"))


def test_the_fills_that_share_a_sheet_differ_in_gray(tmp_path):
    def grays(style):
        QgsSymbolLayerUtils.symbolPreviewPixmap(build_symbol(STYLES[style], 2), QSize(60, 60)).save(
            str(tmp_path / "s.png")
        )
        swatch = Image.open(tmp_path / "s.png").convert("RGBA").crop((10, 10, 50, 50))
        return (
            Image.alpha_composite(Image.new("RGBA", swatch.size, "white"), swatch).convert("L").getextrema()
        )

    solid = [grays(style)[0] for style in ("strip", "proposed", "kept", "disturbed")]
    assert solid[1] - solid[0] > 70 and solid[2] - solid[1] > 35 and solid[3] - solid[2] > 15
    assert grays("before_2001")[0] - grays("new")[0] > 70
    for hatched in ("replaced", "removed", "since_2001", "undated", "approved_permeable", "inundation"):
        darkest, lightest = grays(hatched)
        assert lightest - darkest > 50, hatched
    assert all(build_symbol(one, 2).symbolLayerCount() for one in STYLES.values() if one.line or one.marker)


def test_imagery_goes_underneath_and_is_named(reviews, tmp_path):
    write_dem(tmp_path / "air.tif", [[0, 0], [0, 1]], 799_000, 471_000, 2000)
    imagery = QgsRasterLayer(str(tmp_path / "air.tif"), "Aerial 2024")
    options = ExhibitOptions(imagery=imagery)
    made = write_exhibit([reviews["formula_name"]], tmp_path / "a.png", options)
    assert [path.name for path in made.files] == ["a.png", "a_2.png", "a_3.png"]
    assert "imagery, Aerial 2024" in made.html.read_text("utf-8")
    sheet = Image.open(made.files[0]).convert("L")
    assert sheet.size == (1700, 2200)
    assert 100 < sheet.getpixel((95, 190)) < 200  # black ground, faded


def test_an_editable_layout_outlives_the_project_and_exports_with_real_text(reviews, project, tmp_path):
    folder = shutil.copytree(
        reviews["example"], tmp_path / "review", ignore=shutil.ignore_patterns("exhibits")
    )
    layout = add_prepared_layout(prepare_layout(folder, ExhibitOptions()))
    name, direct = layout.name(), texts(export_layout(layout, tmp_path / "first.pdf").files[0])
    assert project.write(str(tmp_path / "hearing.qgz"))
    project.clear()
    assert project.read(str(tmp_path / "hearing.qgz"))

    layout = project.layoutManager().layoutByName(name)
    assert layout.customProperty("pdfTextFormat") in (1, "1")
    maps = [item for item in layout.items() if isinstance(item, QgsLayoutItemMap)]
    assert all(item.layers() and all(layer.isValid() for layer in item.layers()) for item in maps)
    layout.itemById("1: title").setText("Adjusted title")
    pages = texts(export_layout(layout, tmp_path / "again.pdf").files[0])
    direct[0] = direct[0].replace("Siteandfindings", "Adjustedtitle")
    assert [sorted(page) for page in pages] == [sorted(page) for page in direct]
    assert (folder / "exhibits/exhibit-2.pdf").is_file()


def edited_template(path, project, edit):
    write_default_template(path)
    document, layout = QDomDocument(), QgsPrintLayout(project)
    document.setContent(path.read_bytes())
    layout.loadFromTemplate(document, QgsReadWriteContext())
    edit(layout)
    layout.saveAsTemplate(str(path), QgsReadWriteContext())
    return path


def test_an_offices_template_frames_every_sheet(reviews, project, tmp_path):
    def edit(layout):
        seal = QgsLayoutItemLabel(layout)
        seal.setText("Town seal")
        seal.setTextFormat(layout.itemById("office").textFormat())
        layout.addLayoutItem(seal)
        seal.attemptResize(QgsLayoutSize(40, 5))
        seal.attemptMove(QgsLayoutPoint(100, 4), page=1)
        next(item for item in items_on(layout, 1) if item.id() == "permit").setText("File {permit}")

    edited_template(tmp_path / "ours.qpt", project, edit)
    (tmp_path / "office.toml").write_text('exhibit_template = "ours.qpt"')
    options = ExhibitOptions(office=tmp_path / "office.toml")
    pages = texts(write_exhibit([reviews["formula_name"]], tmp_path / "a.pdf", options).files[0])
    assert len(pages) == 3
    assert all("Townseal" in page and "File[%7*8%]" in page and "Hearingdate" in page for page in pages)
    layout = add_prepared_layout(prepare_layout(reviews["formula_name"], options))
    for sheet in (1, 2, 3):
        seal, notes = (layout.itemById(f"{sheet}: {name}") for name in ("template", "notes"))
        assert (seal.page(), seal.pagePos().x(), seal.pagePos().y()) == pytest.approx((sheet - 1, 100, 4))
        assert seal.zValue() < notes.zValue() and not notes.textFormat().font().bold()


@pytest.mark.parametrize("north", [None, 90])
def test_an_unplaced_plan_has_an_arrow_only_once_north_is_set(project, tmp_path, north):
    planreview.review(made_sheets.submission(tmp_path / "plan"), tmp_path / "out", north=north)
    layout, _layers = build_layout(
        draft_exhibit(tmp_path / "out", ExhibitOptions(), tmp_path).page_set, project, None
    )
    arrows = [item for item in items_on(layout, 0) if item.id().endswith("north arrow")]
    assert [arrow.pictureRotation() for arrow in arrows] == ([north] if north else [])


def test_a_template_that_cannot_serve_is_refused(reviews, project, tmp_path):
    def drop_notes(layout):
        next(item for item in items_on(layout, 0) if item.id() == "notes").setId("")

    (tmp_path / "other.qpt").write_text("not a template")
    lacking = edited_template(tmp_path / "lacking.qpt", project, drop_notes)
    whole = edited_template(tmp_path / "whole.qpt", project, lambda layout: None)
    for options, cause in (
        (ExhibitOptions(template=lacking), "lacks the items notes"),
        (ExhibitOptions(PaperSize.SLIDE, template=whole), "too small"),
        (ExhibitOptions(template=tmp_path / "other.qpt"), "not a QGIS layout template"),
        (ExhibitOptions(template=tmp_path / "absent.qpt"), "Cannot read"),
    ):
        with pytest.raises(InputError, match=cause):
            write_exhibit([reviews["road"]], tmp_path / "a.pdf", options)
    assert not (tmp_path / "a.pdf").exists()
