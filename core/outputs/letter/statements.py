"""What a letter says of a review, in words for someone who has never seen this product."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from ...base.formatting import format_amount, format_date, format_list
from ...model.comments import REQUEST_KEY, Comment
from ...model.findings import PERMIT_TITLES, STANDARD_KINDS, Finding, PermitStatus, RuleKind, Status
from ...model.review import Review
from ...ordinance.day_count import DayCount
from ...ordinance.figures import figures_as_saved
from ...reviewing import lookup
from ...reviewing.applicant_text import applicant_notes, applicant_text, has_ruling, standard_text
from ...reviewing.next_step import list_items
from ...reviewing.relevance import WHERE_IT_LIES, may_need_permit
from ..takeoff import takeoff_statement

Statement = tuple[str, str]  # a lead in bold, and what follows it

_A_PERMIT = {"erosion": "an erosion control permit", "stormwater": "a stormwater permit"}
_TRIGGERS_IN = {"erosion": "14.06", "stormwater": "14.07"}
_PERMIT_VERDICTS = {
    PermitStatus.REQUIRED: "required",
    PermitStatus.EXEMPT: "exempt",
    PermitStatus.NOT_TRIGGERED: "not required",
    PermitStatus.UNKNOWN: "not yet determined",
}
_VERDICTS = {
    Status.APPLIES: "applies",
    Status.EXEMPT: "exempt",
    Status.DOES_NOT_APPLY: "does not apply",
    Status.MET: "met",
    Status.NOT_MET: "not met",
}
_FOUND = (Status.APPLIES, Status.FLAG)
_MAY_BIND = (*_FOUND, Status.UNKNOWN)


def summary_text(review: Review, leads: bool = True) -> str:
    """A few sentences on which permits are needed, and the fee. Where it `leads`, shoreland comes first."""

    def permits_that_are(*permits: PermitStatus) -> list[str]:
        return [words for key, words in _A_PERMIT.items() if review.permits[key] in permits]

    needed, unsure = permits_that_are(PermitStatus.REQUIRED), permits_that_are(PermitStatus.UNKNOWN)
    spared = permits_that_are(PermitStatus.EXEMPT, PermitStatus.NOT_TRIGGERED)
    project, sentences = "Under Chapter 14, the project" if review.shoreland_notice else "The project", []
    if needed:
        but = "".join(f", but no {words.partition(' ')[2]}" for words in spared)
        sentences.append(f"{project} needs {format_list(needed)}{but}.")
    elif spared:
        sentences.append(f"{project} does not need {format_list(spared, 'or')}.")
    if unsure:
        subject = "it" if sentences else "the project"
        sentences.append(f"We cannot yet tell whether {subject} needs {format_list(unsure, 'or')}.")
    if review.fee.total:
        sentences.append(f"The fee is {review.fee.text}{'' if review.fee.complete else ', and may rise'}.")
    else:
        sentences.append("There is no fee." if review.fee.complete else "The fee is not yet known.")
    if review.settings.as_declared:
        sentences.append("That is on the figures that you declared, which we have not measured.")
    for key, permit in review.permits.items():
        if permit is not PermitStatus.NOT_TRIGGERED:
            offers = lookup.unclaimed_exemptions(review, key)
            sentences += [f"{advice} ({offer.clause})." for offer, advice in offers]
    return " ".join([review.shoreland_notice if leads else "", *sentences]).strip()


def verdict_text(review: Review) -> str:
    """Why a letter that has comments asks for an answer."""
    if PermitStatus.REQUIRED in review.permits.values():
        return "We cannot approve it yet."
    if PermitStatus.UNKNOWN in review.permits.values():
        return "We cannot finish our review yet."
    return "It needs no permit under that chapter, but some of the chapter's rules still apply."


def next_step_text(review: Review, is_notice: bool) -> str:
    """What a notice of deficiencies or a determination amounts to, and what must come before the permit."""
    if not may_need_permit(review):
        return "If the plan changes, ask us again before you start work."
    is_free = review.fee.complete and not review.fee.total
    steps = ["the plan is approved"] if is_notice or is_free or list_items(review) else []
    steps += [] if is_free else ["the fee is paid"]
    if review.permits["stormwater"] is PermitStatus.REQUIRED:
        steps += ["the maintenance agreement is in", "an affidavit is recorded with the Register of Deeds"]
    standing = "our written notice of deficiencies under 14.10(3)" if is_notice else "not a permit"
    return (
        f"This letter is {standing}. Work that needs a permit may not begin without one (14.10(1)). We issue "
        f"it once {format_list(steps)}."
    )


def basis_text(review: Review) -> str:
    """How the areas were measured, and that they are not a survey."""
    if review.settings.as_declared:
        return "The areas in this letter are your own figures, as declared. We have not measured them."
    if review.taken_off:
        return takeoff_statement(review.taken_off)
    if review.is_traced:
        return (
            "We traced the areas in this letter from your plan. They are not a survey, and may differ a "
            "little from your own figures."
        )
    return "We measured the areas in this letter from the files that you sent. They are not a survey."


def permit_statements(review: Review, comments: Sequence[Comment]) -> Iterator[Statement]:
    """Whether each permit is required, and why."""
    for key, title in PERMIT_TITLES.items():
        yield f"{title}: {_PERMIT_VERDICTS[review.permits[key]]}.", _permit_reason(review, key, comments)


def _permit_reason(review: Review, key: str, comments: Sequence[Comment]) -> str:
    permit, triggers = review.permits[key], lookup.permit_triggers(review, key)
    exemptions = lookup.permit_exemptions(review, key)
    if permit is PermitStatus.REQUIRED:
        return " ".join(_text_with_clause(f) for f in triggers if f.status is Status.APPLIES)
    if permit is PermitStatus.EXEMPT:
        return " ".join(_text_with_clause(f) for f in (*exemptions, *triggers) if f.status is Status.EXEMPT)
    if permit is PermitStatus.NOT_TRIGGERED:
        return f"None of the conditions in {_TRIGGERS_IN[key]} is met by the plan as it stands."
    open_ones = {REQUEST_KEY, *(f.rule for f in (*lookup.permit_doubts(review), *triggers, *exemptions))}
    numbers = [str(comment.number) for comment in comments if comment.key in open_ones]
    if not numbers:
        return "It turns on a question that we have still to decide."
    return f"It turns on your answer to comment{'s' if len(numbers) > 1 else ''} {format_list(numbers)}."


def _text_with_clause(finding: Finding) -> str:
    lead = f"{finding.subject.capitalize()}: " if has_ruling(finding) else ""
    return f"{lead}{applicant_text(finding)} See {finding.clause}."


def standard_statements(
    review: Review, comments: Sequence[Comment], in_brief: bool = False
) -> Iterator[Statement]:
    """Each standard with its result or, `in_brief`, those that apply or may. The rest are grouped."""
    numbers = {comment.key: comment.number for comment in comments}
    for key, kind in STANDARD_KINDS.items():
        stated = stated_standards(review, key, in_brief)
        for finding in stated:
            verdict = _VERDICTS.get(finding.status, "not yet determined")
            verdict = "a goal" if finding.judgment and not finding.decided else verdict
            verdict += ", under a variance" if finding.variance else ""
            is_comment = finding.rule in numbers
            words = f"See comment {numbers[finding.rule]}." if is_comment else standard_text(review, finding)
            if finding.status is Status.UNKNOWN and REQUEST_KEY in numbers and finding.remedy:
                words += f" See comment {numbers[REQUEST_KEY]}."
            is_plain = in_brief and verdict in ("applies", "a goal")
            yield f"{finding.title} ({finding.clause}){'' if is_plain else f': {verdict}'}.", words
        is_unknown = review.permits[key] is PermitStatus.UNKNOWN
        rest = [finding for finding in review.of_kind(kind) if finding not in stated]
        if rest and (is_unknown or not in_brief):
            lead = format_list([rest[0].title, *(finding.subject for finding in rest[1:])])
            verdict = "not yet determined" if is_unknown else "not required"
            yield f"{lead}: {verdict}.", f"These come with {_A_PERMIT[key]}."


def stated_standards(review: Review, key: str, in_brief: bool = False) -> list[Finding]:
    """A permit's standards that have more to say than that there is no permit."""
    is_required = review.permits[key] is PermitStatus.REQUIRED
    standards = lookup.permit_standards(review, key)
    if in_brief:
        standards = [f for f in standards if f.status in _MAY_BIND and f.kind is not RuleKind.LIMIT]
    return [f for f in standards if is_required or f.status is Status.APPLIES or f.remarks]


