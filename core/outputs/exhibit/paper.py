"""The papers, and the sizes of type on each."""

from dataclasses import dataclass
from enum import StrEnum

MM_PER_INCH = 25.4
MM_PER_PT = MM_PER_INCH / 72
_LEADING = 1.2


def line_height_mm(pt: float) -> float:
    return pt * _LEADING * MM_PER_PT


@dataclass(frozen=True)
class LayoutSizes:
    """The sizes of type and of the parts of a page, on one paper."""

    title_pt: float
    body_pt: float
    table_pt: float
    min_pt: float
    column_mm: float  # of the words beside a map
    inset_mm: float  # the height of an enlargement
    weight: float  # multiplies line widths and gaps
    page_penalty: float  # twice the pages are worth it only for a map 2 ** page_penalty times as large


class PaperSize(StrEnum):
    LETTER = "letter"
    TABLOID = "11x17"
    SLIDE = "slide"

    @property
    def label(self) -> str:
        return {"letter": "Letter", "11x17": "11 x 17 in", "slide": "16:9 slide"}[self]

    @property
    def landscape_mm(self) -> tuple[float, float]:
        width, height = {"letter": (11, 8.5), "11x17": (17, 11), "slide": (40 / 3, 7.5)}[self]
        return width * MM_PER_INCH, height * MM_PER_INCH

    @property
    def sizes(self) -> LayoutSizes:
        return {
            PaperSize.LETTER: LayoutSizes(16, 9, 8, 7, 104, 34, 1, 1.2),
            PaperSize.TABLOID: LayoutSizes(21, 11, 10, 8.5, 138, 50, 1.2, 1.2),
            PaperSize.SLIDE: LayoutSizes(26, 18, 18, 18, 156, 50, 1.6, 0.7),
        }[self]
