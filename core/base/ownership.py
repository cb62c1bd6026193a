"""Telling a file that we wrote, and may write again, from someone else's."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError, input_error_from

OwnershipTest = Callable[[Path], bool]

_SEAL = re.compile(rb"<!-- planreview [\w ]+ [0-9a-f]{16} -->")
_MAX_PAGE_BYTES = 200_000_000


def never_ours(path: Path) -> bool:
    return False


def always_ours(path: Path) -> bool:
    """The ownership test for a file that the user asked us to edit, or of which a copy is kept."""
    return True


def ours_by_name(tests: Mapping[str, OwnershipTest]) -> OwnershipTest:
    """An ownership test that picks one of `tests` by the file's name."""
    return lambda path: tests.get(path.name, never_ours)(path)


def is_replaceable(path: Path, ours: OwnershipTest) -> bool:
    """Whether `path` may be written: nothing is there, or an empty file, or one of ours."""
    try:
        return not path.exists() or (path.is_file() and (not path.stat().st_size or ours(path)))
    except OSError as error:
        raise input_error_from(error) from error


def check_replaceable(path: Path, ours: OwnershipTest = never_ours) -> None:
    """Refuse unless `path` may be written. Every write asks this, and long work asks it first too."""
    if not is_replaceable(path, ours):
        raise InputError(
            f"{path} already exists, and is not as this program left it, so it is not replaced. "
            "Move or rename it, or write somewhere else."
        )


@dataclass(frozen=True)
class SealedPage:
    """A kind of web page that we write. Each ends with its own hash, so an edited one is not ours."""

    kind: str
    unsealed_mark: str  # by which to know one from the first release, which has no hash

    def seal(self, html: str) -> bytes:
        """The page's bytes, with their hash in a closing comment."""
        body = html.rstrip().encode("utf-8") + b"\n"
        return body + self._seal(body)

    def is_ours(self, path: Path) -> bool:
        """Whether the file is a page of this kind, as we left it."""
        if path.stat().st_size > _MAX_PAGE_BYTES:
            return False
        content = path.read_bytes()
        if seal := _SEAL.search(content):
            return content[seal.start() :] == self._seal(content[: seal.start()])
        return content[:15].lower() == b"<!doctype html>" and self.unsealed_mark.encode() in content

    def _seal(self, body: bytes) -> bytes:
        return f"<!-- planreview {self.kind} {hashlib.sha256(body).hexdigest()[:16]} -->\n".encode()
