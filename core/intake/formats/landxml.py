"""LandXML's surfaces. Its points are written northing first."""

import re
from array import array
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element  # nosec B405: only the type

import numpy as np

from ...base.errors import InputError
from ...base.progress import SILENT, Progress
from ...base.text import read_text
from ...base.wording import format_count
from ...gis.grid import FEET_PER_METER, SQFT_PER_ACRE
from ...gis.triangles import signed_areas
from ...model.notes import Note
from ..source import Mesh
from .xml_tree import parse_xml

MOST_BYTES = 250_000_000
MOST_FACES = 2_000_000
_ROOT = re.compile(rb"<(\w+:)?LandXML[\s>]")
_HEAD_BYTES = 10_000
# Programs say "foot" of the survey foot too. The two differ by two parts in a million.
_UNITS = {
    **dict.fromkeys(("foot", "feet", "ussurveyfoot", "internationalfoot"), ("ft", 1.0)),
    **dict.fromkeys(("meter", "metre"), ("m", FEET_PER_METER)),
    "inch": ("in", 1 / 12),
    "centimeter": ("cm", FEET_PER_METER / 100),
    "millimeter": ("mm", FEET_PER_METER / 1000),
}
_UNUSED = {"SourceData", "Alignment", "PipeNetwork", "Survey", "PlanFeature"}
_AREA_AGREES = 0.002
_FARTHEST = 1e10


@dataclass
class _MeshData:
    """A surface's points and faces, gathered as they are parsed."""

    numbers: dict[str, int] = field(default_factory=lambda: defaultdict(count().__next__))  # by a point's id
    ids: "array[int]" = field(default_factory=lambda: array("q"))
    points: "array[float]" = field(default_factory=lambda: array("d"))
    corners: "array[int]" = field(default_factory=lambda: array("q"))
    fault: str = ""

    def add(self, element: Element) -> None:
        words = (element.text or "").replace(",", " ").split()
        if element.tag == "P":
            try:
                north, east, height = map(float, words)
            except ValueError:
                self.fault = f"point {element.get('id', '')[:20]} is not a northing, an easting and a height"
            else:
                self.ids.append(self.numbers[element.get("id", "").strip()])
                self.points.extend((east, north, height))
        elif len(words) not in (3, 4):
            self.fault = f"a face has {format_count(len(words), 'corner')}"
        elif element.get("i") not in ("1", "true"):  # outside the surface's boundary, or in a hole
            corners = words if len(words) == 3 else [*words[:3], words[0], *words[2:]]
            self.corners.extend(map(self.numbers.__getitem__, corners))


@dataclass(frozen=True, eq=False)
class LandXmlSurface:
    """One TIN surface of a LandXML file."""

    name: str
    file: "LandXml"
    mesh: _MeshData
    stated_area: str

    @property
    def face_count(self) -> int:
        return len(self.mesh.corners) // 3

    def read(self) -> Mesh:
        """Its triangles, each once. A damaged surface is refused."""
        where, mesh = f"The surface '{self.name}' in {self.file.name}", self.mesh
        rows = np.full(len(mesh.numbers), -1)
        rows[np.array(mesh.ids, int)] = range(len(mesh.ids))
        points = np.array(mesh.points).reshape(-1, 3) * (1, 1, self.file.height_scale)
        fault = mesh.fault
        if (rows >= 0).sum() < len(mesh.ids):
            fault = "two points have one id"
        elif not (np.abs(points) < _FARTHEST).all():
            fault = "a coordinate is not a number or is far too large"
        elif not fault and (rows < 0).any():
            fault = f"a face needs point {list(mesh.numbers)[rows.argmin()][:20]}, which is missing"
        if fault:
            raise InputError(f"{where} is damaged: {fault}. Export it again.")
        if not mesh.corners:
            raise InputError(f"{where} has no triangles. Export it again with its points and faces.")
        faces = rows[np.array(mesh.corners)].reshape(-1, 3)
        distinct = np.unique(np.sort(faces, axis=1), axis=0)
        corners, notes = points[distinct], []
        if repeats := len(faces) - len(distinct):
            notes.append(Note(f"{where} repeats {format_count(repeats, 'face')}. Each was counted once."))
        sqft = np.abs(signed_areas(corners)).sum() * self.file.feet_per_unit**2
        if not self.file.area_agrees(self.stated_area, sqft, _AREA_AGREES * sqft):
            stated = self.file.format_area(self.stated_area)
            text = f"{where} has faces over {sqft:,.0f} sq ft, but states {stated}."
            notes.append(Note(f"{text} Faces may be missing, or a boundary left out.", prominent=True))
        return Mesh(corners, self.file.crs, self.file.units, self.file.feet_per_unit, tuple(notes))


