"""The letter template that ships with the product, built from letter.txt: one paragraph a line."""

from pathlib import Path

from ...base.atomic import write_atomically
from . import docx
from .docx import RELATIONS, SCHEMAS, DocxParts, paragraph_xml, run_xml, zip_parts

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_W = f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"'
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"

# Each style's name in Word, and its paragraph and letter formatting.
_STYLES = {
    "Title": ("Title", '<w:spacing w:after="20"/>', '<w:b/><w:color w:val="174A7C"/><w:sz w:val="30"/>'),
    "Letterhead": ("Letterhead", '<w:spacing w:after="0"/>', '<w:color w:val="55606E"/><w:sz w:val="19"/>'),
    "Rule": (
        "Date",
        '<w:pBdr><w:top w:val="single" w:sz="8" w:space="12" w:color="174A7C"/></w:pBdr>'
        '<w:spacing w:before="120"/>',
        "",
    ),
    "Subject": ("Subject", '<w:spacing w:before="160" w:after="0"/>', "<w:b/>"),
    "Heading": (
        "heading 1",
        '<w:keepNext/><w:spacing w:before="240" w:after="80"/><w:outlineLvl w:val="0"/>',
        '<w:b/><w:color w:val="174A7C"/><w:sz w:val="23"/>',
    ),
    "Banner": ("Banner", '<w:spacing w:after="160"/><w:jc w:val="center"/>', '<w:b/><w:sz w:val="44"/>'),
    "Page": ("New page", "<w:pageBreakBefore/>", '<w:b/><w:color w:val="174A7C"/><w:sz w:val="30"/>'),
    "Salutation": ("Salutation", '<w:spacing w:before="160"/>', ""),
    "Kept": ("Kept with next", "<w:keepNext/><w:keepLines/>", ""),
    "Closing": ("Closing", '<w:keepNext/><w:spacing w:before="200"/>', ""),
    "Signature": ("Signature", '<w:keepLines/><w:spacing w:before="480"/>', ""),
}
_PAGE = (
    '<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="12240" w:h="15840"/>'
    '<w:pgMar w:top="1200" w:right="1440" w:bottom="1300" w:left="1440" w:header="600" w:footer="600" '
    'w:gutter="0"/></w:sectPr>'
)


def default_template() -> DocxParts:
    """The parts of a Word file that holds every kind of letter and paper."""
    lines = Path(__file__).with_name("letter.txt").read_text("utf-8").splitlines()
    body = "".join(map(_template_paragraph, lines)) + _PAGE
    page_number = f'<w:fldSimple w:instr="PAGE">{run_xml("1", size_pt=8.5)}</w:fldSimple>'
    caption = run_xml("{{kind}}, {{date}}, page ", size_pt=8.5)
    footer = paragraph_xml(caption, page_number, properties='<w:jc w:val="right"/>')
    overrides = "".join(
        f'<Override PartName="/word/{part}.xml" ContentType="{_WORD_TYPE}.{kind}+xml"/>'
        for part, kind in (("document", "document.main"), ("styles", "styles"), ("footer1", "footer"))
    )
    parts = {
        docx.CONTENT_TYPES_PART: f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>',
        "_rels/.rels": _relationships(officeDocument=docx.DOCUMENT_PART),
        docx.RELATIONSHIPS_PART: _relationships(styles="styles.xml", footer="footer1.xml"),
        docx.DOCUMENT_PART: f'<w:document {_W} xmlns:r="{RELATIONS}"><w:body>{body}</w:body></w:document>',
        "word/footer1.xml": f"<w:ftr {_W}>{footer}</w:ftr>",
        "word/styles.xml": _styles(),
    }
    return {name: (_XML + xml).encode("utf-8") for name, xml in parts.items()}


def write_letter_template(path: Path) -> None:
    """Save the standard letter template, for an office to edit."""
    write_atomically(path, zip_parts(default_template()))


def _template_paragraph(line: str) -> str:
    style, _, words = line.partition(": ")
    if style in _STYLES:
        return paragraph_xml(run_xml(words), properties=f'<w:pStyle w:val="{style}"/>')
    return paragraph_xml(run_xml(line))


def _relationships(**targets: str) -> str:
    rows = (f'<Relationship Id="{k}" Type="{RELATIONS}/{k}" Target="{to}"/>' for k, to in targets.items())
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{"".join(rows)}</Relationships>'


def _styles() -> str:
    normal = (
        '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/>'
        '<w:pPr><w:spacing w:after="120" w:line="259" w:lineRule="auto"/></w:pPr>'
        '<w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/><w:sz w:val="20"/>'
        '<w:lang w:val="en-US"/></w:rPr></w:style>'
    )
    others = (
        f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/><w:basedOn w:val="Normal"/>'
        f"<w:pPr>{block}</w:pPr><w:rPr>{letters}</w:rPr></w:style>"
        for key, (name, block, letters) in _STYLES.items()
    )
    return f"<w:styles {_W}>{normal}{''.join(others)}</w:styles>"
