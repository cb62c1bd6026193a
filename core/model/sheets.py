"""What a review keeps of the PDF sheets that its areas were taken off."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Box = tuple[float, float, float, float]
POINTS_PER_INCH = 72


@dataclass(frozen=True)
class SheetPicture:
    """The part of a sheet round the site."""

    png: str  # in base 64
    columns: int
    rows: int
    matrix: tuple[float, ...]  # a b c d e f: the pixel x, y lies at ax + cy + e, bx + dy + f on the plan


@dataclass(frozen=True)
class SheetUse:
    file: str
    page: int
    feet_per_inch: float
    scale_from: str  # follows "scaled"
    roles: tuple[str, ...]
    is_scan: bool = False
    renderer: str = ""  # that drew the page for a flood, if any was made
    picture: SheetPicture | None = field(default=None, compare=False)  # saved with the map layers

    @property
    def title(self) -> str:
        return f"{self.file}, page {self.page}"

    @property
    def scale(self) -> str:
        return scale_text(self.feet_per_inch)


@dataclass(frozen=True)
class TakenOff:
    sheets: tuple[SheetUse, ...]
    error_shares: Mapping[str, float] = field(default_factory=dict)  # of each role's area or length
    edge_error_ft: float = 0.0  # how far off a line may be
    scale_check: str = ""  # a sentence on what bears the scale out, or does not
    scale_in_doubt: bool = False


def scale_text(feet_per_inch: float) -> str:
    return f"1 in = {f'{feet_per_inch:,.2f}'.rstrip('0').rstrip('.')} ft"