class LandXml:
    """A parsed LandXML file, with its units and coordinate system."""

    def __init__(self, name: str, path: Path, progress: Progress = SILENT) -> None:
        self.name = name
        self._meshes: dict[Element, _MeshData] = defaultdict(_MeshData)
        self._faces = 0
        self.root = parse_xml(name, read_text(path, MOST_BYTES, name), progress, self._consume)
        if self.root.tag != "LandXML":
            raise InputError(f"{name} is not LandXML. In the CAD program, export the surfaces to LandXML.")
        self._units = next((units.attrib for units in self.root.iterfind("Units/*")), {})
        self.units, self.feet_per_unit = self._unit(self._units.get("linearUnit", ""))
        heights = self._units.get("elevationUnit")
        self.height_scale = self._unit(heights)[1] / self.feet_per_unit if heights else 1.0
        system = next((found.attrib for found in self.root.iter("CoordinateSystem")), {})
        code = system.get("epsgCode", "").upper().removeprefix("EPSG:").strip()
        self.crs = f"EPSG:{code}" if code.strip("0") else system.get("ogcWktCode", "").strip() or None

    def surfaces(self) -> list[LandXmlSurface]:
        return [
            LandXmlSurface(
                surface.get("name", "").strip() or "surface",
                self,
                self._meshes[surface],
                next((part.get("area2DSurf", "") for part in surface.iter("Definition")), ""),
            )
            for surface in self.root.iter("Surface")
        ]

    def format_area(self, stated: str) -> str:
        """An area that the file states, as a message shows it."""
        return f"{float(stated):,.0f}" if float(stated) > 100 else f"{float(stated):g}"

    def area_agrees(self, stated: str, sqft: float, slack_sqft: float) -> bool:
        """Whether a stated area, if there is one, matches `sqft`.

        Programs write it in the area unit, or in the length's square.
        """
        try:
            stated_area = float(stated)
        except ValueError:
            return True
        rounding = 0.5 * 10.0 ** -len(stated.partition(".")[2])
        named = {"acre": SQFT_PER_ACRE, "hectare": 10_000 * FEET_PER_METER**2}.get(
            self._units.get("areaUnit", ""), 0
        )
        sizes = (self.feet_per_unit**2, named)
        return not stated_area or any(
            abs(stated_area * size - sqft) <= slack_sqft + rounding * size for size in sizes
        )

    def _unit(self, unit_name: str) -> tuple[str, float]:
        if (unit := _UNITS.get(re.sub("[^a-z]", "", unit_name.lower()))) is None:
            fault = f"has lengths in '{unit_name[:30]}'" if unit_name else "states no unit of length"
            raise InputError(f"{self.name} {fault}. Export it again in feet or metres.")
        return unit

    def _consume(self, element: Element, around: list[Element]) -> bool:
        """Collect a point or a face as it is parsed. True for an element that the tree need not keep."""
        if element.tag in ("P", "F") and len(around) > 3 and around[-3].tag == "Surface":
            self._meshes[around[-3]].add(element)
            self._faces += element.tag == "F"
            if self._faces > MOST_FACES:
                raise InputError(
                    f"{self.name} is over the limit of {MOST_FACES:,} faces. Export only the two surfaces, "
                    "cut to the site and its surroundings."
                )
            return True
        return bool(around) and element.tag in _UNUSED


def is_landxml(path: Path) -> bool:
    """Whether an XML file's root is LandXML. Most XML in a submission is a layer's metadata."""
    with path.open("rb") as file:
        return _ROOT.search(file.read(_HEAD_BYTES).replace(b"\0", b"")) is not None
