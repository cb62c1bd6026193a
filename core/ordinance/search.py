"""Find clauses by a number, a link, everyday words or a question.

The ordinance page carries the same index and takes the same steps, in ordinance_search.js. A test holds the
two to the same results. Points are whole numbers, so that Python and a browser add them up to the same order.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from .clause import Clause
from .clause_numbers import DEEPER_NOTE, NUMBER_IN_SENTENCE, nearest_id, possible_ids, trim_punctuation
from .vocabulary import load_vocabulary, split_words, to_ascii

# What a term is worth by where the clause has it. Its rarity multiplies that.
_IN_NAME, _IN_TEXT, _IN_HEADING_ABOVE = 8, 6, 4
_AS_WHOLE_NAME = 4  # shared among a name's terms
# A name's points when a search holds all of it: for each term after its first, and for holding nothing else.
_EACH_FURTHER_TERM, _NOTHING_ELSE = 14, 30
_DEFINITION_FIRST = 8

LONGEST_SEARCH = 200
# A clause that lacks some of the words is listed if it has this share of the best one's points.
MIN_PERCENT = 28
SHORTEST_ABBREVIATION, SHORTEST_MISSPELLING = 5, 7
NOTHING_FOUND = (
    "Try other words, or a number such as 14.06(1). Our copy of the chapter has gaps, so the official text "
    "may still cover it."
)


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
            alone = among + _NOTHING_ELSE + (_DEFINITION_FIRST if is_defined else 0)
            names.append((list(name), place, among, alone))

    rarity = {term: math.log(1 + len(clauses) / len(holders)) for term, holders in worth.items()}
    for place, above in enumerate(parents):
        while above is not None:
            credit(headings[above], place, _IN_HEADING_ABOVE)
            above = parents[above]
    by_anchor = {clause.anchor: place for place, clause in enumerate(clauses)}
    by_citation = {trim_punctuation(to_ascii(clause.citation)): places[clause.id] for clause in clauses[::-1]}
    points = {
        term: [(place, round(amount * rarity[term])) for place, amount in holders.items()]
        for term, holders in worth.items()
    }
    commonest_first = [word for word, _ in spellings.most_common()]
    return SearchIndex(list(places), parents, by_anchor, by_citation, points, names, commonest_first)


def search(index: SearchIndex, query: str) -> tuple[list[int], str]:
    """The places of the clauses found, best first, and a note on any word that was not taken as typed."""
    text = to_ascii(query)
    _, mark, anchor = text.rpartition("#")
    if (mark or "-" in anchor) and trim_punctuation(anchor) in index.by_anchor:
        return [index.by_anchor[trim_punctuation(anchor)]], ""
    text = trim_punctuation(text)[:LONGEST_SEARCH]
    if text in index.by_citation:
        return [index.by_citation[text]], ""
    if ids := possible_ids(re.sub(r"[^a-z0-9.()-]", " ", text.rpartition("#")[2])):
        return _places(index, ids)
    numbers = NUMBER_IN_SENTENCE.findall(text)
    cited, deeper = _places(index, [clause_id for number in numbers for clause_id in possible_ids(number)])
    uncited = NUMBER_IN_SENTENCE.sub(" ", text).replace("chapter 14", " ")
    words, note = _correct_words(index, split_words(uncited))
    by_words = _rank(index, set(load_vocabulary().terms(words)))
    within = [place for place in by_words if _is_within(index, place, cited)]
    return list(dict.fromkeys([*within, *cited, *by_words])), f"{deeper} {note}".strip()


def _places(index: SearchIndex, ids: Sequence[str]) -> tuple[list[int], str]:
    """The places of those clauses, and a note on each that finds only its parent."""
    found = {asked: nearest for asked in ids if (nearest := nearest_id(asked, index.ids))}
    notes = (DEEPER_NOTE.format(asked.rstrip(".")) for asked in found if asked not in index.ids)
    return list(map(index.ids.index, found.values())), " ".join(notes)


def _is_within(index: SearchIndex, place: int | None, holders: Sequence[int]) -> bool:
    return place is not None and (place in holders or _is_within(index, index.parents[place], holders))


def _correct_words(index: SearchIndex, typed: Sequence[str]) -> tuple[list[str], str]:
    """The words with abbreviations and misspellings put right, and a note on each change."""
    words, notes = [], []
    for position, word in enumerate(typed):
        terms = load_vocabulary().terms([word])
        is_known = word in index.spellings or all(term in index.points for term in terms)
        corrected = word if is_known else _guess_word(index, word, is_last=position == len(typed) - 1)
        words.append(corrected or word)
        if corrected != word:
            notes.append(f'Read "{word}" as "{corrected}".' if corrected else f'Found no "{word}".')
    return words, " ".join(dict.fromkeys(notes))


def _guess_word(index: SearchIndex, word: str, is_last: bool) -> str | None:
    """The commonest word that starts so, or else that is one slip away. The last may be still being typed."""
    guesses = []
    if is_last or len(word) >= SHORTEST_ABBREVIATION:
        guesses = [known for known in index.spellings if known.startswith(word)]
    if not guesses and len(word) >= SHORTEST_MISSPELLING:
        slips = _one_letter_short(word)
        guesses = [
            known for known in index.spellings if known[0] == word[0] and slips & _one_letter_short(known)
        ]
    return next((known for known in guesses if known not in load_vocabulary().ignored), None)


def _one_letter_short(word: str) -> set[str]:
    return {word[:gap] + word[gap + 1 :] for gap in range(len(word) + 1)}


def _rank(index: SearchIndex, terms: set[str]) -> list[int]:
    terms &= index.points.keys()
    points: Counter[int] = Counter()
    term_counts: Counter[int] = Counter()
    for term in terms:
        for place, worth in index.points[term]:
            points[place] += worth
            term_counts[place] += 1
    name_points: Counter[int] = Counter()
    for name, place, among_others, alone in index.names:
        if terms.issuperset(name):
            name_points[place] = max(name_points[place], alone if len(name) == len(terms) else among_others)
    points += name_points
    least = MIN_PERCENT * max(points.values(), default=0)
    matches = [place for place in points if term_counts[place] == len(terms) or 100 * points[place] >= least]
    return sorted(matches, key=lambda place: (-points[place], place))
