"""KML. It is parsed here because GDAL's two drivers differ, fiona has neither, and one follows links."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element  # nosec B405: only the type

import shapely
from shapely.geometry.base import BaseGeometry

from ...base.errors import InputError
from ...base.formatting import format_brief_list, format_count
from ...base.text import read_text
from ...model.notes import Note
from .. import limits
from ..files import unreadable_shapes_error
from ..layers.names import suggests_role
from ..layers.source import Listing, Records, SourceLayer, geometry_array, nonblank_fields
from .xml_tree import parse_xml

_PACKED_DOCUMENT = re.compile(r"(?i)\w[^:.]*\.kml")
_TABLE_ROW = re.compile(r"(?i)<t[dh][^<>]*>([^<]*)</t[dh]>\s*<td[^<>]*>([^<]*)</td>")
# Each layer's checked and unchecked placemarks, by the id of its folder and its title.
_Groups = dict[tuple[int, str], tuple[list[Element], list[Element]]]


def kml_layers(name: str, path: Path) -> Listing:
    limits.check_size(path, limits.MAX_TEXT_LAYER_BYTES, name)
    root = parse_xml(name, read_text(path, limits.MAX_TEXT_LAYER_BYTES, name))
    if root.tag not in ("kml", "Document", "Folder"):
        raise InputError(f"{name} is not KML, whatever its name says. Export it again.")
    file = PurePosixPath(name)
    stem = file.parent.stem if file.parent.suffix.lower() == ".kmz" and file.stem == "doc" else file.stem
    groups: _Groups = defaultdict(lambda: ([], []))
    (whole := Element("file")).append(root)
    _group_placemarks(whole, [stem], groups, is_shown=True)
    shows_any, layers, notes = any(shown for shown, _ in groups.values()), [], []
    for (_, title), (shown, hidden) in groups.items():
        # A layer that is all hidden is used only if it is named, like a drawing's frozen one.
        is_hidden = shows_any and not shown and bool(hidden)
        read = partial(_read, name, shown or hidden, hidden if shown else [])
        layers.append(SourceLayer(title, name, len(shown or hidden), read, is_hidden=is_hidden))
    if not shows_any and any(hidden for _, hidden in groups.values()):
        text = f"Everything in {name} is hidden (unchecked), so all of it was read. Check for old layouts."
        notes.append(Note(text, prominent=True))
    targets = [_text(href) for link in root.iter("NetworkLink") for href in link.iter("href")]
    # The other documents in a KMZ are read anyway.
    links = sum(not (".kmz/" in name.lower() and _PACKED_DOCUMENT.fullmatch(target)) for target in targets)
    if links:
        text = f"{name} has {format_count(links, 'link')} to other files or addresses."
        notes.append(Note(f"{text} Links are not followed.", prominent=True))
    return layers, notes


def _outermost(element: Element, *tags: str) -> Iterator[Element]:
    for child in element:
        if child.tag in tags:
            yield child
        else:
            yield from _outermost(child, *tags)


def _text(element: Element, path: str = ".") -> str:
    return element.findtext(path, "").strip()


def _group_placemarks(parent: Element, folders: list[str], groups: _Groups, is_shown: bool) -> None:
    """Sort placemarks into layers: by folder, or by their own names where those say more than a folder's."""
    for child in _outermost(parent, "Document", "Folder", "Placemark"):
        title = re.sub(r"(?i)\.km[lz]$", "", _text(child, "name"))
        shows = is_shown and _text(child, "visibility").lower() not in ("0", "false")
        if child.tag == "Placemark":
            shown, hidden = groups[id(parent), _layer_title(folders, title, parent.tag == "Folder")]
            (shown if shows else hidden).append(child)
            continue
        contents = _outermost(child, "Folder", "Placemark", "NetworkLink", "GroundOverlay")
        if child.tag == "Folder" and next(contents, None) is None:
            groups[id(child), title] = [], []
        _group_placemarks(child, [*folders, title] if title else folders, groups, shows)


def _layer_title(folders: list[str], placemark: str, is_in_folder: bool) -> str:
    own = [placemark, f"{folders[-1]}/{placemark}"]
    inherited = [folders[-1], "/".join(folders[1:][-2:]), *reversed(folders[:-1])]
    if is_in_folder and suggests_role(folders[-1], exactly=True):
        return folders[-1]
    exact = [title for title in (*inherited[:2], *own) if suggests_role(title, exactly=True)]
    loose = [title for title in (*own, *inherited) if suggests_role(title)]
    return next(iter(exact + loose), folders[-1])


def _read(name: str, placemarks: list[Element], set_aside: list[Element]) -> Records:
    limits.check_features(len(placemarks), name)
    try:
        shapes = [_shape(placemark) for placemark in placemarks]
    except (ValueError, shapely.errors.ShapelyError) as error:
        raise unreadable_shapes_error(name) from error
    names = format_brief_list(f"'{_text(placemark, 'name') or 'no name'}'" for placemark in set_aside)
    text = f"{name}: {format_count(len(set_aside), 'hidden (unchecked) placemark')} set aside: {names}."
    notes = (Note(text, prominent=True),) if set_aside else ()
    return Records(geometry_array(shapes), list(map(_fields, placemarks)), "EPSG:4326", notes=notes)


def _shape(placemark: Element) -> BaseGeometry | None:
    parts = []
    for element in _outermost(placemark, "Polygon", "LineString", "LinearRing", "Point"):
        if element.tag == "Polygon":
            (shell,) = (ring for side in element.iter("outerBoundaryIs") for ring in _runs(side))
            holes = [ring for side in element.iter("innerBoundaryIs") for ring in _runs(side)]
            parts.append(shapely.Polygon(shell, holes))
        else:
            build = shapely.MultiPoint if element.tag == "Point" else shapely.LineString
            parts += map(build, _runs(element))
    return shapely.GeometryCollection(parts) if len(parts) > 1 else next(iter(parts), None)


def _runs(element: Element) -> Iterator[list[tuple[float, float]]]:
    for run in element.iter("coordinates"):
        points = (point.split(",") for point in re.sub(r" ?, ?", ",", " ".join(_text(run).split())).split())
        yield [(float(x), float(y)) for x, y, *_ in points]


def _fields(placemark: Element) -> dict[str, str]:
    """A placemark's name and data, and the table of fields that ArcGIS puts in its description."""
    rows = _TABLE_ROW.findall(_text(placemark, "description"))
    pairs = [("name", _text(placemark, "name")), *((key, html.unescape(value)) for key, value in rows)]
    for data in _outermost(placemark, "Data", "SimpleData"):
        pairs.append((data.get("name", ""), _text(data, "value") or _text(data)))
    return nonblank_fields(pairs)
