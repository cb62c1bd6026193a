"""The clauses that a review cites, which it holds so that it can be read alone."""

from collections.abc import Iterator
from dataclasses import replace

from ..model.review import CitedClause, Review
from ..ordinance.catalog import Catalog, load_catalog
from ..ordinance.clause import Clause
from ..ordinance.figures import figures_as_saved, fill_in_figures
from ..ordinance.links import CITATION


def lacks_clauses(review: Review) -> bool:
    """Whether the review cites a clause whose text it does not hold."""
    return not _cited_anchors(review) <= {clause.anchor for clause in review.clauses}


def with_clauses(review: Review, catalog: Catalog) -> Review:
    """The review with each clause that it cites, in order. One that it already holds keeps its words."""
    held = {clause.anchor: clause for clause in review.clauses}
    anchors = _cited_anchors(review) | held.keys()
    cited = {c.anchor: _cited_clause(c, catalog, anchors) for c in catalog if c.anchor in anchors}
    return replace(review, clauses=tuple((cited | held).values()))


def describe_duty(review: Review, citation: str) -> str:
    """What a standard asks, in words for a letter and with the review's figures. "" for any other clause.

    The office's official text takes the place of words from the 2017 edition, unless it is a bare heading.
    """
    catalog = load_catalog()
    if citation not in catalog or not (clause := catalog[citation]).duty:
        return ""
    held = next((cited for cited in review.clauses if cited.anchor == clause.anchor), None)
    if clause.from_2017 and held and held.quoted and held.text.strip(" .") != clause.heading:
        return f'The ordinance says: "{" ".join(held.text.split())}"'
    return fill_in_figures(clause.duty, figures_as_saved(review.figures))


def _cited_anchors(review: Review) -> set[str]:
    catalog = load_catalog()
    citing = (review.findings, review.readings, review.changed_figures, review.deadlines, review.comments)
    citations = {item.clause for items in citing for item in items}
    citations |= {"14.15", *(item.key for item in review.checklist)}
    citations |= {named for finding in review.findings for named in CITATION.findall(finding.message)}
    return {catalog[citation].anchor for citation in citations if citation in catalog}


def _cited_clause(clause: Clause, catalog: Catalog, anchors: set[str]) -> CitedClause:
    items = tuple(_sub_items(clause, clause, catalog, anchors))
    names = clause.citation, clause.anchor, clause.heading
    return CitedClause(*names, clause.text, clause.is_quoted, clause.marks, clause.caveat, items)


def _sub_items(cited: Clause, parent: Clause, catalog: Catalog, anchors: set[str]) -> Iterator[str]:
    """All that lies under a clause, however deep, but for what is cited apart."""
    for item in catalog.children(parent):
        if item.anchor not in anchors:
            number = "" if item.citation == cited.citation else f"{item.citation}: "
            kind = " (official text)" if item.is_quoted else " (summary)"
            yield f"{number}{item.text}{'' if item.is_quoted == cited.is_quoted else kind}"
            yield from _sub_items(cited, item, catalog, anchors)
