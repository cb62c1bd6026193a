"""The lists in a letter. They are formatted directly, so that they look right in any office's template."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from ...base.formatting import format_money, format_sentence
from ...model.comments import Comment
from ...model.review import Review
from ..tables.runoff import storms_table
from .docx import paragraph_xml, run_xml

_KEPT = "<w:keepNext/><w:keepLines/>"
_TIGHT = '<w:spacing w:after="40"/>'
_INDENTED = f'{_TIGHT}<w:ind w:left="420"/>'
_BULLETED = f'{_TIGHT}<w:ind w:left="660" w:hanging="240"/>'
_HANGING = '<w:ind w:left="420" w:hanging="420"/>'
_NUMBERED = f'<w:spacing w:before="120" w:after="40"/>{_HANGING}'
_FEE_LINE = f'<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="9360"/></w:tabs>{_TIGHT}'
_RULE = 'w:val="single" w:sz="4" w:space="2" w:color="8D949E"'
_CARD_LETTERS = 45  # on a line
_CARD_LINE = (
    f"<w:pBdr><w:bottom {_RULE}/><w:between {_RULE}/></w:pBdr>"
    '<w:spacing w:after="20" w:line="240" w:lineRule="auto"/><w:ind w:left="3400" w:hanging="3400"/>'
)


def comments_xml(items: Sequence[Comment]) -> str:
    """The numbered comments as paragraphs. In each, what to do comes first, and why after it."""
    numbers, xml = [comment.number for comment in items], "".join(map(_comment_xml, items))
    if numbers != list(range(1, len(items) + 1)):
        xml += caption_xml("A comment keeps its number throughout, so some numbers are skipped.")
    return xml


def _comment_xml(comment: Comment) -> str:
    title = run_xml(f"{comment.number}.\t{comment.title}", bold=True) + run_xml(comment.cited)
    parts = [(title, _NUMBERED), (run_xml(format_sentence(comment.remedy)), _INDENTED)]
    parts += [(run_xml(f"\u2022\t{item[:1].upper()}{item[1:]}"), _BULLETED) for item in comment.items]
    for lead, words in (("Why: ", comment.text), ("Where: ", comment.location)):
        if words:
            parts.append((run_xml(lead, italic=True) + run_xml(format_sentence(words)), _INDENTED))
    *kept, (last, last_look) = parts
    xml = "".join(paragraph_xml(runs, properties=_KEPT + look) for runs, look in kept)
    return xml + paragraph_xml(last, properties=last_look)


def resolved_xml(items: Sequence[Comment]) -> str:
    """A line for each numbered comment that is resolved."""
    lines = (
        f"{comment.number}.\t{comment.title}{comment.cited}. {comment.text}".strip() for comment in items
    )
    return "".join(paragraph_xml(run_xml(line), properties=_TIGHT + _HANGING) for line in lines)


def text_xml(*paragraphs: str, bold: bool = False, keep: bool = False) -> str:
    """Plain paragraphs, none split between pages. With `keep`, they stay on the page of what follows."""
    look = _KEPT if keep else "<w:keepLines/>"
    return "".join(paragraph_xml(run_xml(words, bold), properties=look) for words in paragraphs)


def caption_xml(words: str) -> str:
    return paragraph_xml(run_xml(words, italic=True, size_pt=8.5))


def statements_xml(pairs: Iterable[tuple[str, str]]) -> str:
    """A paragraph for each pair of a lead in bold and its text."""
    runs = (run_xml(f"{lead} ", bold=True) + run_xml(words) for lead, words in pairs)
    return "".join(paragraph_xml(run, properties='<w:spacing w:after="80"/>') for run in runs)


def card_xml(rows: Mapping[str, str | None]) -> str:
    """A ruled line for each label and its value, to fit one page. None has no line, and "" is to write in."""
    known = {label: value for label, value in rows.items() if value is not None}
    values = [textwrap.shorten(value, 4 * _CARD_LETTERS, placeholder="\u2026") for value in known.values()]
    size_pt = 11 if sum(len(value) // _CARD_LETTERS for value in values) < 2 else 8.5
    run = partial(run_xml, size_pt=size_pt)
    lines = (run(f"{label}\t") + run(value, bold=True) for label, value in zip(known, values, strict=True))
    return "".join(paragraph_xml(line, properties=_CARD_LINE) for line in lines)


def fee_xml(review: Review) -> str:
    """The fee's lines, total and remarks, as paragraphs. Earlier releases saved lines for 0 sq ft."""
    fee = review.fee
    lines = (f"{line.label.removeprefix('0 new and ')}\t{format_money(line.amount)}" for line in fee.lines)
    runs = [run_xml(line) for line in lines if not line.startswith("0 ")]
    xml = "".join(paragraph_xml(run, properties=_KEPT + _FEE_LINE) for run in runs)
    xml += xml and paragraph_xml(run_xml(f"Total, under 14.15\t{fee.text}", bold=True), properties=_FEE_LINE)
    changed = [figure for figure in review.changed_figures if figure.clause == "14.15"]
    remarks = [f"{figure.label} is {figure.office} here, not {figure.county}." for figure in changed]
    if not xml:  # a fee that is not known at all needs no word that it may rise
        return text_xml(*(remark for remark in fee.remarks if not remark.startswith("The fee may")))
    return xml + text_xml(*fee.remarks, *remarks)


def runoff_xml(review: Review) -> str:
    """Our own peaks and volumes, for the applicant's engineer to set beside the model's."""
    total = review.runoff.total if review.runoff else None
    if total is None or all(storm.increase.volume_cuft is None for storm in total.storms):
        return ""
    headings = ("Rain, in", "Peak before, cfs", "Peak after, cfs", "Volume added, cu ft")
    table = storms_table(total).select(*headings)
    stops = "".join(f'<w:tab w:val="right" w:pos="{twips}"/>' for twips in (2200, 4300, 6400, 9360))
    rows = "".join("\n" + "\t".join(row.cells) for row in table.rows)
    runs = run_xml("\t".join(table.headings), bold=True), run_xml(rows)
    return paragraph_xml(*runs, properties=f"<w:keepLines/><w:tabs>{stops}</w:tabs>")
