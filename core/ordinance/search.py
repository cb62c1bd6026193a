"""Finding clauses by a number, a link, everyday words or a question.

The ordinance page takes the same steps in ordinance_search.js. A test holds the two to the same results.
"""

import re
from collections import Counter
from collections.abc import Sequence

from .numbers import NUMBER_IN_SENTENCE, possible_ids, trim_punctuation
from .search_index import SearchIndex
from .vocabulary import load_vocabulary, split_words, to_ascii

LONGEST_SEARCH = 200
# A clause that lacks some of the words is listed if it has this share of the best one's points.
LEAST_PERCENT = 28
SHORTEST_ABBREVIATION, SHORTEST_MISSPELLING = 5, 7
NOTHING_FOUND = (
    "Try other words, or a number such as 14.06(1). Our copy of the chapter has gaps, so the official text "
    "may still cover it."
)


def search(index: SearchIndex, query: str) -> tuple[list[int], str]:
    """The places of the clauses found, best first, and a note on any word that was not taken as typed."""
    text = to_ascii(query)
    _, mark, anchor = text.rpartition("#")
    if (mark or "-" in anchor) and trim_punctuation(anchor) in index.by_anchor:
        return [index.by_anchor[trim_punctuation(anchor)]], ""
    text = trim_punctuation(text)[:LONGEST_SEARCH]
    if text in index.by_citation:
        return [index.by_citation[text]], ""
    if ids := possible_ids(re.sub(r"[^a-z0-9.()-]", " ", text)):
        return _places(index, ids), ""
    numbers = NUMBER_IN_SENTENCE.findall(text)
    cited = _places(index, [clause_id for number in numbers for clause_id in possible_ids(number)])
    words, note = _correct_words(
        index, split_words(NUMBER_IN_SENTENCE.sub(" ", text).replace("chapter 14", " "))
    )
    by_words = _rank(index, set(load_vocabulary().terms(words)))
    within = [place for place in by_words if _is_within(index, place, cited)]
    return list(dict.fromkeys([*within, *cited, *by_words])), note


def _places(index: SearchIndex, ids: Sequence[str]) -> list[int]:
    return [index.ids.index(clause_id) for clause_id in ids if clause_id in index.ids]


def _is_within(index: SearchIndex, place: int | None, holders: Sequence[int]) -> bool:
    return place is not None and (place in holders or _is_within(index, index.parents[place], holders))


def _correct_words(index: SearchIndex, typed: Sequence[str]) -> tuple[list[str], str]:
    """The words with abbreviations and misspellings put right, and a note on each change."""
    words, notes = [], []
    for position, word in enumerate(typed):
        is_known = word in index.spellings or all(
            term in index.points for term in load_vocabulary().terms([word])
        )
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
    least = LEAST_PERCENT * max(points.values(), default=0)
    matches = [place for place in points if term_counts[place] == len(terms) or 100 * points[place] >= least]
    return sorted(matches, key=lambda place: (-points[place], place))
