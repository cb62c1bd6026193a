"""Whether a surface's name says that it is the ground today or the finished grade."""

import re

from ..base.values import snake

_EXISTING = re.compile(r"eg|og|ex|exg|ext?g|exst|exist\w*|orig\w*|pre|topo\w*|survey\w*")
_FINISHED = re.compile(r"fg|pg|pr|prop|proposed\w*|finish\w*|final|design|post")
# These lie under the finished grade, or are one surface less another.
_NEITHER = re.compile(
    r"vol\w*|vs|cut|fill|compar\w*|diff\w*|datum|sub|subgrade|subbase|strip\w*|rock|bedrock|water"
)


def is_finished_grade(name: str) -> bool | None:
    """False for the existing ground, and None where the name does not tell."""
    words = re.findall(r"[a-z]+", snake(name))
    existing, finished, neither = (
        any(map(kind.fullmatch, words)) for kind in (_EXISTING, _FINISHED, _NEITHER)
    )
    return None if neither or existing == finished else finished
