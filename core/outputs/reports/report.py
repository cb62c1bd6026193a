"""report.html: one self-contained, printable page."""

from collections.abc import Mapping
from functools import cache, partial

from markupsafe import Markup

from ...base.ownership import Page
from ...base.wording import amount
from ...gis.grid import COUNTY_CRS, COUNTY_CRS_NAME
from ...model.comments import CommentState
from ...model.facts import FACT_SPECS
from ...model.findings import PERMIT_TITLES, Group, Kind, Status
from ...model.needs import describe_need, is_the_offices
from ...model.review import Review
from ...ordinance.catalogue import OFFICIAL_URL, load_catalogue
from ...ordinance.guidance import HEADING
from ...reviewing.comments import own_comment, request_of
from .. import takeoff
from ..maps.figure import report_map
from .hydrograph_plot import hydrograph_svg
from .pages import linked, render
from .pond_plots import outfall_svg, pond_svg, rating_svg

PLOTTED_STORM_YEARS = 100
REPORT_PAGE = Page("report", "Erosion control and stormwater plan review, Dane County")
RUNOFF_PAGE = Page("runoff check", "<title>Runoff check: ")
# The plots escape the names that they take.
_POND_PLOTS = {
    name: lambda subject, plot=plot: Markup(plot(subject))  # nosec B704
    for name, plot in (("outfall", outfall_svg), ("pond", pond_svg), ("rating", rating_svg))
}


def report_html(review: Review, related: Mapping[str, str] | None = None) -> str:
    """The report's page. `related` are the pages beside it, by their titles."""
    anchors = {clause.anchor for clause in review.clauses}
    catalogue = load_catalogue()

    @cache
    def cite(citation: str) -> str:
        if citation not in catalogue or catalogue[citation].anchor not in anchors:
            return citation
        clause = catalogue[citation]
        return Markup('<a class="clause" href="#{}">{}</a>').format(clause.anchor, clause.citation)

    return render(
        "report.html",
        review=review,
        Group=Group,
        Status=Status,
        permit_titles=PERMIT_TITLES,
        map=report_map(review),
        takeoff=takeoff,
        cite=cite,
        linked=partial(linked, cite=cite),
        needs=_missing_inputs(review),
        related=related,
        manual=HEADING,
        request=request_of(review),
        comments=[
            (own_comment(entry, review), entry)
            for entry in review.comments
            if entry.state is not CommentState.WITHDRAWN
        ],
        citing=_citing_by_anchor(review),
        facts=_stated_facts(review),
        hydrograph=_hydrograph(review),
        pond_plots=_POND_PLOTS,
        official_url=OFFICIAL_URL,
        crs=f"{COUNTY_CRS_NAME}, {COUNTY_CRS}",
    )


def runoff_html(review: Review) -> str:
    """The report's runoff section, as a page of its own."""
    return render("runoff_page.html", review=review, hydrograph=_hydrograph(review), cite=str, Kind=Kind)


def _hydrograph(review: Review) -> Markup:
    """The site's hydrograph as markup. The plot escapes the little text that it takes."""
    return Markup(hydrograph_svg(review.runoff, PLOTTED_STORM_YEARS) if review.runoff else "")  # nosec B704


def _citing_by_anchor(review: Review) -> dict[str, list[tuple[str, str]]]:
    """Under each clause's anchor, the id and title of whatever rests on it."""
    catalogue = load_catalogue()
    citing: dict[str, list[tuple[str, str]]] = {}
    own = (
        own_comment(entry, review) for entry in review.comments if entry.state is not CommentState.WITHDRAWN
    )
    for key, title, clause in (
        *((f.rule, f.title, f.clause) for f in review.findings),
        *((c.key, c.title, c.clause) for c in own),
    ):
        if clause in catalogue:
            citing.setdefault(catalogue[clause].anchor, []).append((key, title))
    return citing


def _missing_inputs(review: Review) -> list[tuple[str, str, list[str]]]:
    """Each missing input, who would supply it, and the findings that wait for it."""
    waiting: dict[str, list[str]] = {}
    for finding in review.group(Group.UNKNOWN):
        for need in finding.needs:
            waiting.setdefault(need, []).append(finding.title)
    return [
        (describe_need(need), "Office" if is_the_offices(need) else "Applicant", titles)
        for need, titles in waiting.items()
    ]


def _stated_facts(review: Review) -> list[tuple[str, str]]:
    def format_fact(value: object, unit: str) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int | float):
            return amount(value, unit)
        return ", ".join(value) if isinstance(value, tuple) else str(value)

    return [
        (spec.label, format_fact(value, spec.unit))
        for key, spec in FACT_SPECS.items()
        if (value := getattr(review.facts, key)) not in (None, ())
        and (value is not False or spec.kind == "yes_no")
    ]
