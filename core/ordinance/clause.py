"""One clause of Chapter 14, and the summaries that ship with the product."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from .figures import COUNTY_FIGURES, fill_in_figures
from .tables import read_table

DEFINITIONS = "14.04"
_FROM_2017 = "Our copy lacks part of this clause, so the summary follows the county's 2017 edition."
_LAST_LEVEL = re.compile(r"(\(\w+\)|(?<=\))\d+\.| Table \d+)$")


@dataclass(frozen=True)
class Clause:
    id: str  # our own key, whose number may be wrong: print `citation`
    citation: str
    anchor: str
    heading: str
    summary: str
    parent_id: str | None
    incomplete: bool
    inferred: bool
    doubtful: bool
    caveat: str
    terms: tuple[str, ...] = ()  # of a definition: each wording of its term
    official_text: str | None = None
    duty: str = ""  # what a standard asks, for `fill_in_figures`
    from_2017: bool = False

    @property
    def title(self) -> str:
        return self.citation if self.heading in self.citation else f"{self.citation} {self.heading}"

    @property
    def is_quoted(self) -> bool:
        return self.official_text is not None

    @property
    def text(self) -> str:
        return self.summary if self.official_text is None else self.official_text

    @property
    def marks(self) -> tuple[str, ...]:
        """A few words on each weakness of our source, to show beside the clause."""
        number = "number doubtful" if self.doubtful else "number inferred" if self.inferred else ""
        return tuple(mark for mark in ("source incomplete" if self.incomplete else "", number) if mark)


@cache
def summarized_clauses() -> tuple[Clause, ...]:
    """Every clause in clauses.toml, in the chapter's order."""
    clauses: dict[str, Clause] = {}
    for clause_id, row in read_table("clauses").items():
        last_level = _LAST_LEVEL.search(clause_id)
        parent = clauses[clause_id[: last_level.start()]] if last_level else None
        clauses[clause_id] = _clause_from_row(clause_id, row, parent)
    return tuple(clauses.values())


def _clause_from_row(clause_id: str, row: dict[str, Any], parent: Clause | None) -> Clause:
    heading, doubtful = row["heading"], row.get("doubtful", False)
    terms: tuple[str, ...] = ()
    if parent is None and doubtful:
        citation, anchor = f'Chapter 14, "{heading}"', _slug(heading)
    elif parent is None:
        citation, anchor = clause_id, f"s{_slug(clause_id)}"
    elif parent.id == DEFINITIONS:
        terms = tuple(row.get("terms", [heading.lower()]))
        citation, anchor = f'{DEFINITIONS}, "{heading}"', f"def-{_slug(terms[0])}"
    else:
        citation = parent.citation if doubtful else clause_id
        anchor = f"{parent.anchor}-{_slug(clause_id.removeprefix(parent.id))}"
    return Clause(
        id=clause_id,
        citation=citation,
        anchor=anchor,
        heading=heading,
        summary=row.get("summary") or fill_in_figures(row["duty"], COUNTY_FIGURES),
        parent_id=parent.id if parent else None,
        incomplete=row.get("incomplete", False),
        inferred=not row.get("confirmed", False),
        doubtful=doubtful,
        caveat=row.get("caveat", _FROM_2017 if "from_2017" in row else ""),
        terms=terms,
        duty=row.get("duty", ""),
        from_2017="from_2017" in row,
    )


def _slug(words: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", words.lower()))