def decision_statements(review: Review, elsewhere: Collection[str]) -> Iterator[Statement]:
    """Where the site lies, and each decision or note that the letter does not give under another heading."""
    stated = {*elsewhere, *(f.rule for key in PERMIT_TITLES for f in stated_standards(review, key))}
    for key, permit in review.permits.items():
        deciding = {PermitStatus.REQUIRED: Status.APPLIES, PermitStatus.EXEMPT: Status.EXEMPT}.get(permit)
        findings = (*lookup.permit_triggers(review, key), *lookup.permit_exemptions(review, key))
        stated |= {finding.rule for finding in findings if finding.status is deciding}
    titles: dict[str, list[str]] = defaultdict(list)  # one answer may settle several findings
    for finding in review.findings:
        tells_where = finding.kind in (*WHERE_IT_LIES, RuleKind.STRIP) and finding.status in _FOUND
        if finding.rule not in stated and (has_ruling(finding) or tells_where):
            is_moot = finding.kind in WHERE_IT_LIES and not review.permits["stormwater"].may_be_required
            so = " With no stormwater permit, this asks nothing of you." if is_moot and tells_where else ""
            titles[standard_text(review, finding) + so].append(f"{finding.title} ({finding.clause}).")
    yield from ((" ".join(leads), words) for words, leads in titles.items())
    for figure in review.changed_figures:
        if figure.clause != "14.15":
            words = f"It is {figure.office} here, where the county has {figure.county}."
            yield f"{figure.label} ({figure.clause}).", words


