"""Putting the office's logo, or a map, into a Word file."""

import struct
from html import escape
from pathlib import Path

from ...base.errors import InputError
from .docx import DocxParts, paragraph_xml

_LOGO_HEIGHT_EMU = 640_080  # 0.7 in
_MAP_HEIGHT_EMU = 3_657_600  # 4 in
_WIDEST_EMU = 5_486_400
_RELATIONSHIPS = "word/_rels/document.xml.rels"
_SCHEMAS = "http://schemas.openxmlformats.org"
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)


def with_logo(parts: DocxParts, path: Path) -> tuple[DocxParts, str]:
    """The file's parts with the logo added, and the paragraph that shows it."""
    try:
        return with_picture(parts, path.read_bytes(), "logo", "The office's logo", _LOGO_HEIGHT_EMU)
    except (OSError, IndexError, ZeroDivisionError, struct.error, ValueError) as error:
        raise InputError(f"The letterhead's logo {path} cannot be read. Name a PNG or JPEG file.") from error


def with_picture(
    parts: DocxParts, image: bytes, name: str, about: str, tallest_emu: int = _MAP_HEIGHT_EMU
) -> tuple[DocxParts, str]:
    """The file's parts with the image added, and the paragraph that shows it."""
    kind, width, height = _format_and_size(image)
    scale = min(tallest_emu / height, _WIDEST_EMU / width)
    media = f"media/planreview-{name}.{kind}"
    relationship = (
        f'<Relationship Id="planreview{name}" Type="{_SCHEMAS}/officeDocument/2006/relationships/image" '
    )
    content_type = f'<Override PartName="/word/{media}" ContentType="image/{kind}"/>'
    added = {
        f"word/{media}": image,
        _RELATIONSHIPS: _append_element(parts[_RELATIONSHIPS], f'{relationship}Target="{media}"/>'),
        "[Content_Types].xml": _append_element(parts["[Content_Types].xml"], content_type),
    }
    size = f'cx="{round(width * scale)}" cy="{round(height * scale)}"'
    return parts | added, paragraph_xml(
        _drawing_xml(size, 9000 + len(parts), name, about),
        properties='<w:keepNext/><w:spacing w:before="120" w:after="60"/>',
    )


def _append_element(xml: bytes, element: str) -> bytes:
    body, _, closing = xml.rpartition(b"</")
    return body + element.encode() + b"</" + closing


def _format_and_size(image: bytes) -> tuple[str, int, int]:
    if image.startswith(b"\x89PNG"):
        width, height = struct.unpack(">II", image[16:24])
        return "png", width, height
    if not image.startswith(b"\xff\xd8"):
        raise ValueError("neither PNG nor JPEG")
    at = 2
    while image[at + 1] not in _JPEG_FRAMES:
        at += 2 + struct.unpack(">H", image[at + 2 : at + 4])[0]
    height, width = struct.unpack(">HH", image[at + 5 : at + 9])
    return "jpeg", width, height


def _drawing_xml(size: str, number: int, name: str, about: str) -> str:
    drawing = f"{_SCHEMAS}/drawingml/2006"
    return (
        f'<w:r><w:drawing><wp:inline xmlns:wp="{drawing}/wordprocessingDrawing"><wp:extent {size}/>'
        f'<wp:docPr id="{number}" name="{name}" descr="{escape(about)}"/><a:graphic xmlns:a="{drawing}/main">'
        f'<a:graphicData uri="{drawing}/picture"><pic:pic xmlns:pic="{drawing}/picture">'
        f'<pic:nvPicPr><pic:cNvPr id="0" name="{name}"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill>'
        f'<a:blip xmlns:r="{_SCHEMAS}/officeDocument/2006/relationships" r:embed="planreview{name}"/>'
        "<a:stretch><a:fillRect/></a:stretch></pic:blipFill>"
        f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
        "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )
