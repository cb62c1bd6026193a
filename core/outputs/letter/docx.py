"""Filling in a Word file's placeholders, and putting pictures into it.

The XML is edited as text, because a parser would rename the namespace prefixes that Word refers to by name.
"""

import io
import re
import zipfile
from collections.abc import Callable, Collection, Mapping
from html import escape, unescape
from itertools import islice
from pathlib import Path

from ...base.errors import InputError
from ...base.parsing import closest_match

DOCUMENT_PART = "word/document.xml"
CONTENT_TYPES_PART = "[Content_Types].xml"
RELATIONSHIPS_PART = "word/_rels/document.xml.rels"
SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
MAX_TEMPLATE_BYTES = 100 * 2**20
_LOGO_HEIGHT_EMU = 640_080  # 0.7 in
_MAP_HEIGHT_EMU = 3_657_600  # 4 in
_WIDEST_EMU = 5_486_400
_FILLED_PARTS = re.compile(r"word/(document|header\d*|footer\d*)\.xml")
PARAGRAPH = re.compile(r"<w:p(?: [^>]*)?(?<!/)>(?:(?!<w:p[ >]).)*?</w:p>", re.DOTALL)
_TEXT = re.compile(r"<w:t(?: [^>]*)?(?<!/)>(.*?)</w:t>", re.DOTALL)
_PLACEHOLDER = re.compile(r"\{\{\s*([#/]?\w+)\s*\}\}")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_OPEN_TEXT = '<w:t xml:space="preserve">'
_EMPTY_ELEMENT = re.compile(r"<(w:p|w:pPr)( [^>]*)?/>")
_PARAGRAPH_START = re.compile(r"(<w:p\b[^>]*>)\s*(<w:pPr>(\s*<w:pStyle [^>]*/>)?)?")
_KEEPING = re.compile(r"<w:keep(Next|Lines)\b[^>]*/>")
_CLOSING = re.compile(r"\{\{\s*signature\s*\}\}|^(Sincerely|Respectfully),$")
_KEPT_BEFORE_CLOSING = 3  # paragraphs of text
# A row that cannot split, with no border or margin. A paragraph must follow a table, so it is hidden.
_ROW_START = (
    '<w:tbl><w:tblPr><w:tblW w:w="5000" w:type="pct"/><w:tblCellMar><w:left w:w="0" w:type="dxa"/>'
    '<w:right w:w="0" w:type="dxa"/></w:tblCellMar></w:tblPr><w:tblGrid><w:gridCol w:w="9360"/></w:tblGrid>'
    "<w:tr><w:trPr><w:cantSplit/></w:trPr><w:tc>"
)
_ROW_END = (
    '</w:tc></w:tr></w:tbl><w:p><w:pPr><w:spacing w:after="0" w:line="1" w:lineRule="exact"/>'
    "<w:rPr><w:vanish/></w:rPr></w:pPr></w:p>"
)
_EMPTY_CONTAINER = re.compile(
    r"(</w:tcPr>|<w:tc>|<w:(?:hdr|ftr|txbxContent)\b[^>]*>)(</w:(?:tc|hdr|ftr|txbxContent)>)"
)

DocxParts = dict[str, bytes]


def run_xml(words: str, bold: bool = False, italic: bool = False, size_pt: float | None = None) -> str:
    """The XML of a run of text, which is escaped."""
    look = ("<w:b/>" if bold else "") + ("<w:i/>" if italic else "")
    if size_pt:
        look += f'<w:sz w:val="{round(2 * size_pt)}"/>'
    return f"<w:r><w:rPr>{look}</w:rPr>{_OPEN_TEXT}{_escape_text(words)}</w:t></w:r>"


def paragraph_xml(*runs: str, properties: str = "") -> str:
    """The XML of a paragraph. `properties` is the XML of its properties."""
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def read_parts(content: bytes, name: str) -> DocxParts:
    """The files in a .docx, by name. `name` is for the message if it is refused."""
    remedy = "Save it from Word or LibreOffice as a .docx file."
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_TEMPLATE_BYTES:
                megabytes = MAX_TEMPLATE_BYTES >> 20
                raise InputError(f"The letter template {name} is over {megabytes} MB. Shrink its images.")
            parts = {member: archive.read(member) for member in archive.namelist()}
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"The letter template {name} cannot be opened. {remedy}") from error
    content_types = parts.get(CONTENT_TYPES_PART, b"")
    if DOCUMENT_PART not in parts or b"wordprocessingml.document.main" not in content_types:
        raise InputError(f"The letter template {name} is not a Word document. {remedy}")
    return parts


