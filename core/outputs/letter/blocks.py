"""The lists in a letter. They are formatted directly, so that they look right in any office's template."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

from ...base.formatting import format_sentence
from ...model.comments import Comment
from ...model.review import Review
from ..tables.runoff import storms_table
from ..tables.site import fee_table
from .docx import paragraph_xml, run_xml

_TIGHT = '<w:spacing w:after="40"/>'
_INDENTED = f'{_TIGHT}<w:ind w:left="420"/>'
_KEPT_WITH_NEXT = f"<w:keepNext/><w:keepLines/>{_INDENTED}"
_NUMBERED = '<w:keepNext/><w:spacing w:before="120" w:after="40"/><w:ind w:left="420" w:hanging="420"/>'
_FEE_LINE = f'<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="9360"/></w:tabs>{_TIGHT}'
_RULE = 'w:val="single" w:sz="4" w:space="2" w:color="8D949E"'
_CARD_LETTERS = 45  # on a line
_CARD_LINE = (
    f"<w:pBdr><w:bottom {_RULE}/><w:between {_RULE}/></w:pBdr>"
    '<w:spacing w:after="20" w:line="240" w:lineRule="auto"/><w:ind w:left="3400" w:hanging="3400"/>'
)
_TAB = "<w:r><w:tab/></w:r>"
_BREAK = "<w:r><w:br/></w:r>"


def comments_xml(items: Sequence[Comment]) -> str:
    """The numbered comments as paragraphs. In each, what to do comes first, and why after it."""
    lines = []
    for comment in items:
        parts = [run_xml(format_sentence(comment.remedy))]
        parts += [run_xml(f"\u2022 {item[:1].upper()}{item[1:]}") for item in comment.items]
        if comment.text:
            parts.append(run_xml("Why: ", italic=True) + run_xml(comment.text))
        if comment.location:
            parts.append(run_xml("Where: ", italic=True) + run_xml(format_sentence(comment.location)))
        lines.append(_comment_heading(comment))
        lines += [paragraph_xml(part, properties=_KEPT_WITH_NEXT) for part in parts[:-1]]
        lines.append(paragraph_xml(parts[-1], properties=_INDENTED))
    return "".join(lines)


def resolved_xml(items: Sequence[Comment]) -> str:
    """The numbered comments that are resolved, as paragraphs."""
    return "".join(_comment_heading(c) + paragraph_xml(run_xml(c.text), properties=_INDENTED) for c in items)


def _comment_heading(comment: Comment) -> str:
    number, title = run_xml(f"{comment.number}.", bold=True), run_xml(comment.title, bold=True)
    clause = run_xml(f" ({comment.clause})") if comment.clause else ""
    return paragraph_xml(number, _TAB, title, clause, properties=_NUMBERED)


def text_xml(*paragraphs: str, bold: bool = False, keep: bool = False) -> str:
    """Plain paragraphs, none split between pages. With `keep`, they stay on the page of what follows."""
    look = "<w:keepNext/><w:keepLines/>" if keep else "<w:keepLines/>"
    return "".join(paragraph_xml(run_xml(words, bold), properties=look) for words in paragraphs)


def caption_xml(words: str) -> str:
    return paragraph_xml(run_xml(words, italic=True, size_pt=8.5))


def statements_xml(pairs: Iterable[tuple[str, str]]) -> str:
    """A paragraph for each pair of a lead in bold and its text."""
    runs = (run_xml(f"{lead} ", bold=True) + run_xml(words) for lead, words in pairs)
    return "".join(paragraph_xml(run, properties='<w:spacing w:after="80"/>') for run in runs)


def card_xml(rows: Mapping[str, str | None]) -> str:
    """A ruled line for each label and its value, to fit one page. One that is unknown is left to write in."""
    values = [
        textwrap.shorten(value or "", 4 * _CARD_LETTERS, placeholder="\u2026") for value in rows.values()
    ]
    size_pt = 11 if sum(len(value) // _CARD_LETTERS for value in values) < 2 else 8.5
    return "".join(
        paragraph_xml(
            run_xml(label, size_pt=size_pt),
            _TAB,
            run_xml(value, True, size_pt=size_pt),
            properties=_CARD_LINE,
        )
        for label, value in zip(rows, values, strict=True)
    )


def fee_xml(review: Review) -> str:
    """The fee's lines, total and remarks, as paragraphs."""
    xml = ""
    for row in fee_table(review, "Total, under 14.15").rows:
        cells = _TAB.join(run_xml(cell, bold=row.is_total) for cell in row.cells)
        xml += paragraph_xml(cells, properties=_FEE_LINE if row.is_total else f"<w:keepNext/>{_FEE_LINE}")
    changed = [figure for figure in review.changed_figures if figure.clause == "14.15"]
    remarks = [f"{figure.label} is {figure.office} here, not {figure.county}." for figure in changed]
    return xml + text_xml(*review.fee.remarks, *remarks)


def runoff_xml(review: Review) -> str:
    """Our own peaks and volumes, for the applicant's engineer to set beside the model's."""
    total = review.runoff.total if review.runoff else None
    if total is None or all(storm.increase.volume_cuft is None for storm in total.storms):
        return ""
    headings = ("Rain, in", "Peak before, cfs", "Peak after, cfs", "Volume added, cu ft")
    table = storms_table(total).select(*headings)
    stops = "".join(f'<w:tab w:val="right" w:pos="{twips}"/>' for twips in (2200, 4300, 6400, 9360))
    lines = [_TAB.join(run_xml(heading, bold=True) for heading in table.headings)]
    lines += [_TAB.join(map(run_xml, row.cells)) for row in table.rows]
    return paragraph_xml(_BREAK.join(lines), properties=f"<w:keepLines/><w:tabs>{stops}</w:tabs>")
