"""Which pages are sent back, and what goes on each."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import shapely
from pypdf import PdfWriter
from shapely import LineString, Point, Polygon
from shapely.affinity import affine_transform
from shapely.geometry.base import BaseGeometry
from shapely.ops import nearest_points

from ...base.errors import InputError
from ...base.formatting import format_feet, format_sentence, format_sqft
from ...base.progress import SILENT, Progress
from ...gis.shapes import single_parts, sqft
from ...intake.takeoff.pdf.document import PdfPage, open_document
from ...model.comments import Comment, ReviewerComment
from ...model.plan import Role
from ...model.review import Review
from ...model.sheets import POINTS_PER_INCH, Box
from ..letter.letter import Letter
from ..maps.figure import WIDTH, letter_map
from ..maps.scene import MapScene
from ..maps.styles import STYLES, Style, takeoff_style
from ..takeoff import sheet_overlays
from .annotations import COMMENT_COLOR, AnnotatedPage, Remark, TextLine, line_color, wrap_lines
from .free_space import FreeSpace

_MAX_INK = 0.05  # a box of text covers no more linework than that share of it
_OVER_THE_SITE = 0.1
_MAP_PAGE_PT, _MAP_WIDTH_PT, _MAP_MARGIN_PT = (1224, 792), 780, 30  # 17 by 11 in
_IMPERVIOUS_PARTS = {
    "before_2001": "Impervious kept, from before 2001",
    "since_2001": "Impervious kept, built since 2001",
    "undated": "Impervious kept, undated",
    "removed": "Impervious removed",
    "approved_permeable": "Approved permeable surface",
    "replaced": "Impervious replaced",
    "new": "New impervious",
}
_LINES = {
    Role.DRIVES: ("longest_drive_ft", "the longest is {}"),
    Role.CHANNELS: ("channel_disturbed_ft", "{} is disturbed"),
}
_FindPdf = Callable[[str], Path]  # one of the submission's, by its name
_Transform = Callable[[BaseGeometry], BaseGeometry]


@dataclass
class _Page:
    pdf_page: PdfPage
    from_plan: _Transform | None = None  # where it shows the measured plan
    roles: Sequence[str] = tuple(Role)
    legend: Box | None = None  # of our own map
    comments: list[tuple[Comment, BaseGeometry | None]] = field(default_factory=list)


@dataclass(frozen=True)
class _MeasuredShape:
    role: Role
    style: Style
    label: str
    amount: str
    shape: BaseGeometry


def markup_pdf(letter: Letter, find_pdf: _FindPdf, author: str, progress: Progress = SILENT) -> bytes:
    """The measured sheets and then any other that has one of the letter's comments, marked up."""
    review = letter.review
    pages = _measured_pages(review, find_pdf) or _main_page(letter, find_pdf)
    first, own = next(iter(pages.values())), {comment.key: comment for comment in review.comments}
    for comment in letter.comments:
        written = own.get(comment.key)
        if written and written.sheet and (sheet := review.packet.find_sheet(written.sheet)):
            if (sheet.file, sheet.page) not in pages:
                pages[sheet.file, sheet.page] = _Page(_read_page(find_pdf, sheet.file, sheet.page))
            pages[sheet.file, sheet.page].comments.append((comment, written.shape))
        else:
            place = first.from_plan(comment.shape) if first.from_plan and comment.shape else None
            first.comments.append((comment, place))
    writer, measured = PdfWriter(), list(_measured_shapes(review)) if first.from_plan else []
    for done, page in enumerate(pages.values()):
        progress.step(done / len(pages), f"Marking up {page.pdf_page.label}")
        annotated, space = AnnotatedPage(writer, page.pdf_page), FreeSpace(page.pdf_page)
        shapes = [shape for shape in measured if page.from_plan and shape.role in (*page.roles, Role.SITE)]
        if page.legend:  # which a tint would belie
            space.avoid(page.legend)
            shapes = [replace(shape, style=replace(shape.style, fill="")) for shape in shapes]
        if page.from_plan:
            _add_shapes(annotated, shapes, page.from_plan, author)
            space.avoid(page.from_plan(shapes[0].shape).bounds, _OVER_THE_SITE)
        for comment, place in page.comments:
            if place and comment.key in own:
                space.avoid(place.buffer(annotated.em_pt).bounds, 1)
        for comment, place in page.comments:
            _add_comment(annotated, space, comment, place, own.get(comment.key), author)
        if shapes and (box := space.take(annotated.box_size(key := _key_lines(shapes)), Point(0, 0), 0.5)):
            annotated.add_box(box, key, Remark("Key", "\n".join(line.text for line in key), author))
    writer.add_metadata({"/Title": f"{review.title}: review comments"})
    writer.write(content := io.BytesIO())
    return content.getvalue()


def _read_page(find_pdf: _FindPdf, file: str, number: int) -> PdfPage:
    with open_document(file, find_pdf(file)) as document:
        return document.extract_page(number)


def _measured_pages(review: Review, find_pdf: _FindPdf) -> dict[tuple[str, int], _Page]:
    """The sheets that the areas were taken off. Older reviews did not keep where the shapes lie on them."""
    overlays = [overlay for overlay in sheet_overlays(review) if overlay.picture.on_page]
    return {
        (use.file, use.page): _Page(
            _read_page(find_pdf, use.file, use.page), overlay.to_page, use.roles if later else tuple(Role)
        )
        for later, (overlay, use) in enumerate((overlay, overlay.use) for overlay in overlays)
    }


