"""A DXF's layers, blocks and entities, loaded by ezdxf.

They are loaded an entity at a time, not as a document, so that one damaged entity spoils only its own layer
and a file with no handles or tables, as small exporters write, can be read.
"""

import io
import re
import struct
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from ezdxf.entities import SpatialFilter, factory
from ezdxf.lldxf.const import DXFError
from ezdxf.lldxf.encoding import decode_dxf_unicode
from ezdxf.lldxf.extendedtags import ExtendedTags
from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader, tag_compiler
from ezdxf.lldxf.tags import Tags, group_tags
from ezdxf.lldxf.types import DXFTag
from ezdxf.tools.codepage import toencoding

from ....base.formatting import format_brief_list
from ....base.progress import Progress
from ....base.text import detect_text
from ....gis.units import CAD_UNITS

MALFORMED_ERRORS = (DXFError, ValueError, TypeError, LookupError, ArithmeticError, struct.error)
ON_A_LAYOUT = 2**64  # in the draw order: after all of model space
_BINARY_SIGNATURE = b"AutoCAD Binary DXF\r\n\x1a\0"
_FROZEN, _OFF_IN_LIBREDWG, _EXTERNAL = 1, 2, 4
_FIRST_CLASS = 500
_TEXT_TYPES = {"TEXT", "MTEXT", "ATTRIB", "LEADER", "MULTILEADER", "MLEADER"}
_ANNOTATION = re.compile(
    "RTEXT|ARCALIGNEDTEXT|ATTDEF|SEQEND|POINT|.*DIMENSION|.*LEADER|TOLERANCE|IMAGE"
    "|.*UNDERLAY|OLE2?FRAME|RAY|XLINE|SHAPE|LIGHT|.*TABLE|.*LABEL.*|.*_POINT|.*MARKER"
)
_CODE_PAGE = re.compile(rb"\$DWGCODEPAGE\s+3\s+(\w+)")
_ANY_BYTES = "latin_1"
_END = DXFTag(0, "EOF")


@dataclass(eq=False, slots=True)
class DxfItem:
    kind: str
    layer: str  # in lower case, since CAD ignores case
    entity: Any  # a LINE's two ends, or ezdxf's class for `kind`; None where it could not be loaded
    order: int = 0  # in its block, a higher one is drawn later


@dataclass
class Block:
    origin: tuple[float, float] = (0, 0)
    shapes: list[DxfItem] = field(default_factory=list)
    inserts: list[DxfItem] = field(default_factory=list)
    texts: list[DxfItem] = field(default_factory=list)
    wipeouts: list[DxfItem] = field(default_factory=list)
    viewports: list[DxfItem] = field(default_factory=list)
    is_external: bool = False


@dataclass(eq=False)
class DxfFile:
    name: str
    units: str | None = None
    model: Block = field(default_factory=Block)
    paper: Block = field(default_factory=Block)  # the active layout. The others are among the blocks
    blocks: dict[str, Block] = field(default_factory=dict)
    layer_titles: dict[str, str] = field(default_factory=dict)
    layer_handles: dict[str, str] = field(default_factory=dict)
    see_through: set[str] = field(default_factory=set)  # the layers with a transparency
    dimensions: list[DxfItem] = field(default_factory=list)  # those of model space
    frozen: set[str] = field(default_factory=set)
    switched_off: set[str] = field(default_factory=set)
    unseen_counts: Counter[str] = field(default_factory=Counter)  # in paper space or invisible, by layer
    over_3d: set[str] = field(default_factory=set)  # the layers with shapes over a view not from above
    clips: dict[str, SpatialFilter | None] = field(default_factory=dict)  # by insert handle; None if inverted
    has_wipeout_frames: bool = True
    has_stray_bytes: bool = False  # that its code page lacks

    @property
    def hidden(self) -> set[str]:
        return self.frozen | self.switched_off

    @property
    def omissions(self) -> tuple[str, ...]:
        """A sentence on what is drawn over a layout's 3D views, if anything is."""
        layers = format_brief_list(f"'{self.layer_titles.get(key, key)}'" for key in sorted(self.over_3d))
        text = f"In {self.name}, shapes drawn on a layout over a 3D view cannot be measured, and are left out"
        return (f"{text}. See {layers}.",) if layers else ()


