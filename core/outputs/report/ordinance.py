"""The whole clause catalog as one page that works offline."""

from pathlib import Path
from typing import Any

from ...base.atomic import write_atomically
from ...base.ownership import SealedPage
from ...base.version import VERSION
from ...ordinance import clause_numbers, search, vocabulary
from ...ordinance.catalog import Catalog
from .rendering import render_page

_PAGE = SealedPage("ordinance", "<title>Dane County Chapter 14: erosion control and stormwater management")


def ordinance_html(catalog: Catalog) -> str:
    return render_page(
        "ordinance.html",
        catalog=catalog,
        any_quoted=any(clause.is_quoted for clause in catalog),
        version=VERSION,
        tables=_search_tables(catalog),
        nothing_found=search.NOTHING_FOUND,
    )


def _search_tables(catalog: Catalog) -> dict[str, Any]:
    """All that the search knows, so that the page's script holds only its steps."""
    words = vocabulary.load_vocabulary()
    return {
        "index": vars(catalog.index),
        "vocabulary": {"ignored": sorted(words.ignored), "same": words.same, "endings": vocabulary.ENDINGS},
        "patterns": {
            "prefix": clause_numbers.PREFIX.pattern,
            "table": clause_numbers.TABLE.pattern,
            "number": clause_numbers.NUMBER.pattern,
            "in_a_sentence": clause_numbers.NUMBER_IN_SENTENCE.pattern,
            "last_level": clause_numbers.LAST_LEVEL.pattern,
            "word": vocabulary.WORD.pattern,
            "inside_a_word": vocabulary.INSIDE_A_WORD.pattern,
        },
        "deeper_note": clause_numbers.DEEPER_NOTE,
        "limits": {
            "longest_phrase": vocabulary.LONGEST_PHRASE,
            "longest_search": search.LONGEST_SEARCH,
            "min_percent": search.MIN_PERCENT,
            "shortest_abbreviation": search.SHORTEST_ABBREVIATION,
            "shortest_misspelling": search.SHORTEST_MISSPELLING,
        },
    }


def write_ordinance_page(path: Path, catalog: Catalog) -> Path:
    write_atomically(path, _PAGE.seal(ordinance_html(catalog)), _PAGE.is_ours)
    return path
