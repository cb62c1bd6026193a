"""Land covers and soil groups in people's words, and their curve numbers."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..base.parsing import snake_case
from .hydrograph import IMPERVIOUS_CURVE_NUMBER

SOIL_GROUPS = "ABCD"
CurveNumberCaps = Mapping[tuple[str, str], float]  # the highest before development, by (row, soil group)

_TABLE = tomllib.loads((Path(__file__).with_name("tables") / "covers.toml").read_text("utf-8"))
COVER_NAMES = (*_TABLE, "water")
_NON_PERVIOUS_WORDS = {
    "impervious": "impervious pavement paved asphalt concrete gravel roof building "
    "parking drive driveway road walk sidewalk patio",
    "water": "water pond lake",
}
_NAME_BY_WORD = {word: name for name, row in _TABLE.items() for word in row["words"]} | {
    word: name for name, words in _NON_PERVIOUS_WORDS.items() for word in words.split()
}
_WORD = re.compile(rf"\b({'|'.join(sorted(_NAME_BY_WORD, key=len, reverse=True))})s?\b")
# Words that make the rest mean something else, as in "permeable pavement", "dry pond" or "former pasture".
_QUALIFIER = re.compile(
    r"\b(permeable|porous|green roof|artificial|synthetic|dry|wet meadow|wetland|former|no|non|not)\b"
)

SOIL_GROUP_FIELD = re.compile(
    r"(.*_)?(hyd_?grp(_?dcd)?|hsg|hydr?o?l?_?(grp|group)|hydrologic(_soil)?(_group)?|soil_?gr(ou)?p)"
)


@dataclass(frozen=True)
class Cover:
    """A land cover of TR-55, in good, fair or poor hydrologic condition."""

    name: str
    condition: str = "good"
    fixed_curve_number: float | None = None  # the same on every soil

    def label_and_curve_number(self, soil_group: str) -> tuple[str, float]:
        """Its label and TR-55 curve number on a soil group. A condition with no row is rated as good."""
        row, column = _TABLE[self.name], SOIL_GROUPS.index(soil_group)
        if self.condition != "good" and self.condition in row:
            return f"{self.name}, {self.condition}", float(row[self.condition][column])
        return self.name, float(row["good"][column])

    def cap(self, soil_group: str, caps: CurveNumberCaps) -> float:
        """The highest curve number that it may have before development."""
        return caps[_TABLE[self.name]["table_1"], soil_group]


IMPERVIOUS = Cover("impervious", fixed_curve_number=IMPERVIOUS_CURVE_NUMBER)
WATER = Cover("water", fixed_curve_number=IMPERVIOUS_CURVE_NUMBER)


def parse_cover(text: str) -> Cover | None:
    """The cover that a text names, or None unless it names exactly one."""
    normalized = snake_case(text).replace("_", " ")
    names = {_NAME_BY_WORD[word] for word in _WORD.findall(normalized)}
    if re.search(r"\bgrass(es|ed|y)?\b", normalized):
        names = {"woods and grass"} if names == {"woods"} else names or {"lawn"}
        if names & _NON_PERVIOUS_WORDS.keys():
            return None
    if len(names) != 1 or _QUALIFIER.search(normalized):
        return None
    (name,) = names
    if name in _NON_PERVIOUS_WORDS:
        return IMPERVIOUS if name == IMPERVIOUS.name else WATER
    condition = re.search(r"\b(poor|fair)\b", normalized)
    return Cover(name, condition[1] if condition else "good")


def parse_soil_group(text: str) -> str | None:
    """The hydrologic soil group that a text names, or None. B/D gives B, the drained condition."""
    group = re.fullmatch(r"(?:(?:GROUP|HSG|TYPE)\s*)?([ABCD])(?:\s*[/-]?\s*D)?", text.strip().upper())
    return group[1] if group else None