def load_dxf(name: str, content: bytes, progress: Progress) -> DxfFile:
    """Parse a DXF, text or binary. Raises one of MALFORMED_ERRORS for what is not a whole DXF."""
    file = DxfFile(name)
    if content.startswith(_BINARY_SIGNATURE):
        _check_whole(content[-200:].decode("latin-1"))
        tags, stream, size = binary_tags_loader(content, "backslashreplace"), io.StringIO(), 1
    else:
        page = _CODE_PAGE.search(content)
        match = detect_text(content, name, (toencoding(page[1].decode()) if page else "cp1252", _ANY_BYTES))
        file.has_stray_bytes = match.encoding == _ANY_BYTES
        text = str(match).replace("\r\r\n", "\n").lstrip().rstrip("\x1a\0 \t\r\n")
        _check_whole(text[-200:])
        stream, size = io.StringIO(text, newline=None), len(text)
        tags = ascii_tags_loader(stream)
    loader = _Loader(file, is_libredwg=b"LibreDWG 0.11" in content[:40])
    for done, record in enumerate(group_tags(tags)):
        if not done % 5_000:
            progress.step(min(stream.tell() / size, 1), f"Opening {name}")
        loader.add_record(record)
    return loader.finish()


def _check_whole(tail: str) -> None:
    if not re.search(r"ENDSEC|EOF", tail[-30:].upper()) and not re.search(r"\n\s*0\s*\n\s*EOF\s", tail):
        raise ValueError("it stops before the end of its entities")


class _Loader:
    """Builds a DxfFile from its records, given one at a time."""

    def __init__(self, file: DxfFile, is_libredwg: bool) -> None:
        self._file, self._is_libredwg = file, is_libredwg
        self._block: Block | None = None
        self._section = ""
        self._has_entities = False
        self._last: DxfItem | None = None
        self._classes: list[str] = []
        self._owners: dict[str, str] = {}
        self._filters: list[SpatialFilter] = []
        self._inversions: list[str] = []
        self._handles: list[tuple[str, DxfItem]] = []
        self._sort_handles: dict[str, int] = {}

    def add_record(self, tags: Tags) -> None:
        kind = tags[0].value.strip().upper()
        if kind == "SECTION":
            self._open_section(tags)
        elif kind in ("ENDSEC", "ENDBLK"):
            self._block, self._section = None, self._section if kind == "ENDBLK" else ""
        elif kind == "CLASS":
            self._classes.append(_value(tags, 1).upper())
        elif kind == "LAYER":
            self._define_layer(tags)
        elif kind == "BLOCK":
            origin = float(_value(tags, 10, "0")), float(_value(tags, 20, "0"))
            self._block = Block(origin, is_external=bool(int(_value(tags, 70, "0")) & _EXTERNAL))
            self._file.blocks[_value(tags, 2).lower()] = self._block
        elif self._section == "OBJECTS":
            self._note_object(kind, tags)
        elif kind == "VERTEX":
            self._add_vertex(tags)
        elif self._block is not None and kind != "EOF":
            self._add_entity(kind, tags, self._block)

    def finish(self) -> DxfFile:
        if self._section or not self._has_entities:
            raise ValueError("it stops before the end of its entities")
        inverted = {self._owners.get(dictionary) for dictionary in self._inversions}
        for clip in self._filters:
            insert = self._owners.get(self._owners.get(clip.dxf.owner, ""), "")
            self._file.clips[insert] = None if clip.dxf.handle in inverted else clip
        for handle, item in self._handles if self._sort_handles else ():
            with suppress(ValueError):  # AutoCAD draws by handle, and handle 0 last
                item.order = self._sort_handles.get(handle, int(handle, 16)) or 2**63
        return self._file

    def _open_section(self, tags: Tags) -> None:
        self._section = _value(tags, 2).upper()
        self._block = self._file.model if self._section == "ENTITIES" else None
        self._has_entities = self._has_entities or self._block is not None
        for tag, following in pairwise(tags):
            if tag.code == 9 and tag.value.strip() == "$INSUNITS":
                self._file.units = CAD_UNITS.get(int(following.value))

    def _define_layer(self, tags: Tags) -> None:
        title, flags = _layer_title(_value(tags, 2)), int(_value(tags, 70, "0"))
        self._file.layer_titles[title.lower()] = title
        self._file.layer_handles[_value(tags, 5)] = title.lower()
        if (1001, "AcCmTransparency") in tags and int(_value(tags, 1071, "0")) & 0xFF not in (0, 0xFF):
            self._file.see_through.add(title.lower())
        if flags & _FROZEN:
            self._file.frozen.add(title.lower())
        if int(_value(tags, 62, "0")) < 0 or (self._is_libredwg and flags & _OFF_IN_LIBREDWG):
            self._file.switched_off.add(title.lower())

    def _note_object(self, kind: str, tags: Tags) -> None:
        """Keep the draw order, and XCLIP's boundary, which is two dictionaries below its insert."""
        owner = next((tag.value.strip() for tag in reversed(tags[:12]) if tag.code == 330), "")
        if kind == "DICTIONARY":
            self._owners[_value(tags, 5)] = owner
        elif kind == "WIPEOUTVARIABLES":
            self._file.has_wipeout_frames = _value(tags, 70, "1") != "0"
        elif kind == "SORTENTSTABLE":
            pairs = ((one, other) for one, other in pairwise(tags) if (one.code, other.code) == (331, 5))
            self._sort_handles |= {one.value.strip(): int(other.value, 16) for one, other in pairs}
        elif kind == "XRECORD" and (102, "ACAD_INVERTEDCLIP_ROUNDTRIP") in tags:
            self._inversions.append(owner)
        elif kind == "SPATIAL_FILTER" and int(_value(tags, 71, "1")):
            self._filters.append(_entity(kind, tags))

    def _add_vertex(self, tags: Tags) -> None:
        if self._last and self._last.kind == "POLYLINE" and self._last.entity is not None:
            if (vertex := _entity_or_none("VERTEX", tags)) is None:
                self._last.entity = None
            else:
                self._last.entity.vertices.append(vertex)

    def _add_entity(self, kind: str, tags: Tags, block: Block) -> None:
        self._last = None
        if kind == "ACAD_PROXY_ENTITY":
            index = int(_value(tags, 91, "0")) - _FIRST_CLASS
            kind = f"proxy {self._classes[index]}" if 0 <= index < len(self._classes) else kind
        if kind == "DIMENSION" and block is self._file.model and _value(tags, 67) != "1":
            layer = _layer_title(_value(tags, 8)).lower()
            self._file.dimensions.append(DxfItem(kind, layer, _entity_or_none(kind, tags)))
        if kind not in _TEXT_TYPES and _ANNOTATION.fullmatch(kind):
            return
        first = {tag.code: tag.value for tag in reversed(tags) if tag.code in (5, 8, 60, 67)}
        title = _layer_title(first.get(8, "0"))
        self._file.layer_titles.setdefault(title.lower(), title)
        is_invisible, is_on_paper = (str(first.get(code)).strip() == "1" for code in (60, 67))
        is_shape = kind not in (*_TEXT_TYPES, "VIEWPORT", "WIPEOUT")
        if block is self._file.model and (is_invisible or is_on_paper):
            self._file.unseen_counts[title.lower()] += is_shape
            block = self._file.paper
        if is_invisible:
            return
        entity = _entity(kind, tags) if kind == "INSERT" and not is_on_paper else _entity_or_none(kind, tags)
        self._last = item = DxfItem(kind, title.lower(), entity, len(self._handles))
        self._handles.append((first.get(5, "").strip(), item))
        lists = {"INSERT": block.inserts, "WIPEOUT": block.wipeouts, "VIEWPORT": block.viewports}
        if entity is not None or (is_shape and kind != "INSERT"):
            lists.get(kind, block.texts if kind in _TEXT_TYPES else block.shapes).append(item)


