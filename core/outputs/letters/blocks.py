"""The lists in a letter. They are formatted directly, so that they look right in any office's template."""

from collections.abc import Iterable, Sequence

from ...base.wording import amount, hundredths, money, sentence
from ...model.comments import Comment
from ...model.review import Review
from .docx import paragraph, run

_TIGHT = '<w:spacing w:after="40"/>'
_INDENTED = f'{_TIGHT}<w:ind w:left="420"/>'
_NUMBERED = '<w:keepNext/><w:spacing w:before="120" w:after="40"/><w:ind w:left="420" w:hanging="420"/>'
_FEE_LINE = f'<w:keepNext/><w:tabs><w:tab w:val="right" w:leader="dot" w:pos="9360"/></w:tabs>{_TIGHT}'
_TAB = "<w:r><w:tab/></w:r>"
_BREAK = "<w:r><w:br/></w:r>"


def comments(items: Sequence[Comment]) -> str:
    """What to do comes first, and why after it."""
    lines = []
    for comment in items:
        parts = [run(sentence(comment.remedy))]
        parts += [run(f"\u2022 {item[:1].upper()}{item[1:]}") for item in comment.items]
        parts += [run("Why: ", italic=True) + run(comment.text)] * bool(comment.text)
        parts += [run("Where: ", italic=True) + run(sentence(comment.location))] * bool(comment.location)
        looks = [f"<w:keepNext/><w:keepLines/>{_INDENTED}"] * (len(parts) - 1) + [_INDENTED]
        lines += [
            _numbered(comment),
            *(paragraph(part, look=look) for part, look in zip(parts, looks, strict=True)),
        ]
    return "".join(lines)


def resolved(items: Sequence[Comment]) -> str:
    return "".join(_numbered(comment) + paragraph(run(comment.text), look=_INDENTED) for comment in items)


def _numbered(comment: Comment) -> str:
    cited = run(f" ({comment.clause})") if comment.clause else ""
    return paragraph(
        run(f"{comment.number}.", bold=True), _TAB, run(comment.title, bold=True), cited, look=_NUMBERED
    )


def caption(words: str) -> str:
    return paragraph(run(words, italic=True, size_pt=8.5))


def statements(said: Iterable[tuple[str, str]]) -> str:
    return "".join(_item(lead, words) for lead, words in said)


def fee(review: Review) -> str:
    lines = [
        paragraph(run(line.label), _TAB, run(money(line.amount)), look=_FEE_LINE) for line in review.fee.lines
    ]
    total_look = _FEE_LINE.replace("<w:keepNext/>", "")
    total = paragraph(
        run("Total, under 14.15", bold=True), _TAB, run(review.fee.text, bold=True), look=total_look
    )
    changed = [
        f"{one.label} is {one.office} here, not {one.county}."
        for one in review.changed_figures
        if one.clause == "14.15"
    ]
    return "".join([*lines, total, *(paragraph(run(words)) for words in (*review.fee.remarks, *changed))])


def runoff(review: Review) -> str:
    """Our own peaks and volumes, for the applicant's engineer to set beside the model's."""
    storms = review.runoff.total.storms if review.runoff else ()
    if not any(storm.increase.volume_cuft is not None for storm in storms):
        return ""
    stops = "".join(f'<w:tab w:val="right" w:pos="{at}"/>' for at in (2200, 4300, 6400, 9360))
    look = f"<w:keepLines/><w:tabs>{stops}</w:tabs>"
    rows = [["Storm", "Rain, in", "Peak before, cfs", "Peak after, cfs", "Added volume, cu ft"]]
    for storm in storms:
        figures = (storm.rain_in, storm.before.peak_cfs, storm.after.peak_cfs)
        rows.append([f"{storm.years}-year", *map(hundredths, figures), amount(storm.increase.volume_cuft)])
    lines = (_TAB.join(run(cell, bold=row is rows[0]) for cell in row) for row in rows)
    return paragraph(_BREAK.join(lines), look=look)


def _item(lead: str, words: str) -> str:
    return paragraph(run(f"{lead} ", bold=True), run(words), look='<w:spacing w:after="80"/>')
