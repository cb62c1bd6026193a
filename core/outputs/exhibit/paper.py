"""The papers, the sizes of type on each, and breaking text into lines by the widths of its font."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

MM_PER_INCH = 25.4
MM_PER_PT = MM_PER_INCH / 72
_LEADING = 1.2
# A figure stays on one line with its unit.
_WORD = re.compile(r"\S*\d (?:sq ft|cu yd|ft|in)\b\S*|\S+")
_SAFETY = 1.015  # for kerning across spaces, and a printer's rounding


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


def shorten(text: str, max_letters: int) -> str:
    """The text on one line, cut with an ellipsis if it is longer than that."""
    text = " ".join(text.split())
    return text if len(text) <= max_letters else f"{text[: max_letters - 1].rstrip()}…"


@dataclass(frozen=True)
class Typesetter:
    """Measures and wraps text. Widths and heights are in millimeters."""

    sizes: LayoutSizes
    ems: Callable[[str, bool], float]  # the width of a word, plain or bold, at a size of one

    def width(self, text: str, pt: float, bold: bool = False) -> float:
        def ems(line: str) -> float:
            return sum(self.ems(word, bold) for word in re.split("( )", line))

        return max(map(ems, text.split("\n"))) * pt * MM_PER_PT * _SAFETY

    def widest_word(self, text: str, pt: float, bold: bool = False) -> float:
        return max((self.width(word, pt, bold) for word in _WORD.findall(text)), default=0)

    def wrap(self, text: str, width: float, pt: float, bold: bool = False) -> tuple[str, ...]:
        lines = []
        for paragraph in filter(str.strip, text.splitlines()):
            line = ""
            for word in self._words(paragraph, width, pt, bold):
                if line and self.width(f"{line} {word}", pt, bold) > width + 1e-6:
                    lines.append(line)
                    line = ""
                line = f"{line} {word}".lstrip()
            lines.append(line)
        return tuple(lines)

    def fit(
        self, text: str, width: float, height: float, pt: float, bold: bool = False
    ) -> tuple[tuple[str, ...], float]:
        """The lines and the size at which text fits a box. At the least size, an ellipsis ends it."""
        while True:
            lines, most = self.wrap(text, width, pt, bold), max(1, int(height / line_height_mm(pt) + 0.01))
            if len(lines) <= most:
                return lines, pt
            if pt <= self.sizes.min_pt:
                break
            pt = max(pt - 0.5, self.sizes.min_pt)
        last = " ".join(lines[most - 1 : most + 1])
        while last and self.width(f"{last}…", pt, bold) > width:
            last = last[:-1]
        return (*lines[: most - 1], f"{last.rstrip(' ,;')}…"), pt

    def _words(self, text: str, width: float, pt: float, bold: bool) -> Iterator[str]:
        for word in _WORD.findall("".join(letter if letter.isprintable() else " " for letter in text)):
            if self.width(word, pt, bold) <= width + 1e-6:
                yield word
                continue
            part = ""
            for letter in word:
                if part and self.width(part + letter, pt, bold) > width:
                    yield part
                    part = ""
                part += letter
            yield part