def _value(tags: Tags, code: int, default: str = "") -> str:
    return str(tags.get_first_value(code, default)).strip()


def _layer_title(raw: str) -> str:
    title = raw.strip()
    return decode_dxf_unicode(title).encode("utf-8", "replace").decode() if "\\U+" in title else title


def _entity_or_none(kind: str, tags: Tags) -> Any:
    with suppress(*MALFORMED_ERRORS):
        return _entity(kind, tags)
    return None


def _entity(kind: str, tags: Tags) -> Any:
    if kind == "LINE":  # most of a drawing may be these, and loading each as an entity is far slower
        first = {tag.code: tag.value for tag in reversed(tags)}
        return (float(first[10]), float(first[20])), (float(first[11]), float(first[21]))
    body = tags[1:]
    if kind == "MTEXT":  # LibreDWG writes the last piece's group code on the first
        words = "".join(tag.value for tag in body if tag.code in (1, 3))
        body = [DXFTag(1, words) if tag.code == 1 else tag for tag in body if tag.code != 3]
    elif kind in ("LWPOLYLINE", "HATCH", "SPLINE", "ELLIPSE") and not any(tag.code == 100 for tag in body):
        body = [DXFTag(100, "AcDbEntity"), DXFTag(100, kind), *body]
    compiled = list(tag_compiler(iter([DXFTag(0, kind), *body, _END])))
    return factory.load(ExtendedTags(compiled[:-1]))
