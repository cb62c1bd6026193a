"""The lists in a letter. They are formatted directly, so that they look right in any office's template."""

from collections.abc import Iterable, Sequence

from ...base.formatting import format_money, format_sentence
from ...model.comments import Comment
from ...model.review import Review
from ..tables.runoff import storms_table
from ..tables.table import Table
from .docx import paragraph_xml, run_xml

_TIGHT = '<w:spacing w:after="40"/>'
_INDENTED = f'{_TIGHT}<w:ind w:left="420"/>'
_NUMBERED = '<w:keepNext/><w:spacing w:before="120" w:after="40"/><w:ind w:left="420" w:hanging="420"/>'
_FEE_LINE = f'<w:keepNext/><w:tabs><w:tab w:val="right" w:leader="dot" w:pos="9360"/></w:tabs>{_TIGHT}'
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
        looks = [f"<w:keepNext/><w:keepLines/>{_INDENTED}"] * (len(parts) - 1) + [_INDENTED]
        lines += [
            _comment_heading(comment),
            *(paragraph_xml(part, properties=look) for part, look in zip(parts, looks, strict=True)),
        ]
    return "".join(lines)


def resolved_xml(items: Sequence[Comment]) -> str:
    """The numbered comments that are resolved, as paragraphs."""
    return "".join(
        _comment_heading(comment) + paragraph_xml(run_xml(comment.text), properties=_INDENTED)
        for comment in items
    )


def _comment_heading(comment: Comment) -> str:
    cited = run_xml(f" ({comment.clause})") if comment.clause else ""
    return paragraph_xml(
        run_xml(f"{comment.number}.", bold=True),
        _TAB,
        run_xml(comment.title, bold=True),
        cited,
        properties=_NUMBERED,
    )


def caption_xml(words: str) -> str:
    return paragraph_xml(run_xml(words, italic=True, size_pt=8.5))


def statements_xml(pairs: Iterable[tuple[str, str]]) -> str:
    """A paragraph for each pair of a lead in bold and its text."""
    return "".join(_statement(lead, words) for lead, words in pairs)


def fee_xml(review: Review) -> str:
    """The fee's lines, total and remarks, as paragraphs."""
    lines = [
        paragraph_xml(run_xml(line.label), _TAB, run_xml(format_money(line.amount)), properties=_FEE_LINE)
        for line in review.fee.lines
    ]
    total_look = _FEE_LINE.replace("<w:keepNext/>", "")
    total = paragraph_xml(
        run_xml("Total, under 14.15", bold=True),
        _TAB,
        run_xml(review.fee.text, bold=True),
        properties=total_look,
    )
    changed = [
        f"{figure.label} is {figure.office} here, not {figure.county}."
        for figure in review.changed_figures
        if figure.clause == "14.15"
    ]
    return "".join(
        [*lines, total, *(paragraph_xml(run_xml(words)) for words in (*review.fee.remarks, *changed))]
    )


def runoff_xml(review: Review) -> str:
    """Our own peaks and volumes, for the applicant's engineer to set beside the model's."""
    total = review.runoff.total if review.runoff else None
    if total is None or all(storm.increase.volume_cuft is None for storm in total.storms):
        return ""
    headings = ("Rain, in", "Peak before, cfs", "Peak after, cfs", "Volume added, cu ft")
    return _table(storms_table(total).select(*headings), (2200, 4300, 6400, 9360))


def _table(table: Table, right_edges: Sequence[int]) -> str:
    """A table set with tabs. `right_edges` are those of its columns after the first, in twips."""
    stops = "".join(f'<w:tab w:val="right" w:pos="{edge}"/>' for edge in right_edges)
    lines = [_TAB.join(run_xml(heading, bold=True) for heading in table.headings)]
    lines += [_TAB.join(map(run_xml, row.cells)) for row in table.rows]
    return paragraph_xml(_BREAK.join(lines), properties=f"<w:keepLines/><w:tabs>{stops}</w:tabs>")


def _statement(lead: str, words: str) -> str:
    return paragraph_xml(
        run_xml(f"{lead} ", bold=True), run_xml(words), properties='<w:spacing w:after="80"/>'
    )
