"""A clause's text in runs, with its cross-references and defined terms picked out."""

import re
from collections.abc import Iterator, Mapping

from .clause import Clause
from .clause_numbers import SUBDIVISION, nearest_id, possible_ids

TextRun = tuple[str, Clause | None]
_Span = tuple[int, int, Clause]

CITATION = re.compile(rf"\b14\.\d\d(?: Table \d|(?:\(\w{{1,2}}\))+{SUBDIVISION})")
_LEVELS = r"(?:\((?:\d{1,2}|[a-z])\))+"
_REFERENCE = re.compile(
    rf"(?<![\d.$])(?P<whole>14\.\d\d(?!\d)(?: Table \d| ?{_LEVELS}(?:\d{{1,2}}\.(?:[a-z]\.)?)?)?)"
    rf"|\b(?:par\.|paragraphs?|sub\.|subsections?) (?P<nearby>{_LEVELS})"
)
_FURTHER = re.compile(rf"(?:,? (?:and|or)|,) ({_LEVELS})")
# Everyday phrases in which a defined word does not carry its defined meaning.
_NOT_TERMS = ("site plan", "common plan", "conservation plan", "maintenance plan", "plan review", "fill up")


class Linker:
    """Finds the cross-references and defined terms in a clause's text."""

    def __init__(self, by_id: Mapping[str, Clause]) -> None:
        self._by_id = by_id
        self._by_term = {term.lower(): clause for clause in by_id.values() for term in clause.terms}
        longest_first = sorted([*self._by_term, *_NOT_TERMS], key=len, reverse=True)
        choices = "|".join(map(re.escape, longest_first))
        self._terms = re.compile(rf"(?<![\w-])({choices})s?(?![\w-])", re.IGNORECASE)

    def runs(self, clause: Clause) -> list[TextRun]:
        """The clause's text in pieces, each with the clause that it links to, if any."""
        text, position = clause.text, 0
        runs: list[TextRun] = []
        spans = [*self._references(clause), *self._defined_terms(clause)]
        for start, end, target in sorted(spans, key=lambda span: span[0]):
            runs += [(text[position:start], None), (text[start:end], target)]
            position = end
        runs.append((text[position:], None))
        return [run for run in runs if run[0]]

    def _references(self, clause: Clause) -> Iterator[_Span]:
        for match in _REFERENCE.finditer(clause.text):
            if match["whole"]:
                span, target_id = match.span("whole"), possible_ids(match["whole"])[0]
            else:
                span, target_id = match.span("nearby"), _resolve_relative(clause.id, match["nearby"])
            while nearest := nearest_id(target_id, self._by_id):
                yield *span, self._by_id[nearest]
                further = _FURTHER.match(clause.text, span[1])
                if not further:
                    break
                span, target_id = further.span(1), _resolve_relative(target_id, further[1])

    def _defined_terms(self, clause: Clause) -> Iterator[_Span]:
        """The first use of each term, except within its own definition."""
        seen = {clause.id, clause.parent_id}
        for match in self._terms.finditer(clause.text):
            target = self._by_term.get(match[1].lower())
            if target and target.id not in seen:
                seen.add(target.id)
                yield *match.span(), target


def _resolve_relative(clause_id: str, levels: str) -> str:
    """What "(2)(a)" or "(b)" means when written in, or just after, the clause `clause_id`."""
    section, *own = re.split(r"(?=\()", clause_id)
    return section + ("" if levels[1].isdigit() else "".join(own[:1])) + levels
