"""report.html: one self-contained, printable page."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

from markupsafe import Markup

from ...base.formatting import format_amount
from ...base.ownership import SealedPage
from ...gis.units import COUNTY_CRS, COUNTY_CRS_NAME
from ...model.comments import Comment, CommentState
from ...model.facts import FACT_SPECS
from ...model.findings import PERMIT_TITLES, FindingGroup, RuleKind, RuleTopic, Status
from ...model.needs import describe_need, is_office_need
from ...model.review import Review
from ...ordinance.catalog import OFFICIAL_URL, load_catalog
from ...ordinance.guidance import GUIDANCE_HEADING
from ...reviewing.comments import information_request, missing_items, reviewer_comment
from ...reviewing.lookup import findings_about
from ..maps.figure import erosion_map, report_map
from ..takeoff import error_statement, sheet_overlays, takeoff_statement
from .plots import hydrograph_svg, outfall_svg, pond_svg, rating_svg, soil_loss_svg
from .rendering import link_citations, render_page

PLOTTED_STORM_YEARS = 100
REPORT_PAGE = SealedPage("report", "Erosion control and stormwater plan review, Dane County")
RUNOFF_PAGE = SealedPage("runoff check", "<title>Runoff check: ")


def report_html(review: Review, related: Mapping[str, str] | None = None) -> str:
    """The report's page. `related` are the pages beside it, by their titles."""
    entries = [entry for entry in review.comments if entry.state is not CommentState.WITHDRAWN]
    comments = [reviewer_comment(entry, review) for entry in entries]
    takeoff = review.taken_off

    cite = cache(partial(clause_link, review))
    return render_page(
        "report.html",
        review=review,
        Group=FindingGroup,
        Status=Status,
        permit_titles=PERMIT_TITLES,
        map=report_map(review) if "site" in review.layers else None,
        erosion_map=erosion_map(review) if "runoff_ground" in review.layers else None,
        takeoff_text=takeoff and [takeoff_statement(takeoff), takeoff.scale_check, error_statement(takeoff)],
        overlays=sheet_overlays(review),
        cite=cite,
        linked=partial(link_citations, cite=cite),
        needs=_missing_inputs(review),
        related=related,
        manual=GUIDANCE_HEADING,
        request=information_request(review),
        missing=missing_items(review),
        comments=list(zip(comments, entries, strict=True)),
        citing=_citing_by_anchor(review, comments),
        facts=_stated_facts(review),
        hydrograph=_hydrograph(review),
        pond_findings=findings_about(review, RuleTopic.PONDS),
        pond_plots={"outfall": outfall_svg, "pond": pond_svg, "rating": rating_svg},
        soil_loss_svg=soil_loss_svg,
        official_url=OFFICIAL_URL,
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
    plot = _hydrograph(review)
    return render_page("runoff_page.html", review=review, hydrograph=plot, cite=str, Kind=RuleKind)


def _hydrograph(review: Review) -> str:
    return hydrograph_svg(review.runoff, PLOTTED_STORM_YEARS) if review.runoff else ""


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


def _missing_inputs(review: Review) -> list[tuple[str, str, list[str]]]:
    """Each missing input, who would supply it, and the findings that wait for it."""
    waiting: dict[str, list[str]] = {}
    for finding in review.group(FindingGroup.UNKNOWN):
        for need in finding.needs:
            waiting.setdefault(need, []).append(finding.title)
    return [
        (describe_need(need), "Office" if is_office_need(need) else "Applicant", titles)
        for need, titles in waiting.items()
    ]


def _stated_facts(review: Review) -> list[tuple[str, str, str]]:
    def format_fact(value: object, unit: str) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int | float):
            return format_amount(value, unit)
        return ", ".join(value) if isinstance(value, tuple) else str(value)

    def source(key: str) -> str:
        return (
            review.packet.source(key) if review.packet.documents and key not in review.settings.facts else ""
        )

    return [
        (spec.label, format_fact(value, spec.unit), source(key))
        for key, spec in FACT_SPECS.items()
        if (value := getattr(review.facts, key)) not in (None, ())
        and (value is not False or spec.kind == "yes_no")
    ]
