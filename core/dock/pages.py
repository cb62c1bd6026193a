"""The dock's pages, in the subset of HTML that Qt draws. Everything put into one is escaped.

A link is `scheme:key`, and the dock acts on it: clause:s14-06-1 or fact:plat, for example.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup

from ..cases.deadlines import enforcement_cautions
from ..cases.rounds import first_application_date
from ..model.comments import REQUEST_KEY, ReviewerComment
from ..model.facts import FACT_SPECS
from ..model.findings import PERMIT_TITLES, Decision, Finding
from ..model.needs import describe_need, is_office_need
from ..model.packet import Packet
from ..model.review import Review
from ..office.settings import saved_day_count
from ..ordinance.catalog import OFFICIAL_URL, Catalog, load_catalog
from ..ordinance.clause import Clause
from ..ordinance.figures import figures_as_saved
from ..ordinance.search import NOTHING_FOUND
from ..outputs.case_list import format_days_left
from ..outputs.case_summary import describe_oddities, summarize_case
from ..outputs.letter.permit_documents import document_for
from ..outputs.report.rendering import create_environment, link_citations
from ..reviewing.changes import RoundComparison
from ..reviewing.comments import reviewer_comment
from ..reviewing.questions import open_questions
from ..reviewing.relevance import inputs_to_request
from ..rules.variance import can_be_varied
from .case_view import CaseView
from .draft_facts import DraftFacts
from .findings_outline import OutlineSubject
from .fix_links import DWELLING, house_links, links_for_need, links_to_settle_permit
from .questions import list_questions


@dataclass(frozen=True)
class ThemeColors:
    """The colors of the dock's pages, for a light or a dark theme."""

    link: str
    soft: str
    attention: str
    unknown: str
    applies: str
    judgment: str
    clear: str
    marked: str  # a background


LIGHT = ThemeColors("#0b5cad", "#59636e", "#b3261e", "#8a4b00", "#0b5cad", "#6b3fa0", "#2e6b34", "#fff6d6")
DARK = ThemeColors("#9ccbff", "#98a2ac", "#ffb0a8", "#f5c784", "#9ccbff", "#d9bfff", "#a5dba9", "#38331a")


def permits_page(review: Review, traced: bool = False) -> str:
    links = {permit: links_to_settle_permit(review, permit, traced) for permit in PERMIT_TITLES}
    # That no exemption is claimed is no gap, so only a dispute about one is asked here.
    asked = (key for key in open_questions(review) if key != "exemptions" or key in review.packet.questions())
    questions = list_questions(asked, review.packet)
    return render("permits.html", review=review, links=links, house=house_links(review), questions=questions)


def packet_page(packet: Packet, facts: DraftFacts, review: Review | None, shows_facts: bool) -> str:
    """What leads the Plan tab: the shoreland zone, the declared figures, and what was not read."""
    claim = "The application is for a Chapter 11 shoreland permit, which has its own rules and fee."
    return render(
        "packet.html",
        shoreland=review.shoreland_notice if review else facts.value("seeks_shoreland_permit") and claim,
        facts=shows_facts and {key: facts.value(key) for key in FACT_SPECS},
        questions=list_questions(packet.questions(facts.reviewer), packet),
        documents=[form for form in packet.forms if form.problem],
    )


def subject_page(
    review: Review, subject: OutlineSubject, traced: bool = False, notes: Sequence[Decision] = ()
) -> str:
    """The page of a finding, with its clause and decisions, or of anything else that the outline lists."""
    needs = subject.needs if isinstance(subject, Finding) else ()
    requested = inputs_to_request(review) if getattr(subject, "key", "") == REQUEST_KEY else ()
    cited = {clause.anchor: clause for clause in review.clauses}
    return render(
        "subject.html",
        kind=type(subject).__name__,
        subject=subject,
        notes=notes,
        shown=reviewer_comment(subject, review) if isinstance(subject, ReviewerComment) else subject,
        house=house_links(review) if getattr(subject, "rule", "") == DWELLING else (),
        clause=cited.get(clause_anchor(getattr(subject, "clause", ""))),
        needs=[(describe_need(need), links_for_need(need, traced), is_office_need(need)) for need in needs],
        links=dict.fromkeys(link for need in requested for link in links_for_need(need, traced)),
    )


def checklist_page(review: Review, keys: Collection[str]) -> str:
    items = [item for item in review.checklist if item.key in keys]
    anchors = [clause_anchor(item.key) for item in items]
    clause = next((clause for clause in review.clauses if clause.anchor in anchors), None)
    return render("checklist.html", review=review, items=items, clause=clause)


def figures_page(review: Review, storm_years: int, has_plot: bool = False) -> str:
    return render("figures.html", review=review, years=storm_years, has_plot=has_plot)


def rounds_page(comparison: RoundComparison) -> str:
    rules = {finding.rule for finding in comparison.later.findings}
    return render("rounds.html", comparison=comparison, rules=rules)


def case_page(view: CaseView, review: Review, today: date) -> str:
    case, state = view.status.case, view.case_state
    has_begun = state.has_ended or state.started or not case.own_round.needs_permit
    days = case.days or saved_day_count(review.settings.office)
    return render(
        "case.html",
        view=view,
        case=case,
        today=today,
        cautions=list(enforcement_cautions(figures_as_saved(review.figures), state, days)),
        summary=summarize_case(case),
        oddities=describe_oddities(case),
        asks_for_date=not (first_application_date(case.rounds) or has_begun),
    )


def section_page(catalog: Catalog, clause: Clause | None) -> str:
    """The whole section that holds a clause, with that clause marked; or with None, an introduction."""
    section = clause and [*catalog.ancestors(clause), clause][0]
    return render("ordinance.html", catalog=catalog, section=section, current=clause)


def search_results_page(catalog: Catalog, query: str) -> str:
    found, note = catalog.find_with_note(query)
    return render("ordinance_results.html", catalog=catalog, found=found, note=note, nothing=NOTHING_FOUND)


def clause_anchor(citation: str) -> str:
    """A clause's anchor, or nothing for a citation that is not in the catalog."""
    catalog = load_catalog()
    return catalog[citation].anchor if citation in catalog else ""


def precompile_templates() -> None:
    """Compile every template, so that none is compiled as it is first shown."""
    for file in Path(__file__).with_name("templates").glob("*.html"):
        _environment().get_template(file.name)
    load_catalog()


def _cite(citation: str) -> str:
    anchor, note = clause_anchor(citation), load_catalog().depth_note(citation)
    title = note and Markup(' title="{}"').format(note)
    return Markup('<a href="clause:{}"{}>{}</a>').format(anchor, title, citation) if anchor else citation


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> Environment:
    environment = create_environment(Path(__file__).with_name("templates"))
    environment.filters |= {"cite": _cite, "linked": partial(link_citations, cite=_cite)}
    environment.globals |= {each.__name__: each for each in (can_be_varied, document_for, format_days_left)}
    environment.globals.update(permit_titles=PERMIT_TITLES, official_url=OFFICIAL_URL)
    return environment
