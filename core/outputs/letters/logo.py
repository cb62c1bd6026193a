"""Putting the office's logo into a Word file."""

import struct
from pathlib import Path

from ...base.errors import InputError
from .docx import Parts, paragraph

_HEIGHT_EMU = 640_080  # 0.7 in
_WIDEST_EMU = 5_486_400
_RELATIONSHIPS = "word/_rels/document.xml.rels"
_SCHEMAS = "http://schemas.openxmlformats.org"
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)


def with_logo(parts: Parts, path: Path) -> tuple[Parts, str]:
    """The file's parts with the image added, and the paragraph that shows it."""
    try:
        image = path.read_bytes()
        kind, width, height = _described(image)
        scale = min(_HEIGHT_EMU / height, _WIDEST_EMU / width)
    except (OSError, IndexError, ZeroDivisionError, struct.error, ValueError) as error:
        raise InputError(f"The letterhead's logo {path} cannot be read. Name a PNG or JPEG file.") from error
    media = f"media/planreview-logo.{kind}"
    relationship = (
        f'<Relationship Id="planreviewLogo" Type="{_SCHEMAS}/officeDocument/2006/relationships/image" '
    )
    content_type = f'<Override PartName="/word/{media}" ContentType="image/{kind}"/>'
    added = {
        f"word/{media}": image,
        _RELATIONSHIPS: _before_end(parts[_RELATIONSHIPS], f'{relationship}Target="{media}"/>'),
        "[Content_Types].xml": _before_end(parts["[Content_Types].xml"], content_type),
    }
    return parts | added, paragraph(_drawing(f'cx="{round(width * scale)}" cy="{round(height * scale)}"'))


def _before_end(xml: bytes, element: str) -> bytes:
    body, _, closing = xml.rpartition(b"</")
    return body + element.encode() + b"</" + closing


def _described(image: bytes) -> tuple[str, int, int]:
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


def _drawing(size: str) -> str:
    drawing = f"{_SCHEMAS}/drawingml/2006"
    return (
        f'<w:r><w:drawing><wp:inline xmlns:wp="{drawing}/wordprocessingDrawing"><wp:extent {size}/>'
        f'<wp:docPr id="9001" name="Logo" descr="The office\'s logo"/><a:graphic xmlns:a="{drawing}/main">'
        f'<a:graphicData uri="{drawing}/picture"><pic:pic xmlns:pic="{drawing}/picture">'
        '<pic:nvPicPr><pic:cNvPr id="0" name="Logo"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill>'
        f'<a:blip xmlns:r="{_SCHEMAS}/officeDocument/2006/relationships" r:embed="planreviewLogo"/>'
        "<a:stretch><a:fillRect/></a:stretch></pic:blipFill>"
        f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
        "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )
