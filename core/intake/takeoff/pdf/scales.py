"""What a sheet says of its own scale. A scale belongs to a view, of which a sheet may have several."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import median
from weakref import WeakKeyDictionary

import shapely
from shapely.affinity import affine_transform
from shapely.geometry.base import BaseGeometry

from ....base.errors import InputError
from ....base.formatting import format_number
from ....gis.shapes import EMPTY
from ....gis.units import FEET_PER_UNIT, parse_unit
from ....model.sheets import POINTS_PER_INCH, format_scale
from ....model.takeoff import XY, Scale
from .document import PdfPage, refusing_damage
from .objects import pdf_list, pdf_rectangle, pdf_value
from .page_content import PageContent

SHORTEST_BAR_PT = 18
_PLAN_FEET_PER_INCH = (4, 1000)
_INSET_REACH_PT = 5 * POINTS_PER_INCH  # from its title
_TITLE = r"(?i)^(?!.*\b(?:see|refer)\b).{0,20}\b"
_INSET = re.compile(
    rf"{_TITLE}(?:(?:location|area) +(?:map|sketch)"
    r"|(?:vicinity|locator|key|(?:site|project) +location) +(?:map|plan|sketch))\b"
)
_ENLARGED = re.compile(rf"{_TITLE}(?:enlarge(?:d|ment)|blow-? ?up)\b")
_BUILDING_VIEW = re.compile(r"(?i)\b(?:floor|roof|foundation|framing|basement|level) +plan\b")
_INCHES = r"(\d{1,2}[ -]\d/\d|\d{1,2}/[1-9]\d?|\d{1,2})\s*(?:\"|''|\u201d|\u2033|in(?:ch)?\b\.?)"
_FEET = r"(\d{1,2},\d{3}|\d{1,4}(?:\.\d+)?)\s*(?:['\u2019\u2032]|f(?:ee|oo)?t\b)"
_NO_INCHES = r"(?:\s*-?\s*0\s*[\"\u201d\u2033])?"
_RATIO = r"scale\W{0,3}1\s*:\s*([1-9]\d{1,4})\b"
_EQUATION = re.compile(rf"(?i)(?<![\d./]){_INCHES}\s*(?:=|equals)\s*{_FEET}{_NO_INCHES}|{_RATIO}")
_BY = r"\W{0,3}[x\u00d7]\W{0,2}"
_FULL_SIZE = re.compile(rf"(?i)\b(?:(22|24|30){_BY}(34|36|42)|(34|36|42){_BY}(22|24|30))\b")
_OF_PAPER = re.compile(r"(?i)sheet|print|plot|paper|scale|full")
_LARGEST_REDUCED_IN = 21.5
_SMALLEST_USUAL_LETTER_PT = 4.0  # drafters letter at 0.08 in or more


@dataclass(frozen=True)
class PageView:
    """A part of a page with a scale of its own: a viewport that the PDF stores, or what a label stands by."""

    words: str
    sizes: tuple[float, ...]  # in feet to a point: any one of them, or none if it gives no scale
    shape: BaseGeometry  # the viewport or the label, in the page's points
    is_viewport: bool = False
    is_inset: bool = False  # a vicinity map or a detail
    is_of_a_building: bool = False

    def differs_from(self, *others: "PageView | None") -> bool:
        """Whether it has none of those views' scales, if they have any."""
        sizes = [size for other in others if other for size in other.sizes]
        return bool(sizes) and not any(abs(own / size - 1) < 0.01 for own in self.sizes for size in sizes)


_VIEWS: WeakKeyDictionary[PageContent, list[PageView]] = WeakKeyDictionary()


def page_views(page: PageContent) -> list[PageView]:
    """The viewports, as the PDF orders them, and each label that gives a scale or titles a vicinity map."""
    if page in _VIEWS:
        return _VIEWS[page]
    views, texts = list(_viewports(page.pdf_page)), page.lettering
    boxes = [text.box for text in texts]
    for text in [text for text in texts if _EQUATION.search(text.words) or _INSET.match(text.words)][:100]:
        is_near = shapely.dwithin(boxes, text.box, 3 * text.height)
        title = [other.words for other, near in zip(texts, is_near, strict=True) if near]
        scales = dict(scale for words in title for scale in _printed_scales(words))
        is_inset = any(map(_INSET.match, title)) or not any(map(_suits_a_plan, scales))
        words, sizes = " or ".join(scales.values()) or text.words[:40], tuple(scales)
        is_of_a_building = any(map(_BUILDING_VIEW.search, title))
        views.append(PageView(words, sizes, text.box, False, is_inset, is_of_a_building))
    return _VIEWS.setdefault(page, views)


def _printed_scales(words: str) -> Iterator[tuple[float, str]]:
    for match in _EQUATION.finditer(words):
        parts = re.split("[ -]", match[1] or "1")
        inches = 0 if any(part.endswith("/0") for part in parts) else sum(map(Fraction, parts))
        feet = int(match[3]) / 12 if match[3] else float(match[2].replace(",", ""))
        if inches and feet:
            yield float(feet / inches) / POINTS_PER_INCH, " ".join(match[0].split())


def _suits_a_plan(size: float) -> bool:
    return _PLAN_FEET_PER_INCH[0] <= round(size * POINTS_PER_INCH, 2) <= _PLAN_FEET_PER_INCH[1]


def _viewports(page: PdfPage) -> Iterator[PageView]:
    """The page's /VP, less the paper's own. AutoCAD names no unit, so there it may be feet or inches."""
    a, b, c, d, e, f = page.matrix
    for viewport in pdf_list(page.pypdf_page(), "/VP")[:100]:
        with suppress(InputError), refusing_damage(page.label):  # the scale can be had without it
            across = pdf_list(pdf_value(viewport, "/Measure"), "/X")[0]
            unit, factor = parse_unit(str(pdf_value(across, "/U", ""))), float(pdf_value(across, "/C"))
            sizes = [factor * FEET_PER_UNIT[own] / page.unit_pt for own in ([unit] if unit else ["ft", "in"])]
            sizes = [own for own in sizes if (own > 0.1 / POINTS_PER_INCH if unit else _suits_a_plan(own))]
            if sizes and not math.isclose(factor * POINTS_PER_INCH, 25.4, rel_tol=0.005):  # paper, in mm
                box = shapely.box(*pdf_rectangle(pdf_value(viewport, "/BBox")))
                words = format_scale(sizes[0] * POINTS_PER_INCH)
                yield PageView(words, tuple(sizes), affine_transform(box, (a, c, b, d, e, f)), True)


def view_of(shape: BaseGeometry, views: Sequence[PageView]) -> PageView | None:
    """The view that a shape is in: the last viewport round it, or else that of the nearest label.

    With no shape, it is the largest viewport, or the label of a page whose plans all have one scale.
    """
    viewports, labels = ([view for view in views if view.is_viewport is kind] for kind in (True, False))
    if shape.is_empty:
        plans = [view for view in labels if not view.is_inset]
        only = plans[0] if plans and not any(plans[0].differs_from(view) for view in plans) else None
        return max(viewports, key=lambda view: view.shape.area, default=only)
    around = [view for view in viewports if view.shape.contains(shape.centroid)]
    box = shape.envelope
    near = [own for own in labels if not own.is_inset or own.shape.hausdorff_distance(box) < _INSET_REACH_PT]
    return around[-1] if around else min(near, key=lambda view: view.shape.distance(shape), default=None)


def enlarged_view_of(shape: BaseGeometry, site: BaseGeometry, page: PageContent) -> PageView | None:
    """The enlarged plan whose title is nearer to a shape than the site is, with any scale given beside it."""
    for title in (text for text in page.lettering if _ENLARGED.match(text.words)):
        if title.box.distance(shape) < min(site.distance(shape), _INSET_REACH_PT):
            labels = (view for view in page_views(page) if not view.is_viewport)
            beside = (view for view in labels if view.shape.dwithin(title.box, 3 * title.height))
            return next(beside, PageView(title.words[:40], (), title.box))
    return None


def printed_scale(page: PageContent, site: BaseGeometry = EMPTY) -> Scale | None:
    """The scale that a page gives for the site's view, or with no site for its plan, if it gives just one."""
    views = page_views(page)
    home, label = view_of(site, views), view_of(site, [view for view in views if not view.is_viewport])
    sizes = set(home.sizes if home and not home.is_inset else ())
    if len(sizes) > 1 and label:
        sizes = {size for size in sizes if not replace(label, sizes=(size,)).differs_from(label)}
    return Scale(round(sizes.pop() * POINTS_PER_INCH, 3)) if len(sizes) == 1 else None


def scale_endpoints(scale: Scale, page: PageContent) -> Sequence[XY]:
    """The two clicks of a measured scale, snapped to corners if it asks for that."""
    return [page.snap(at) if scale.snaps else at for at in scale.at]


def feet_per_inch(scale: Scale, page: PageContent, site_sq_pt: float) -> float | None:
    """The scale in feet to an inch of the page. None while it rests on a lot that is not picked yet."""
    if scale.at and scale.feet:
        if (length_pt := math.dist(*scale_endpoints(scale, page))) < SHORTEST_BAR_PT:
            raise InputError(
                f"The two clicks that scale {page.pdf_page.label} are {length_pt:.1f} pt apart. Click the "
                f"ends of the scale bar, or of a known length, at least {SHORTEST_BAR_PT} pt apart."
            )
        return scale.feet / length_pt * POINTS_PER_INCH
    if scale.lot_sqft:
        return math.sqrt(scale.lot_sqft / site_sq_pt) * POINTS_PER_INCH if site_sq_pt else None
    return scale.feet_per_inch


def describe_scale_source(scale: Scale) -> str:
    """Where the scale came from, in words that follow "scaled"."""
    if scale.feet:
        return f"by a length of {format_number(scale.feet)} ft on the sheet"
    return f"to a lot of {scale.lot_sqft:,.0f} sq ft" if scale.lot_sqft else "as stated"


def sign_of_reduction(page: PageContent) -> str:
    """What makes the page seem to be a half-size print, or nothing."""
    if max(page.pdf_page.size) / POINTS_PER_INCH > _LARGEST_REDUCED_IN:
        return ""
    if all(len(view.sizes) < 2 for view in page_views(page)):  # one with a scale for each size names both
        for text in page.texts:
            if (size := _FULL_SIZE.search(text.words)) and _OF_PAPER.search(text.words):
                return f"its note on a sheet of {' x '.join(filter(None, size.groups()))} in"
    heights = [text.height for text in page.texts if len(text.words) > 3]
    is_small = len(heights) >= 10 and median(heights) < _SMALLEST_USUAL_LETTER_PT
    return "the size of its lettering" if is_small else ""
