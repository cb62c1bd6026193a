"""The office's own file of comments: a library to pick from, and its wording of the standard ones."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..base.atomic import write_atomically
from ..base.errors import InputError
from ..base.keys import Dialect, Keys, in_file, never_blank
from ..base.text import read_toml
from ..base.values import nearest, snake
from ..model.comments import ITEM, Comment
from ..ordinance.catalogue import load_catalogue

MISSING_ITEM = "missing_item"
_SHIPPED = Path(__file__).with_suffix(".toml")
_PARTS = {"title": "title", "found": "text", "to_resolve": "remedy"}
_DIALECT = Dialect(never_blank, last_wins=True)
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
    table = read_toml(path, free_text=frozenset([*_PARTS, "text", "clause"]))
    top = Keys(table, ("library", "wording"), in_file(path.name), dialect=_DIALECT)
    wording = top.section("wording", None)
    return OfficeComments(
        tuple(map(_stock, top.sections("library", ("title", "text", "clause")))),
        {key: _wording(wording.section(key, _PARTS)) for key in wording},
        path.name,
    )


def _texts(keys: Keys) -> dict[str, str]:
    return {key: str(value).strip() for key, value in keys.values.items()}


def _stock(keys: Keys) -> StockComment:
    row = _texts(keys)
    if not (row.get("title") and row.get("text")):
        raise InputError(f"{keys.where()} needs a title and a text. Add them.")
    if row.get("clause") and row["clause"] not in load_catalogue():
        raise InputError(
            f"{keys.where()}, '{row['title']}', cites {row['clause']}, which Chapter 14 lacks. Correct it."
        )
    return StockComment(**row)


def _wording(keys: Keys) -> dict[str, str]:
    wording = _texts(keys)
    for part, words in wording.items():
        if unknown := [blank for blank in _BLANK.findall(words) if blank not in _PARTS]:
            fault = f"has {{{unknown[0]}}}, which cannot be filled in."
            raise keys.refusal(part, f"{fault} Use {{title}}, {{found}} or {{to_resolve}}.")
    return wording