def _main_page(letter: Letter, find_pdf: _FindPdf) -> dict[tuple[str, int], _Page]:
    """Our own map of a plan that was not measured on a sheet; or, with nothing to map, the first sheet."""
    from PIL import Image

    review = letter.review
    sheet = next(iter(review.packet.plan_sheets), None)
    if review.settings.as_declared and sheet:
        return {(sheet.file, sheet.page): _Page(_read_page(find_pdf, sheet.file, sheet.page))}
    if not review.layers.get("site"):
        raise InputError("The review has no plan sheet and no site, so there is nothing to mark up.")
    figure = letter_map(review, ())
    picture, content = letter.site_map, io.BytesIO()
    per_pt, scale = picture.width / _MAP_WIDTH_PT, _MAP_WIDTH_PT / WIDTH
    paper = Image.new("RGB", [round(side * per_pt) for side in _MAP_PAGE_PT], "white")
    paper.paste(picture, (round(_MAP_MARGIN_PT * per_pt),) * 2)
    paper.save(content, "PDF", resolution=per_pt * POINTS_PER_INCH, quality=92, subsampling=0)
    page = PdfPage("the map", content.getvalue(), (0, 0, *_MAP_PAGE_PT), 0, 1)
    onto_paper = (scale, 0, 0, scale, _MAP_MARGIN_PT, _MAP_MARGIN_PT)
    top, bottom = (_MAP_MARGIN_PT + pt for pt in (figure.height * scale, picture.height / per_pt))
    legend = 0, top, _MAP_WIDTH_PT, bottom
    return {
        ("", 0): _Page(page, lambda part: affine_transform(figure.place(part), onto_paper), legend=legend)
    }


def _measured_shapes(review: Review) -> Iterator[_MeasuredShape]:
    """The review's shapes from the bottom up, each with the figure that the review gives it."""

    def areas(layer: str, role: Role, style: Style, name: str, **having: str) -> Iterator[_MeasuredShape]:
        for feature in MapScene(review).features(layer, **having):
            yield _MeasuredShape(role, style, name, format_sqft(feature.fields["area_sqft"]), feature.shape)

    yield from areas("site", Role.SITE, takeoff_style(Role.SITE), "Site")
    if len(review.layers["lots"]) > 1:
        yield from areas("lots", Role.SITE, takeoff_style(Role.SITE), "Lot")
    yield from areas("disturbed", Role.DISTURBED, takeoff_style(Role.DISTURBED), "Disturbed area")
    for part, name in _IMPERVIOUS_PARTS.items():
        role = Role.IMPERVIOUS_PROPOSED if part in ("new", "replaced") else Role.IMPERVIOUS_EXISTING
        yield from areas("impervious", role, takeoff_style(role), name, part=part)
    yield from areas("strip", Role.DISTURBED, STYLES["strip"], STYLES["strip"].label)
    for role, (measure, words) in _LINES.items():
        style, amount = takeoff_style(role), words.format(format_feet(review.measures[measure]))
        for feature in review.layers.get(role, ()):
            yield _MeasuredShape(role, style, style.label, amount, feature.shape)


def _add_shapes(
    page: AnnotatedPage, shapes: Sequence[_MeasuredShape], to_page: _Transform, author: str
) -> None:
    for measured in shapes:
        parts = single_parts(measured.shape, 2) or single_parts(measured.shape, 1)
        for part in (part for part in parts if not to_page(part).is_empty):
            share = f"{format_sqft(sqft(part))} of " if len(parts) > 1 and part.area else ""
            remark = Remark(measured.label, f"{measured.label}: {share}{measured.amount}", author)
            for drawn in shapely.get_parts(to_page(part)):  # our own map's edge may cut it
                page.add_shape(drawn, measured.style, remark)


def _key_lines(shapes: Sequence[_MeasuredShape]) -> list[TextLine]:
    """Each kind of shape and its size, in its own color."""
    lines = wrap_lines("What we measured", is_bold=True)
    for label, grouped in groupby(shapes, lambda measured: measured.label):
        first, *others = grouped
        amount = "" if first.amount[0].isdigit() and others else f": {first.amount}"
        lines += wrap_lines(label + amount, line_color(first.style), is_bold=True)
    return lines


def _add_comment(
    page: AnnotatedPage,
    space: FreeSpace,
    comment: Comment,
    place: BaseGeometry | None,
    own: ReviewerComment | None,
    author: str,
) -> None:
    """Add a comment as a box of text or, where the sheet has no room for that, as its number."""
    author, sheet = own.name if own else author, shapely.box(0, 0, *page.source.size)
    place = place and max(shapely.get_parts(place & sheet), key=lambda part: (part.area, part.length))
    heading = f"{comment.number}. {comment.title}{comment.cited}"
    asked = [format_sentence(comment.remedy), *(f"\u2022 {item}" for item in comment.items)]
    where = f"Where: {format_sentence(comment.location)}" if comment.location and not place else ""
    body = "\n".join(filter(None, (*asked, comment.text and f"Why: {comment.text}", where)))
    remark = Remark(f"Comment {comment.number}", f"{heading}\n{body}", author)
    lines = [*wrap_lines(heading, COMMENT_COLOR, True), *wrap_lines(body), *wrap_lines(author, "#55606e")]
    tip = place.representative_point() if place else None
    if tip and not own:
        space.avoid(tip.buffer(page.em_pt).bounds, 1)
    near = tip or Point(page.source.size[0], 0)
    text_box = space.take(page.box_size(lines), near, _MAX_INK)
    box = text_box or space.take((2 * page.em_pt,) * 2, near) or (0, 0, 2 * page.em_pt, 2 * page.em_pt)
    if own and place:
        tip = nearest_points(place, shapely.box(*box))[0]
    number = comment.number or 0
    added = page.add_box(box, lines, remark, tip) if text_box else page.add_note(box, number, remark, tip)
    if own and place and isinstance(place, Polygon):
        page.add_cloud(place, remark, added)
    elif own and place and isinstance(place, LineString):
        page.add_line(place, remark, added)
