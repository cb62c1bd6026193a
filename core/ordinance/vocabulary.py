"""Everyday words as the terms that a search compares.

The ordinance page's script repeats `to_ascii`, `split_words`, `stem` and `terms`, from these same tables.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from .tables import read_table

LONGEST_PHRASE = 3
WORD = re.compile(r"\d+(?:\.\d+)?|[a-z]+")
INSIDE_A_WORD = re.compile(r"(\d),(?=\d{3})|'s\b|'(?=(?:t|m|ve)\b)")
# In turn, a word that fits a pattern is cut to its first group, and given the ending.
ENDINGS = (
    (r"(.{2,})ie[sd]", "y"),
    (r"(.{2,}[^su])s", ""),
    (r"(.{3,}iz)ation", ""),
    (r"(.{3,}[acp]t)ion", ""),
    (r"(.{4,})ment", ""),
    (r"(.{6,})ance", ""),
    (r"(.{2,}[^e])(?:ing|ed)", ""),
    (r"(.+([bdgmnprt]))\2", ""),
    (r"(.{3,})e", ""),
)


@dataclass(frozen=True)
class Vocabulary:
    """The words that a search ignores, and those that it takes for one another."""

    ignored: frozenset[str]
    same: Mapping[str, list[str]]  # the stems of a word or phrase, to those that stand for it
    spellings: tuple[str, ...]  # of the words in `same`
    asked_as: Mapping[str, list[str]]  # by clause id

    def terms(self, words: Sequence[str]) -> list[str]:
        """The search terms for some words: stems, with each known phrase replaced by what it stands for."""
        stems, start = [stem(word) for word in words], 0
        terms: list[str] = []
        while start < len(words):
            for length in range(min(LONGEST_PHRASE, len(words) - start), 0, -1):
                if standing_for := self.same.get(" ".join(stems[start : start + length])):
                    break
            if length > 1 or words[start] not in self.ignored:
                terms += standing_for or [stems[start]]
            start += length
        return terms


@cache
def load_vocabulary() -> Vocabulary:
    stored = read_table("vocabulary")
    return Vocabulary(
        ignored=frozenset(stored["ignored"].split()),
        same={" ".join(_stems(phrase)): _stems(group[0]) for group in stored["same"] for phrase in group},
        spellings=tuple(word for group in stored["same"] for phrase in group for word in split_words(phrase)),
        asked_as=stored["asked_as"],
    )


def to_ascii(text: str) -> str:
    """The text as lower-case ASCII, which Python's patterns and a browser's treat alike."""
    bare = re.sub("[\u0300-\u036f\u00ad]", "", unicodedata.normalize("NFKD", text.replace("\u2019", "'")))
    return re.sub("[^!-~]+", " ", bare).lower()


def split_words(text: str) -> list[str]:
    return WORD.findall(INSIDE_A_WORD.sub(r"\1", to_ascii(text)))


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    for pattern, ending in ENDINGS:
        if match := re.fullmatch(pattern, word):
            word = match[1] + ending
    return word


def _stems(phrase: str) -> list[str]:
    return [stem(word) for word in split_words(phrase)]
