"""The letter template that ships with the product, built from letter.txt: one paragraph a line."""

import re
import tomllib
from pathlib import Path

from ...base.atomic import write_atomically
from . import docx
from .docx import DOCUMENT_PART, DocxParts, marks_in, paragraph_xml, run_xml

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_FIXED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_STYLES_PART = "word/styles.xml"
_HEADING_STYLE = re.compile(rb'(?i)styleId=("\w+")[^>]*><w:name w:val="heading 1"')
_STANDARDS_LINES = ("{{#standards}}", "Heading: Standards to meet", "{{standards}}", "{{/standards}}")


def default_template() -> DocxParts:
    """The parts of a Word file that holds every kind of letter and paper."""
    lines = Path(__file__).with_name("letter.txt").read_text("utf-8").splitlines()
    parts = {name: _XML + xml.replace("\n", "") for name, xml in _FIXED["parts"].items()}
    parts[DOCUMENT_PART] = parts[DOCUMENT_PART].replace("BODY", "".join(map(_template_paragraph, lines)))
    return {name: xml.encode() for name, xml in parts.items()}


def marks_shown(parts: DocxParts, kind: str) -> set[str]:
    """The placeholders that a template has for one kind of letter on a plan."""
    others = "|".join({"deficiency", "determination", "preliminary", "permit"} - {kind})
    marks = " ".join(marks_in(parts[DOCUMENT_PART].decode()))
    return set(re.sub(rf"#({others})\b.*?/\1\b", "", marks).split())


def upgrade_template(parts: DocxParts) -> DocxParts:
    """An office's template with what its notice of deficiencies lacks, if an earlier release wrote it."""
    xml, shown = parts[DOCUMENT_PART].decode(), marks_shown(parts, "deficiency")
    marks = _FIXED["fixed_sentences"]
    sentence = re.compile("|".join(re.escape(words).replace(r"\ ", r"\s+") for words in marks))
    xml = docx.replace_text(xml, sentence, lambda found: marks[" ".join(found[0].split())])
    ends = [found for found in docx.PARAGRAPH.finditer(xml) if "deficiency" in "".join(marks_in(found[0]))]
    if ends and "#letter" not in shown:
        first = ["{{shoreland}}"] if "summary" in shown else []
        last = [*(() if "fee" in shown else ["{{fee}}"]), *(() if "standards" in shown else _STANDARDS_LINES)]
        head, tail = ("".join(map(_template_paragraph, lines)) for lines in (first, last))
        if style := _HEADING_STYLE.search(parts.get(_STYLES_PART, b"")):  # Word renames it as it saves
            tail = tail.replace('"Heading"', style[1].decode())
        start, end = ends[0].end(), ends[-1].start()
        xml = xml[:start] + head + xml[start:end] + tail + xml[end:]
    return parts | {DOCUMENT_PART: xml.encode()}


def write_letter_template(path: Path) -> None:
    """Save the standard letter template, for an office to edit."""
    write_atomically(path, docx.zip_parts(default_template()))


def _template_paragraph(line: str) -> str:
    style, _, words = line.partition(": ")
    if f'styleId="{style}"' in _FIXED["parts"][_STYLES_PART]:
        return paragraph_xml(run_xml(words), properties=f'<w:pStyle w:val="{style}"/>')
    return paragraph_xml(run_xml(line))
