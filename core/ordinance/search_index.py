"""What each word and phrase is worth to each clause, as plain data that the ordinance page carries too.

Points are whole numbers, so that Python and a browser add them up to the same order.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from .clause import Clause
from .numbers import NUMBER_IN_SENTENCE, trim_punctuation
from .vocabulary import load_vocabulary, split_words, to_ascii

# What a term is worth by where the clause has it. Its rarity multiplies that.
_IN_NAME, _IN_TEXT, _IN_HEADING_ABOVE = 8, 6, 4
_AS_WHOLE_NAME = 4  # shared among a name's terms
# A name's points when a search holds all of it: for each term after its first, and for holding nothing else.
_EACH_FURTHER_TERM, _NOTHING_ELSE = 14, 30
_DEFINITION_FIRST = 8


@dataclass(frozen=True)
class SearchIndex:
    """The points that each search term gives each clause. A clause is known by its place in the catalog."""

    ids: list[str]
    parents: list[int | None]
    by_anchor: dict[str, int]
    by_citation: dict[str, int]
    points: dict[str, list[tuple[int, int]]]  # by term: a clause, and its points
    names: list[tuple[list[str], int, int, int]]  # terms, their clause, points among others, points alone
    spellings: list[str]  # every word, the commonest first


def build_index(clauses: Sequence[Clause]) -> SearchIndex:
    places = {clause.id: place for place, clause in enumerate(clauses)}
    parents = [places[clause.parent_id] if clause.parent_id else None for clause in clauses]
    spellings = Counter(load_vocabulary().spellings)

    def terms_in(text: str) -> list[str]:
        words = split_words(NUMBER_IN_SENTENCE.sub(" ", to_ascii(text)))
        spellings.update(word for word in words if word.isalpha())
        return load_vocabulary().terms(words)

    worth: defaultdict[str, dict[int, float]] = defaultdict(dict)

    def credit(terms: Sequence[str], place: int, amount: float) -> None:
        for term in terms:
            worth[term][place] = max(amount, worth[term].get(place, 0))

    names, headings = [], [terms_in(clause.heading) for clause in clauses]
    for place, clause in enumerate(clauses):
        own_names = [headings[place], *map(terms_in, clause.terms)]
        everyday_names = [terms_in(phrase) for phrase in load_vocabulary().asked_as.get(clause.id, ())]
        credit(terms_in(f"{clause.summary} {clause.official_text or ''}"), place, _IN_TEXT)
        for terms in filter(None, own_names):
            credit(terms, place, _IN_NAME + _AS_WHOLE_NAME / len(terms))
        for terms in everyday_names:
            credit(terms, place, _IN_NAME + _AS_WHOLE_NAME if len(terms) == 1 else _IN_TEXT)
        for name in sorted({tuple(sorted(set(terms))) for terms in [*own_names, *everyday_names] if terms}):
            among = _EACH_FURTHER_TERM * (len(name) - 1)
            is_defined = bool(clause.terms) and any(set(name) == set(terms) for terms in own_names)
            names.append(
                (list(name), place, among, among + _NOTHING_ELSE + (_DEFINITION_FIRST if is_defined else 0))
            )

    rarity = {term: math.log(1 + len(clauses) / len(holders)) for term, holders in worth.items()}
    for place, above in enumerate(parents):
        while above is not None:
            credit(headings[above], place, _IN_HEADING_ABOVE)
            above = parents[above]
    return SearchIndex(
        ids=list(places),
        parents=parents,
        by_anchor={clause.anchor: place for place, clause in enumerate(clauses)},
        by_citation={
            trim_punctuation(to_ascii(clause.citation)): places[clause.id] for clause in reversed(clauses)
        },
        points={
            term: [(place, round(amount * rarity[term])) for place, amount in holders.items()]
            for term, holders in worth.items()
        },
        names=names,
        spellings=[word for word, _ in spellings.most_common()],
    )
