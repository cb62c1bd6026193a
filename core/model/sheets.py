"""What a review keeps of the PDF sheets that its areas were taken off."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from shapely import box
from shapely.affinity import affine_transform
from shapely.geometry.base import BaseGeometry

if TYPE_CHECKING:
    from .review import MapFeature

Box = tuple[float, float, float, float]
POINTS_PER_INCH = 72
SHEETS_LAYER = "sheets"


@dataclass(frozen=True)
class SheetPicture:
    """The part of a sheet around the site. It is kept as a feature of a map layer."""

    title: str  # its SheetUse's
    png: str  # in base 64
    columns: int
    rows: int
    matrix: tuple[float, ...]  # a b c d e f: the pixel x, y lies at ax + cy + e, bx + dy + f on the plan
    on_page: tuple[float, ...] = ()  # its left and top on the page, and a pixel's size, in points

    @property
    def outline(self) -> BaseGeometry:
        """The ground that the picture covers."""
        a, b, c, d, e, f = self.matrix
        return affine_transform(box(0, 0, self.columns, self.rows), (a, c, b, d, e, f))

    @property
    def fields(self) -> dict[str, Any]:
        return vars(self) | {key: " ".join(map(repr, getattr(self, key))) for key in ("matrix", "on_page")}

    @classmethod
    def from_feature(cls, feature: "MapFeature") -> "SheetPicture":
        """Read a picture back from the fields of its map feature."""
        fields = feature.fields
        numbers = (tuple(map(float, (fields.get(key) or "").split())) for key in ("matrix", "on_page"))
        return cls(fields["title"], fields["png"], int(fields["columns"]), int(fields["rows"]), *numbers)


@dataclass(frozen=True)
class SheetUse:
    """A PDF page that shapes were taken off, and its scale."""

    file: str
    page: int
    feet_per_inch: float
    scale_from: str  # follows "scaled"
    roles: tuple[str, ...]
    is_scan: bool = False
    renderer: str = ""  # that drew the page for a flood, if any was made

    @property
    def title(self) -> str:
        return f"{self.file}, page {self.page}"

    @property
    def scale(self) -> str:
        return format_scale(self.feet_per_inch)


@dataclass(frozen=True)
class SheetTakeoff:
    """The sheets that a plan was taken off, and how far its figures may be out."""

    sheets: tuple[SheetUse, ...]
    error_shares: Mapping[str, float] = field(default_factory=dict)  # of each role's area or length
    edge_error_ft: float = 0.0  # how far off a line may be
    scale_check: str = ""  # a sentence on what bears the scale out, or does not
    scale_in_doubt: bool = False


def format_scale(feet_per_inch: float) -> str:
    return f"1 in = {f'{feet_per_inch:,.2f}'.rstrip('0').rstrip('.')} ft"