def note_statements(review: Review, elsewhere: Collection[str]) -> Iterator[Statement]:
    """The reviewer's notes on the findings that are not among those keys."""
    for finding in review.findings:
        if finding.rule not in elsewhere and (remarks := applicant_notes(finding)):
            yield f"{finding.title} ({finding.clause}).", " ".join(remarks)


def guidance_statements(review: Review, has_summary: bool) -> Iterator[Statement]:
    """What is flagged from the county's manual, and bears on the applicant."""
    left_out = {
        "shoreland": has_summary,
        "green_infrastructure": not review.permits["stormwater"].may_be_required,
    }
    for item in review.guidance:
        if item.status is Status.FLAG and not left_out.get(item.topic, item.topic == "depression"):
            yield f"{item.title}.", f"{item.message} ({item.source})"


def deadline_statements(review: Review, days: DayCount) -> Iterator[Statement]:
    """The deadlines to start work and to appeal."""
    for deadline in review.deadlines:
        due = f", by {format_date(deadline.due)}" if deadline.due else ""
        if deadline.key == "start_within_years" and PermitStatus.REQUIRED in review.permits.values():
            yield "Starting work.", f"{deadline.label} {deadline.rule}{due} ({deadline.clause})."
        elif deadline.key == "appeal_days":
            is_this_decision = (deadline.start or date.today()) >= date.today()
            last_day = days.last_day(date.today(), figures_as_saved(review.figures)[deadline.key])
            due = due or f", by {format_date(last_day)}"
            yield "Appeal.", appeal_text(review, due if is_this_decision else "")


def appeal_text(review: Review, due: str) -> str:
    """How to appeal. `due` is a phrase with the last day, or ""."""
    municipal = "follows the municipality's own process (14.16(2))"
    if review.county_jurisdiction is False:
        return f"An appeal {municipal}."
    days = format_amount(review.figures["appeal_days"], "days")
    county = (
        f"You may appeal to the Dane County Land Conservation Committee within {days} of this decision{due}. "
        "File a notice that gives your grounds with both the director and the committee (14.16(1))."
    )
    if review.county_jurisdiction:
        return county
    return f"{county} Where a city or village runs its own program, an appeal {municipal}."
