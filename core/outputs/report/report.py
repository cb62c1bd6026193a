"""report.html: one self-contained, printable page."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache, partial

from markupsafe import Markup

from ...base.formatting import format_amount, format_date
from ...base.ownership import SealedPage
from ...gis.units import COUNTY_CRS, COUNTY_CRS_NAME
from ...model.comments import Comment, CommentState
from ...model.facts import EXEMPTION_LABELS, FACT_SPECS, USE_WORDS, FactKind, LandUse
from ...model.findings import Finding, FindingGroup, RuleKind, RuleTopic
from ...model.plan import ROLE_LABELS
from ...model.review import Review
from ...ordinance.catalog import load_catalog
from ...reviewing.comments import raised_comments, reviewer_comment
from ...reviewing.lookup import findings_about
from ...reviewing.next_step import list_items
from ...reviewing.relevance import inputs_to_request, matters, missing_inputs, office_gaps, urgency
from ..maps.figure import erosion_map, report_map
from ..takeoff import error_statement, sheet_overlays, takeoff_statement
from .rendering import link_citations, render_page

_CANNOT_MATTER = "No permit, standard or fee waits for these"
REPORT_PAGE = SealedPage("report", "Erosion control and stormwater plan review, Dane County")
RUNOFF_PAGE = SealedPage("runoff check", "<title>Runoff check: ")


def report_html(review: Review, related: Mapping[str, str] | None = None) -> str:
    """The report's page. `related` are the pages beside it, by their titles."""
    entries = {entry.key: entry for entry in review.comments if entry.state is not CommentState.WITHDRAWN}
    comments = [reviewer_comment(entry, review) for entry in entries.values()]
    cite, takeoff = cache(partial(clause_link, review)), review.taken_off
    blocking = {item.key: item for item in list_items(review)}
    raised = sorted(
        raised_comments(review), key=lambda c: (urgency(c.key), c.key not in blocking, not c.remedy)
    )
    is_past_deciding = any(finding.is_past_deciding for finding in review.findings)
    listed = blocking if is_past_deciding else {comment.key for comment in raised}
    return render_page(
        "report.html",
        review=review,
        Group=FindingGroup,
        role_labels=ROLE_LABELS,
        map=report_map(review) if "site" in review.layers else None,
        erosion_map=erosion_map(review) if "runoff_ground" in review.layers else None,
        takeoff_text=takeoff and [takeoff_statement(takeoff), takeoff.scale_check, error_statement(takeoff)],
        overlays=sheet_overlays(review),
        cite=cite,
        linked=partial(link_citations, cite=cite),
        depth_note=load_catalog().depth_note,
        unchecked=_unchecked_by_cause(review),
        related=related,
        raised=raised,
        blocking=blocking,
        decisions=[item for key, item in blocking.items() if key not in listed],
        comments=comments,
        entries=entries,
        citing=_citing_by_anchor(review, comments),
        facts=_stated_facts(review),
        pond_findings=findings_about(review, RuleTopic.PONDS),
        crs=f"{COUNTY_CRS_NAME}, {COUNTY_CRS}",
    )


def clause_link(review: Review, citation: str, page: str = "") -> str:
    """A citation as a link to its clause in the review's report, if the report has it."""
    catalog = load_catalog()
    clause = catalog.get(citation)
    if clause is None or all(cited.anchor != clause.anchor for cited in review.clauses):
        return citation
    link = Markup('<a class="clause" href="{}#{}" title="{}">{}</a>')
    words = clause.citation if citation == clause.id else citation
    return link.format(page, clause.anchor, catalog.depth_note(citation) or clause.heading, words)


def runoff_html(review: Review) -> str:
    """The report's runoff section, as a page of its own."""
    return render_page("runoff_page.html", review=review, cite=str, Kind=RuleKind)


def _citing_by_anchor(review: Review, comments: Sequence[Comment]) -> dict[str, list[tuple[str, str]]]:
    """Under each clause's anchor, the id and title of whatever rests on it."""
    catalog = load_catalog()
    citing: dict[str, list[tuple[str, str]]] = {}
    items = [(finding.rule, finding.title, finding.clause) for finding in review.findings]
    items += [(comment.key, comment.title, comment.clause) for comment in comments]
    for key, title, clause in items:
        if clause in catalog:
            citing.setdefault(catalog[clause].anchor, []).append((key, title))
    return citing


def _unchecked_by_cause(review: Review) -> dict[str, list[Finding]]:
    """The findings that could not be checked, by cause. Those under "" are each shown in full."""
    causes = {finding.rule: cause for cause, findings in office_gaps(review).items() for finding in findings}
    waiting = missing_inputs(review)
    causes |= {
        f.rule: "Waiting for the applicant" for need in inputs_to_request(review) for f in waiting[need]
    }
    grouped: dict[str, list[Finding]] = {}
    for finding in review.group(FindingGroup.UNKNOWN):
        cause = causes.get(finding.rule, "" if matters(finding, review) else _CANNOT_MATTER)
        grouped.setdefault("" if finding.remarks else cause, []).append(finding)
    return dict(sorted(grouped.items(), key=lambda group: group[0] == _CANNOT_MATTER))


def _stated_facts(review: Review) -> Iterator[tuple[str, str, str]]:
    """Each fact's label, value and, where a document gave it, source."""
    for key, spec in FACT_SPECS.items():
        value = getattr(review.facts, key)
        if value not in (None, ()) and (value is not False or spec.kind is FactKind.YES_NO):
            is_from_packet = review.packet.documents and key not in review.settings.facts
            yield (
                spec.label,
                _format_fact(value, spec.unit),
                review.packet.source(key) if is_from_packet else "",
            )


def _format_fact(value: object, unit: str) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return format_amount(value, unit)
        case date():
            return format_date(value)
        case LandUse():
            return USE_WORDS[value]
        case tuple():
            return ", ".join(EXEMPTION_LABELS[exemption].lower() for exemption in value)
    return str(value)
