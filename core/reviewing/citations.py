"""The clauses that a review cites, which it holds so that it can be read alone."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..model.review import CitedClause, Review
from ..ordinance.catalogue import Catalogue, load_catalogue
from ..ordinance.clause import Clause
from ..ordinance.links import CITATION


def lacks_clauses(review: Review) -> bool:
    return not _anchors(review) <= {clause.anchor for clause in review.clauses}


def with_clauses(review: Review, catalogue: Catalogue) -> Review:
    """In the chapter's order. One that the review already holds keeps its words."""
    held = {clause.anchor: clause for clause in review.clauses}
    anchors = _anchors(review) | held.keys()
    cited = {c.anchor: _cited(c, catalogue, anchors) for c in catalogue if c.anchor in anchors}
    return replace(review, clauses=tuple((cited | held).values()))


def _anchors(review: Review) -> set[str]:
    catalogue = load_catalogue()
    citing: tuple[Any, ...] = (
        *review.findings,
        *review.readings,
        *review.changed_figures,
        *review.deadlines,
        *review.comments,
    )
    citations = {"14.15", *(item.clause for item in citing), *(item.key for item in review.checklist)}
    citations |= {named for finding in review.findings for named in CITATION.findall(finding.message)}
    return {catalogue[citation].anchor for citation in citations if citation in catalogue}


def _cited(clause: Clause, catalogue: Catalogue, anchors: set[str]) -> CitedClause:
    items = tuple(_items(clause, clause, catalogue, anchors))
    return CitedClause(
        clause.citation,
        clause.anchor,
        clause.heading,
        clause.text,
        clause.is_quoted,
        clause.marks,
        clause.caveat,
        items,
    )


def _items(cited: Clause, parent: Clause, catalogue: Catalogue, anchors: set[str]) -> Iterator[str]:
    """All that lies under a clause, however deep, but for what is cited apart."""
    for item in catalogue.children(parent):
        if item.anchor not in anchors:
            number = "" if item.citation == cited.citation else f"{item.citation}: "
            kind = (
                ""
                if item.is_quoted == cited.is_quoted
                else f" ({'official text' if item.is_quoted else 'summary'})"
            )
            yield f"{number}{item.text}{kind}"
            yield from _items(cited, item, catalogue, anchors)
