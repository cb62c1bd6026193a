"""KML. It is parsed here because GDAL's two drivers differ, fiona has neither, and one follows links."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from xml.parsers import expat

import shapely

from ...base.errors import InputError
from ...base.text import read_text
from ...base.wording import counted
from ...model.notes import Note
from .. import limits
from ..names import names_a_role
from ..source import Records, SourceLayer, filled_in, shape_array

_DEEPEST = 100
_PACKED_DOCUMENT = re.compile(r"(?i)\w[^:.]*\.kml")
_TABLE_ROW = re.compile(r"(?i)<t[dh][^<>]*>([^<]*)</t[dh]>\s*<td[^<>]*>([^<]*)</td>")


@dataclass(slots=True)
class _Element:
    tag: str
    name: str = ""  # its `name` attribute
    pieces: list[str] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def text_of(self, tag: str) -> str:
        return next((child.text for child in self.children if child.tag == tag), "")

    def all(self, *tags: str) -> Iterator["_Element"]:
        for child in self.children:
            if child.tag in tags:
                yield child
            else:
                yield from child.all(*tags)


def kml_layers(name: str, path: Path) -> tuple[list[SourceLayer], list[Note]]:
    limits.check_limit(path.stat().st_size, limits.MOST_TEXT_LAYER_BYTES, "bytes", name)
    root = _parsed(name, read_text(path, limits.MOST_TEXT_LAYER_BYTES, name))
    file = PurePosixPath(name)
    stem = file.parent.stem if file.parent.suffix.lower() == ".kmz" and file.stem == "doc" else file.stem
    groups: dict[tuple[int, str], list[_Element]] = defaultdict(list)
    _gather(root, [stem], groups)
    layers = [
        SourceLayer(title, name, len(marks), partial(_read, name, marks))
        for (_, title), marks in groups.items()
    ]
    targets = [href.text for link in root.all("NetworkLink") for href in link.all("href")]
    # The other documents in a KMZ are read anyway.
    links = sum(not (".kmz/" in name.lower() and _PACKED_DOCUMENT.fullmatch(target)) for target in targets)
    text = f"{name} has {counted(links, 'link')} to other files or addresses. Links are not followed."
    return layers, [Note(text, prominent=True)] if links else []


def _parsed(name: str, text: str) -> _Element:
    open_elements = [_Element("")]

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = _Element(tag.rpartition(":")[2], attributes.get("name", ""))
        open_elements[-1].children.append(element)
        open_elements.append(element)
        limits.check_limit(len(open_elements), _DEEPEST, "levels of nesting", name)

    def refuse_entity(*_: Any) -> None:
        raise InputError(f"{name} declares XML entities, which KML does not use. Export it again.")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = lambda piece: open_elements[-1].pieces.append(piece)
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise InputError(f"{name} is incomplete or damaged ({error}). Export it again.") from error
    if open_elements[0].children[0].tag not in ("kml", "Document", "Folder"):
        raise InputError(f"{name} is not KML, whatever its name says. Export it again.")
    return open_elements[0]


def _gather(parent: _Element, folders: list[str], groups: dict[tuple[int, str], list[_Element]]) -> None:
    """A layer is a folder, or a placemark whose own name says what it is where its folders' do not."""
    for child in parent.all("Document", "Folder", "Placemark"):
        title = re.sub(r"(?i)\.km[lz]$", "", child.text_of("name"))
        if child.tag == "Placemark":
            groups[id(parent), _layer_title(folders, title, parent.tag == "Folder")].append(child)
            continue
        if child.tag == "Folder" and not any(
            child.all("Folder", "Placemark", "NetworkLink", "GroundOverlay")
        ):
            groups[id(child), title] = []
        _gather(child, [*folders, title] if title else folders, groups)


def _layer_title(folders: list[str], placemark: str, is_in_folder: bool) -> str:
    own = [placemark, f"{folders[-1]}/{placemark}"]
    inherited = [folders[-1], "/".join(folders[1:][-2:]), *reversed(folders[:-1])]
    if is_in_folder and names_a_role(folders[-1], exactly=True):
        return folders[-1]
    exact = [title for title in (*inherited[:2], *own) if names_a_role(title, exactly=True)]
    loose = [title for title in (*own, *inherited) if names_a_role(title)]
    return next(iter(exact + loose), folders[-1])


def _read(name: str, placemarks: list[_Element]) -> Records:
    limits.check_limit(len(placemarks), limits.MOST_FEATURES, "features", name)
    try:
        shapes = [_shape(placemark) for placemark in placemarks]
    except (ValueError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{name} is damaged: some of its shapes cannot be read. Export it again.") from error
    return Records(shape_array(shapes), [_fields(placemark) for placemark in placemarks], "EPSG:4326")


def _shape(placemark: _Element) -> Any:
    parts = []
    for element in placemark.all("Polygon", "LineString", "LinearRing", "Point"):
        if element.tag == "Polygon":
            (shell,) = (ring for side in element.all("outerBoundaryIs") for ring in _runs(side))
            parts.append(
                shapely.Polygon(
                    shell, [ring for side in element.all("innerBoundaryIs") for ring in _runs(side)]
                )
            )
        else:
            build = shapely.MultiPoint if element.tag == "Point" else shapely.LineString
            parts += map(build, _runs(element))
    return shapely.GeometryCollection(parts) if len(parts) > 1 else next(iter(parts), None)


def _runs(element: _Element) -> Iterator[list[tuple[float, float]]]:
    for run in element.all("coordinates"):
        points = (point.split(",") for point in re.sub(r" ?, ?", ",", " ".join(run.text.split())).split())
        yield [(float(x), float(y)) for x, y, *_ in points]


def _fields(placemark: _Element) -> dict[str, str]:
    """ArcGIS puts a feature's fields in a table in its description."""
    rows = _TABLE_ROW.findall(placemark.text_of("description"))
    pairs = [("name", placemark.text_of("name")), *((key, html.unescape(value)) for key, value in rows)]
    pairs += [(data.name, data.text_of("value") or data.text) for data in placemark.all("Data", "SimpleData")]
    return filled_in(pairs)
