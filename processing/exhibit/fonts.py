"""The exhibit's font: which one this machine has, how wide its words are, and text that stays text."""

import re
from functools import lru_cache

from qgis.core import Qgis, QgsTextFormat
from qgis.PyQt.QtGui import QColor, QFont, QFontInfo, QFontMetricsF

from ...core.outputs.exhibit.items import INK
from ...core.outputs.exhibit.paper import MM_PER_PT, LayoutSizes, line_height_mm
from ...core.outputs.exhibit.typesetting import Typesetter

# Each has a true bold and italic. The last but one comes with conda's QGIS.
_FAMILIES = ("Arial", "Helvetica", "Liberation Sans", "Noto Sans", "Ubuntu", "DejaVu Sans")
_MEASURED_PIXELS = 1000


def default_font_family() -> str:
    """The first of our fonts that is really installed. A reopened project does not follow aliases."""
    installed = (name for name in _FAMILIES if QFontInfo(QFont(name)).family() == name)
    return str(next(installed, QFontInfo(QFont()).family()))


def create_typesetter(family: str, sizes: LayoutSizes) -> Typesetter:
    """A typesetter that measures words as Qt draws them in that font."""

    @lru_cache(maxsize=50_000)
    def ems(word: str, bold: bool) -> float:
        font = QFont(family)
        font.setPixelSize(_MEASURED_PIXELS)
        font.setBold(bold)
        return float(QFontMetricsF(font).horizontalAdvance(word)) / _MEASURED_PIXELS

    return Typesetter(sizes, ems)


def text_format(
    family: str, pt: float, *, bold: bool = False, italic: bool = False, color: str = INK
) -> QgsTextFormat:
    font = QFont(family)
    font.setBold(bold)
    font.setItalic(italic)
    # Any spacing at all turns off ligatures, which would hide "fill" from a search.
    font.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, 1 / 64)
    form = QgsTextFormat()
    form.setFont(font)
    if bold:  # QGIS 3.44 forces it even when told False
        form.setForcedBold(True)
    if italic:
        form.setForcedItalic(True)
    form.setSize(pt)
    form.setColor(QColor(color))
    form.setLineHeightUnit(Qgis.RenderUnit.Points)
    form.setLineHeight(line_height_mm(pt) / MM_PER_PT)
    return form


def escape_label(text: str) -> str:
    """Escape text for a layout's label, which would evaluate [% … %] and replace $CURRENT_DATE."""
    return re.sub(r"\[(?=%)|\$(?=CURRENT_DATE)", lambda found: f"[% '{found[0]}' %]", text)