def zip_parts(parts: DocxParts) -> bytes:
    """The parts as a .docx file."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


class TemplateFiller:
    """Fills in a template's placeholders.

    `{{field}}` takes text. Alone in a paragraph, `{{block}}` takes paragraphs, and `{{#section}}` keeps what
    stands before `{{/section}}` only if that section is wanted.
    """

    def __init__(
        self, fields: Mapping[str, str], blocks: Mapping[str, str], sections: Mapping[str, bool]
    ) -> None:
        self._fields, self._blocks, self._sections = fields, blocks, sections
        self.used_blocks: set[str] = set()

    def fill(self, parts: DocxParts) -> DocxParts:
        """The template's parts, with the body, headers and footers filled in."""
        names = filter(_FILLED_PARTS.fullmatch, parts)
        return parts | {name: self._fill_part(parts[name].decode()).encode() for name in names}

    def _fill_part(self, xml: str) -> str:
        pieces: list[str] = []
        inside: list[str] = []
        xml, end = _EMPTY_ELEMENT.sub(r"<\1\2></\1>", xml), 0
        for match in PARAGRAPH.finditer(xml):
            wanted = all(self._sections[section] for section in inside)
            if wanted:
                pieces.append(xml[end : match.start()])
            end = match.end()
            alone = _PLACEHOLDER.fullmatch(words := text_of(match[0]).strip())
            name = alone[1] if alone else ""
            if name.startswith("#"):
                inside.append(_check_known(name[1:], self._sections))
            elif name.startswith("/"):
                if not inside or inside.pop() != name[1:]:
                    raise InputError(
                        f"The letter template ends the section '{name[1:]}' out of turn. Fix it."
                    )
            elif wanted and (filled := self._fill_paragraph(match[0], name)):
                if closing := _CLOSING.search(words):
                    pieces = [_keep_together("".join(pieces), filled, is_signature=not closing[1])]
                elif name == "copies" and (before := "".join(pieces)).endswith(_ROW_END):
                    pieces = [before.removesuffix(_ROW_END), filled, _ROW_END]
                else:
                    pieces.append(filled)
        if inside:
            raise InputError(f"End the letter template's section '{inside[-1]}', which is left open.")
        return _EMPTY_CONTAINER.sub(r"\1<w:p/>\2", "".join(pieces) + xml[end:])

    def _fill_paragraph(self, xml: str, alone: str) -> str:
        if alone in self._blocks:
            self.used_blocks.add(alone)
            return self._blocks[alone]
        if alone and not self._fields[_check_known(alone, {**self._fields, **self._blocks})]:
            return ""
        return replace_text(xml, _PLACEHOLDER, lambda mark: self._fields[_check_known(mark[1], self._fields)])


def replace_text(xml: str, pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str]) -> str:
    """The XML with each match in its text replaced, though Word has split it across runs in editing."""
    texts = [unescape(text) for text in _TEXT.findall(xml)]
    letters = list("".join(texts))
    for match in pattern.finditer("".join(texts)):
        letters[match.start() : match.end()] = [replacement(match), *[""] * (len(match[0]) - 1)]
    remaining, lengths = iter(letters), iter(map(len, texts))
    return _TEXT.sub(
        lambda _: f"{_OPEN_TEXT}{_escape_text(''.join(islice(remaining, next(lengths))))}</w:t>", xml
    )


def text_of(xml: str) -> str:
    return unescape("".join(_TEXT.findall(xml)))


def marks_in(xml: str) -> list[str]:
    """The names in the placeholders, in order. That of a section's start or end has its # or /."""
    return _PLACEHOLDER.findall(text_of(xml))


