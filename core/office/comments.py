"""The office's own file of comments: a library to pick from, and its wording of the standard ones."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..base.atomic import write_atomically
from ..base.errors import InputError
from ..base.text import read_toml
from ..base.values import nearest, snake
from ..model.comments import ITEM, Comment
from ..ordinance.catalogue import load_catalogue

MISSING_ITEM = "missing_item"
_SHIPPED = Path(__file__).with_suffix(".toml")
_PARTS = {"title": "title", "found": "text", "to_resolve": "remedy"}
_BLANK = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class StockComment:
    title: str
    text: str
    clause: str = ""


@dataclass(frozen=True)
class OfficeComments:
    library: tuple[StockComment, ...]
    wording: Mapping[str, Mapping[str, str]]
    source: str = ""

    def stock(self, title: str) -> StockComment:
        by_title = {snake(one.title): one for one in self.library}
        if snake(title) not in by_title:
            closest = by_title[nearest(snake(title), by_title)].title
            raise InputError(f"The library has no comment '{title}'. The nearest is '{closest}'.")
        return by_title[snake(title)]

    def check_keys(self, known: Collection[str]) -> None:
        for key in self.wording.keys() - {*known, MISSING_ITEM}:
            raise InputError(
                f"{self.source}: [wording.{key}] is no comment. The nearest is '{nearest(key, known)}'."
            )

    def reworded(self, comment: Comment) -> Comment:
        wording = self.wording.get(MISSING_ITEM if comment.key.startswith(ITEM) else comment.key, {})
        ours = {part: getattr(comment, attribute) for part, attribute in _PARTS.items()}
        theirs: dict[str, Any] = {
            _PARTS[part]: _BLANK.sub(lambda blank: ours[blank[1]], words) for part, words in wording.items()
        }
        return replace(comment, **theirs)


def load_comments(path: Path | None) -> OfficeComments:
    """The office's library comes first, and one of its comments replaces ours of the same title."""
    shipped = _read(_SHIPPED)
    if path is None:
        return shipped
    own = _read(path)
    titles = {snake(one.title) for one in own.library}
    return replace(
        own, library=(*own.library, *(one for one in shipped.library if snake(one.title) not in titles))
    )


def write_comments_template(path: Path) -> None:
    write_atomically(path, _SHIPPED.read_bytes())


def _read(path: Path) -> OfficeComments:
    table = _keys_in(
        read_toml(path, free_text=frozenset([*_PARTS, "text", "clause"])), ("library", "wording"), path
    )
    library, wording = table.get("library", []), table.get("wording", {})
    if not (isinstance(library, list) and isinstance(wording, Mapping)):
        raise InputError(
            f"{path.name}: start each stock comment with [[library]], and each rewording with [wording.ID]."
        )
    return OfficeComments(
        tuple(_stock(row, path) for row in library),
        {snake(key): _wording(parts, path) for key, parts in wording.items()},
        path.name,
    )


def _stock(row: Any, path: Path) -> StockComment:
    row = {key: str(value).strip() for key, value in _keys_in(row, ("title", "text", "clause"), path).items()}
    if not (row.get("title") and row.get("text")):
        raise InputError(f"{path.name}: each [[library]] comment needs a title and a text. Add them.")
    if row.get("clause") and row["clause"] not in load_catalogue():
        raise InputError(
            f"{path.name}: '{row['title']}' cites {row['clause']}, which Chapter 14 lacks. Correct it."
        )
    return StockComment(**row)


def _wording(parts: Any, path: Path) -> dict[str, str]:
    wording = {part: str(words).strip() for part, words in _keys_in(parts, _PARTS, path).items()}
    for blank in (
        blank for words in wording.values() for blank in _BLANK.findall(words) if blank not in _PARTS
    ):
        raise InputError(
            f"{path.name}: {{{blank}}} cannot be filled in. Use {{title}}, {{found}} or {{to_resolve}}."
        )
    return wording


def _keys_in(table: Any, known: Collection[str], path: Path) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise InputError(
            f"{path.name}: {table!r} must stand under a heading, after one of: {', '.join(known)}."
        )
    for key in (key for key in table if snake(key) not in known):
        raise InputError(
            f"{path.name}: '{key}' is not known there. The nearest is '{nearest(snake(key), known)}'."
        )
    return {snake(key): value for key, value in table.items()}
