"""Telling a file that we wrote, and may write again, from someone else's."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError, refusal_of

Ours = Callable[[Path], bool]

_SEAL = re.compile(rb"<!-- planreview [\w ]+ [0-9a-f]{16} -->")
_LARGEST_PAGE_BYTES = 200_000_000


def never(path: Path) -> bool:
    return False


def always(path: Path) -> bool:
    """For a file that the user asked us to edit, or one of which a copy is kept."""
    return True


def by_name(tests: Mapping[str, Ours]) -> Ours:
    return lambda path: tests.get(path.name, never)(path)


def is_free(path: Path, ours: Ours) -> bool:
    try:
        return not path.exists() or (path.is_file() and (not path.stat().st_size or ours(path)))
    except OSError as error:
        raise refusal_of(error) from error


def check_free(path: Path, ours: Ours = never) -> None:
    """Every write asks this. Long work asks it first too."""
    if not is_free(path, ours):
        raise InputError(
            f"{path} already exists, and is not as this program left it, so it is not replaced. "
            "Move or rename it, or write somewhere else."
        )


@dataclass(frozen=True)
class Page:
    """A kind of web page. Each ends with its own hash, so one that a person has edited is theirs."""

    kind: str
    unsealed_mark: str  # by which to know one from the first release, which has no hash

    def sealed(self, html: str) -> bytes:
        body = html.rstrip().encode("utf-8") + b"\n"
        return body + self._seal(body)

    def is_ours(self, path: Path) -> bool:
        if path.stat().st_size > _LARGEST_PAGE_BYTES:
            return False
        content = path.read_bytes()
        if seal := _SEAL.search(content):
            return content[seal.start() :] == self._seal(content[: seal.start()])
        return content[:15].lower() == b"<!doctype html>" and self.unsealed_mark.encode() in content

    def _seal(self, body: bytes) -> bytes:
        return f"<!-- planreview {self.kind} {hashlib.sha256(body).hexdigest()[:16]} -->\n".encode()
