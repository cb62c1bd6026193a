"""The lists in a letter. They are formatted directly, so that they look right in any office's template."""

from collections.abc import Collection, Sequence

from ...base.wording import amount, day, hundredths, money, sentence
from ...model.findings import PERMIT_TITLES, STANDARD_KINDS, Finding, Permit, Status
from ...model.review import Review
from ...reviewing.comments import Comment
from .docx import paragraph, run

_TIGHT = '<w:spacing w:after="40"/>'
_INDENTED = f'{_TIGHT}<w:ind w:left="420"/>'
_NUMBERED = '<w:keepNext/><w:spacing w:before="120" w:after="40"/><w:ind w:left="420" w:hanging="420"/>'
_FEE_LINE = f'<w:keepNext/><w:tabs><w:tab w:val="right" w:leader="dot" w:pos="9360"/></w:tabs>{_TIGHT}'
_WHERE_IT_LIES = ("closed_watershed", "cold_water", "five_foot_strip")
_TAB = "<w:r><w:tab/></w:r>"
_BREAK = "<w:r><w:br/></w:r>"


def comments(items: Sequence[Comment]) -> str:
    lines = []
    for comment in items:
        lines += [
            _numbered(comment),
            paragraph(run(comment.text), look=f"<w:keepNext/>{_INDENTED}"),
            paragraph(
                run("Where: ", italic=True), run(sentence(comment.location)), look=f"<w:keepNext/>{_INDENTED}"
            ),
            paragraph(run("To resolve: ", italic=True), run(comment.remedy), look=_INDENTED),
        ]
    return "".join(lines)


def resolved(items: Sequence[Comment]) -> str:
    return "".join(_numbered(comment) + paragraph(run(comment.text), look=_INDENTED) for comment in items)


def permits(review: Review) -> str:
    def verdict(permit: Permit) -> str:
        return "not yet determined" if permit is Permit.UNKNOWN else permit.label.lower()

    return "".join(
        _item(f"{title}: {verdict(review.permits[key])}.", review.permit_reasons[key])
        for key, title in PERMIT_TITLES.items()
    )


def applicable_standards(review: Review) -> str:
    verdicts = {Status.APPLIES: "applies", Status.EXEMPT: "exempt", Status.DOES_NOT_APPLY: "does not apply"}
    return "".join(
        _item(f"{f.title}, {f.clause}: {verdicts.get(f.status, 'not yet determined')}.", f.account)
        for f in _standards(review)
    )


def _standards(review: Review) -> list[Finding]:
    findings = [(permit, f) for permit, kind in STANDARD_KINDS.items() for f in review.of_kind(kind)]
    return [
        f for permit, f in findings if review.permits[permit] is Permit.REQUIRED or f.status is Status.APPLIES
    ]


def other_findings(review: Review, commented: Collection[str]) -> str:
    """Where the site lies, and each decision or note that the letter does not give elsewhere."""
    elsewhere = {*commented, *(finding.rule for finding in _standards(review))}
    return "".join(
        _item(f"{finding.title}, {finding.clause}.", finding.account)
        for finding in review.findings
        if finding.rule not in elsewhere
        and (
            any(not decision.stale for decision in finding.remarks)
            or (finding.rule in _WHERE_IT_LIES and finding.status in (Status.FLAG, Status.APPLIES))
        )
    )


def fee(review: Review) -> str:
    lines = [
        paragraph(run(line.label), _TAB, run(money(line.amount)), look=_FEE_LINE) for line in review.fee.lines
    ]
    total_look = _FEE_LINE.replace("<w:keepNext/>", "")
    total = paragraph(
        run("Total, under 14.15", bold=True), _TAB, run(review.fee.text, bold=True), look=total_look
    )
    changed = [
        f"{figure.label} is {figure.office} here, not {figure.county}." for figure in review.changed_figures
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


def guidance(review: Review) -> str:
    return "".join(
        _item(f"{item.title}.", f"{item.message} Source: {item.source}.")
        for item in review.guidance
        if item.status is Status.FLAG and item.topic != "depression"
    )


def dates(review: Review) -> str:
    needs_permit = Permit.REQUIRED in review.permits.values()
    lines = []
    for deadline in review.deadlines:
        is_appeal = deadline.key == "appeal_days"
        if is_appeal or (needs_permit and deadline.key == "start_within_years"):
            due = f" (by {day(deadline.due)})" if deadline.due else ""
            words = f"{deadline.clause}: {deadline.label}{due} {deadline.rule}."
            if is_appeal and review.county_jurisdiction is not False:
                words += " The county's appeals go to its Land Conservation Committee."
            lines.append(paragraph(run(words)))
    return "".join(lines)


def _numbered(comment: Comment) -> str:
    heading = (
        run(f"{comment.number}.", bold=True),
        _TAB,
        run(comment.title, bold=True),
        run(f" ({comment.clause})"),
    )
    return paragraph(*heading, look=_NUMBERED)


def _item(lead: str, words: str) -> str:
    return paragraph(run(f"{lead} ", bold=True), run(words), look='<w:spacing w:after="80"/>')
