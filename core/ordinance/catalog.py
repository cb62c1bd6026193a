"""Every clause of Chapter 14: summarized, or quoted from a text that the office supplies."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from .clause import Clause, summarized_clauses
from .clause_numbers import DEEPER_NOTE, nearest_id, possible_ids
from .links import Linker, TextRun
from .official_text import read_official_text
from .search import SearchIndex, build_index, search

OFFICIAL_URL = "https://www.danecounty.gov/documents/pdf/ordinances/ch014.pdf"


class Catalog:
    """The clauses in the chapter's order, looked up by id or citation."""

    def __init__(self, clauses: Iterable[Clause]) -> None:
        self._by_id = {clause.id: clause for clause in clauses}
        self._by_anchor = {clause.anchor: clause for clause in self}
        self._by_citation: dict[str, Clause] = {}
        self._children: dict[str | None, list[Clause]] = {}
        for clause in self:
            self._by_citation.setdefault(clause.citation.casefold(), clause)
            self._children.setdefault(clause.parent_id, []).append(clause)

    def __iter__(self) -> Iterator[Clause]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def __contains__(self, citation_or_id: str) -> bool:
        return self.get(citation_or_id) is not None

    def __getitem__(self, citation_or_id: str) -> Clause:
        if clause := self.get(citation_or_id):
            return clause
        raise KeyError(citation_or_id)

    def get(self, citation_or_id: str) -> Clause | None:
        """The clause with that id or citation, or the parent of one that is deeper than our copy.

        Of several with one citation, it is the one that holds the rest.
        """
        if clause := self._by_id.get(citation_or_id) or self._by_citation.get(citation_or_id.casefold()):
            return clause
        ids = possible_ids(citation_or_id)
        return self._by_id.get(nearest_id(ids[0], self._by_id) or "") if len(ids) == 1 else None

    def depth_note(self, citation: str) -> str:
        """A sentence for a citation that finds only its parent, or else nothing."""
        clause, ids = self.get(citation), possible_ids(citation)
        return DEEPER_NOTE.format(ids[0].rstrip(".")) if clause and ids and clause.id not in ids else ""

    @property
    def sections(self) -> list[Clause]:
        return list(self._children[None])

    def by_anchor(self, anchor: str) -> Clause:
        return self._by_anchor[anchor]

    def children(self, clause: Clause) -> list[Clause]:
        return list(self._children.get(clause.id, ()))

    def descendants(self, clause: Clause) -> list[Clause]:
        return [below for child in self.children(clause) for below in (child, *self.descendants(child))]

    def ancestors(self, clause: Clause) -> list[Clause]:
        """The clauses that hold this one, its section first."""
        if clause.parent_id is None:
            return []
        parent = self._by_id[clause.parent_id]
        return [*self.ancestors(parent), parent]

    def find(self, query: str) -> list[Clause]:
        """The clause with that number, citation or link; or else those on the words, best first."""
        return self.find_with_note(query)[0]

    def find_with_note(self, query: str) -> tuple[list[Clause], str]:
        """As `find`, with a note that names each word that was read as another, or that no clause has."""
        places, note = search(self.index, query)
        return [self._by_id[self.index.ids[place]] for place in places], note

    def breadcrumb(self, clause: Clause) -> str:
        """The headings above a clause, since "Plat" or "Large enough" says little alone."""
        return " > ".join(above.heading for above in self.ancestors(clause))

    @cached_property
    def index(self) -> SearchIndex:
        return build_index(list(self))

    def linked_runs(self, clause: Clause) -> list[TextRun]:
        """The clause's text in runs. A cross-reference or defined term carries the clause that it means."""
        return self._linker.runs(clause)

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self._by_id)


def load_catalog(official_text: Path | None = None) -> Catalog:
    """The catalog of summaries, with the office's official text where a file of it is given."""
    if official_text is None:
        return _summary_catalog()
    quoted = read_official_text(official_text)
    return Catalog(_with_text(clause, quoted.get(clause.id)) for clause in summarized_clauses())


def _with_text(clause: Clause, text: str | None) -> Clause:
    """The clause as the office quotes it. That displaces the 2017 edition, and any word of it."""
    return replace(clause, official_text=text, caveat="" if text and clause.from_2017 else clause.caveat)


@cache
def _summary_catalog() -> Catalog:
    return Catalog(summarized_clauses())
