"""report.html: one self-contained, printable page."""

from functools import partial

from markupsafe import Markup

from ...base.ownership import Page
from ...base.wording import amount
from ...gis.grid import COUNTY_CRS, COUNTY_CRS_NAME
from ...model.facts import FACT_SPECS
from ...model.findings import PERMIT_TITLES, Group, Kind, Status
from ...model.measure_names import MEASURES
from ...model.needs import describe_need, is_the_offices
from ...model.plan import ROLE_LABELS
from ...model.review import Review
from ...ordinance.catalogue import OFFICIAL_URL, load_catalogue
from .. import takeoff
from .hydrograph_plot import hydrograph_svg
from .pages import linked, render
from .site_map import site_map, svg_path

PLOTTED_STORM_YEARS = 100
REPORT_PAGE = Page("report", "Erosion control and stormwater plan review, Dane County")
RUNOFF_PAGE = Page("runoff check", "<title>Runoff check: ")


def report_html(review: Review) -> str:
    anchors = {clause.anchor for clause in review.clauses}
    catalogue = load_catalogue()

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
        measure_labels=MEASURES,
        map=site_map(review),
        takeoff=takeoff,
        svg_path=svg_path,
        role_labels=ROLE_LABELS,
        cite=cite,
        linked=partial(linked, cite=cite),
        needs=_needs(review),
        facts=_facts(review),
        hydrograph=_hydrograph(review),
        official_url=OFFICIAL_URL,
        crs=f"{COUNTY_CRS_NAME}, {COUNTY_CRS}",
    )


def runoff_html(review: Review) -> str:
    """The report's runoff section, as a page of its own."""
    return render("runoff_page.html", review=review, hydrograph=_hydrograph(review), cite=str, Kind=Kind)


def _hydrograph(review: Review) -> Markup:
    """The plot escapes the little text that it takes."""
    return Markup(hydrograph_svg(review.runoff, PLOTTED_STORM_YEARS) if review.runoff else "")  # nosec B704


def _needs(review: Review) -> list[tuple[str, str, list[str]]]:
    """Each missing input, who would supply it, and the findings that wait for it."""
    waiting: dict[str, list[str]] = {}
    for finding in review.group(Group.UNKNOWN):
        for need in finding.needs:
            waiting.setdefault(need, []).append(finding.title)
    return [
        (describe_need(need), "Office" if is_the_offices(need) else "Applicant", titles)
        for need, titles in waiting.items()
    ]


def _facts(review: Review) -> list[tuple[str, str]]:
    def shown(value: object, unit: str) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int | float):
            return amount(value, unit)
        return ", ".join(value) if isinstance(value, tuple) else str(value)

    return [
        (spec.label, shown(value, spec.unit))
        for key, spec in FACT_SPECS.items()
        if (value := getattr(review.facts, key)) not in (None, ())
        and (value is not False or spec.kind == "yes_no")
    ]
