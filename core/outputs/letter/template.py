"""The letter template that ships with the product, built from letter.txt: one paragraph a line."""

import re
from pathlib import Path

from ...base.atomic import write_atomically
from . import docx
from .docx import RELATIONS, SCHEMAS, DocxParts, marks_in, paragraph_xml, run_xml, zip_parts

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_W = f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"'
_STYLES_PART = "word/styles.xml"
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
# Sentences in the templates of earlier releases that are not true of every project, and what says it instead.
_FIXED_SENTENCES = {
    "We cannot approve it yet.": "{{verdict}}",
    "This letter is our written notice of deficiencies under 14.10(3).": "{{next_step}}",
    "This letter is not a permit, and work that needs one may not begin until it is issued (14.10(1)).": (
        "{{next_step}}"
    ),
}
_FIXED_SENTENCE = re.compile("|".join(re.escape(words).replace(r"\ ", r"\s+") for words in _FIXED_SENTENCES))
_STANDARDS_LINES = ("{{#standards}}", "Heading: Standards to meet", "{{standards}}", "{{/standards}}")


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
        _STYLES_PART: _styles(),
    }
    return {name: (_XML + xml).encode("utf-8") for name, xml in parts.items()}


def marks_shown(parts: DocxParts, kind: str) -> set[str]:
    """The placeholders that a template has for one kind of letter on a plan."""
    others = "|".join({"deficiency", "determination", "preliminary", "permit"} - {kind})
    marks = " ".join(marks_in(parts[docx.DOCUMENT_PART].decode()))
    return set(re.sub(rf"#({others})\b.*?/\1\b", "", marks).split())


def upgrade_template(parts: DocxParts) -> DocxParts:
    """An office's template with what its notice of deficiencies lacks, if an earlier release wrote it."""
    xml, shown = parts[docx.DOCUMENT_PART].decode(), marks_shown(parts, "deficiency")
    xml = docx.replace_text(xml, _FIXED_SENTENCE, lambda found: _FIXED_SENTENCES[" ".join(found[0].split())])
    ends = [found for found in docx.paragraphs_in(xml) if "deficiency" in "".join(marks_in(found[0]))]
    if ends and "#letter" not in shown:
        first = ["{{shoreland}}"] if "summary" in shown else []
        last = [*(() if "fee" in shown else ["{{fee}}"]), *(() if "standards" in shown else _STANDARDS_LINES)]
        head, tail = ("".join(map(_template_paragraph, lines)) for lines in (first, last))
        # Word and LibreOffice rename the style as they save.
        if style := re.search(
            rb'(?i)styleId=("\w+")[^>]*><w:name w:val="heading 1"', parts.get(_STYLES_PART, b"")
        ):
            tail = tail.replace('"Heading"', style[1].decode())
        start, end = ends[0].end(), ends[-1].start()
        xml = xml[:start] + head + xml[start:end] + tail + xml[end:]
    return parts | {docx.DOCUMENT_PART: xml.encode()}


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
        '<w:pPr><w:widowControl/><w:spacing w:after="120" w:line="259" w:lineRule="auto"/></w:pPr>'
        '<w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/><w:sz w:val="20"/>'
        '<w:lang w:val="en-US"/></w:rPr></w:style>'
    )
    others = (
        f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/><w:basedOn w:val="Normal"/>'
        f"<w:pPr>{block}</w:pPr><w:rPr>{letters}</w:rPr></w:style>"
        for key, (name, block, letters) in _STYLES.items()
    )
    return f"<w:styles {_W}>{normal}{''.join(others)}</w:styles>"