def _keep_together(xml: str, closing: str, is_signature: bool) -> str:
    """The XML and then a paragraph of the closing, which the last of the text stays on the page of."""

    def keep(start: re.Match[str]) -> str:
        return f"{start[1]}<w:pPr>{start[3] or ''}<w:keepNext/><w:keepLines/>{'' if start[2] else '</w:pPr>'}"

    starts = [paragraph.start() for paragraph in PARAGRAPH.finditer(xml) if text_of(paragraph[0]).strip()]
    cut = min(starts[-_KEPT_BEFORE_CLOSING:], default=len(xml))
    kept = _PARAGRAPH_START.sub(keep, _KEEPING.sub("", xml[cut:])) + closing
    # LibreOffice can break between paragraphs that are to be kept together, but never within a row.
    is_plain = is_signature and "<w:sectPr" not in kept and not PARAGRAPH.sub("", kept).strip()
    return xml[:cut] + (_ROW_START + kept + _ROW_END if is_plain else kept)


def _check_known(name: str, known: Collection[str]) -> str:
    if name not in known:
        raise InputError(
            f"The letter template has {{{{{name}}}}}, which cannot be filled in there. The nearest is "
            f"'{closest_match(name, known)}'. Lists and section marks must stand alone in their paragraphs."
        )
    return name


def _escape_text(words: str) -> str:
    text = escape(_NOT_XML.sub("", words), quote=False)
    return text.replace("\n", f"</w:t><w:br/>{_OPEN_TEXT}").replace("\t", f"</w:t><w:tab/>{_OPEN_TEXT}")


def with_logo(parts: DocxParts, path: Path | None) -> tuple[DocxParts, str]:
    """The file's parts with the logo added, if there is one, and the paragraph that shows it."""
    if not path:
        return parts, ""
    try:
        return with_picture(parts, path.read_bytes(), "logo", "The office's logo", _LOGO_HEIGHT_EMU)
    except (OSError, ValueError) as error:
        raise InputError(f"The letterhead's logo {path} cannot be read. Name a PNG or JPEG file.") from error


def with_picture(
    parts: DocxParts, image: bytes, name: str, about: str, tallest_emu: int = _MAP_HEIGHT_EMU
) -> tuple[DocxParts, str]:
    """The file's parts with the image added, and the paragraph that shows it."""
    from PIL import Image

    width, height = (opened := Image.open(io.BytesIO(image), formats=("PNG", "JPEG"))).size
    kind = "png" if opened.format == "PNG" else "jpeg"
    scale = min(tallest_emu / height, _WIDEST_EMU / width)
    media = f"media/planreview-{name}.{kind}"
    relationship = f'<Relationship Id="planreview{name}" Type="{RELATIONS}/image" Target="{media}"/>'
    content_type = f'<Override PartName="/word/{media}" ContentType="image/{kind}"/>'
    added = {
        f"word/{media}": image,
        RELATIONSHIPS_PART: _append_element(parts[RELATIONSHIPS_PART], relationship),
        CONTENT_TYPES_PART: _append_element(parts[CONTENT_TYPES_PART], content_type),
    }
    size = f'cx="{round(width * scale)}" cy="{round(height * scale)}"'
    look = '<w:keepNext/><w:spacing w:before="120" w:after="60"/>'
    return parts | added, paragraph_xml(_drawing_xml(size, 9000 + len(parts), name, about), properties=look)


def _append_element(xml: bytes, element: str) -> bytes:
    body, _, closing = xml.rpartition(b"</")
    return body + element.encode() + b"</" + closing


def _drawing_xml(size: str, number: int, name: str, about: str) -> str:
    drawing = f"{SCHEMAS}/drawingml/2006"
    return (
        f'<w:r><w:drawing><wp:inline xmlns:wp="{drawing}/wordprocessingDrawing"><wp:extent {size}/>'
        f'<wp:docPr id="{number}" name="{name}" descr="{escape(about)}"/><a:graphic xmlns:a="{drawing}/main">'
        f'<a:graphicData uri="{drawing}/picture"><pic:pic xmlns:pic="{drawing}/picture">'
        f'<pic:nvPicPr><pic:cNvPr id="0" name="{name}"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill>'
        f'<a:blip xmlns:r="{RELATIONS}" r:embed="planreview{name}"/>'
        "<a:stretch><a:fillRect/></a:stretch></pic:blipFill>"
        f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
        "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )
