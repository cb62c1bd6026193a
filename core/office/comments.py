"""The office's own file of comments: a library to pick from, and its wording of the standard ones."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..base.atomic import write_atomically
from ..base.errors import InputError
from ..base.keys import Dialect, Keys, never_blank, toml_key_namer
from ..base.parsing import closest_match, snake_case
from ..base.text import read_toml
from ..model.comments import CHECKLIST_PREFIX, Comment
from ..ordinance.catalog import load_catalog

MISSING_ITEM = "missing_item"
_SHIPPED = Path(__file__).with_suffix(".toml")
_PARTS = {"title": "title", "found": "text", "to_resolve": "remedy"}
_DIALECT = Dialect(never_blank, last_wins=True)
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class LibraryComment:
    title: str
    text: str
    clause: str = ""


@dataclass(frozen=True)
class OfficeComments:
    """A library of comments, and the office's wording of the standard ones by key and part."""

    library: tuple[LibraryComment, ...]
    wording: Mapping[str, Mapping[str, str]]
    source: str = ""

    def library_comment(self, title: str) -> LibraryComment:
        """The library's comment of that title, or a refusal that names the nearest."""
        by_title = {snake_case(comment.title): comment for comment in self.library}
        if snake_case(title) not in by_title:
            closest = by_title[closest_match(snake_case(title), by_title)].title
            raise InputError(f"The library has no comment '{title}'. The nearest is '{closest}'.")
        return by_title[snake_case(title)]

    def check_keys(self, known: Collection[str]) -> None:
        """Refuse a wording whose key is none of the `known` comments'."""
        for key in self.wording.keys() - {*known, MISSING_ITEM}:
            raise InputError(
                f"{self.source}: [wording.{key}] is no comment. The nearest is '{closest_match(key, known)}'."
            )

    def reword(self, comment: Comment) -> Comment:
        """The comment in the office's own wording, where it has one."""
        key = MISSING_ITEM if comment.key.startswith(CHECKLIST_PREFIX) else comment.key
        standard = {part: getattr(comment, attribute) for part, attribute in _PARTS.items()}
        changes: dict[str, Any] = {
            _PARTS[part]: _PLACEHOLDER.sub(lambda placeholder: standard[placeholder[1]], words)
            for part, words in self.wording.get(key, {}).items()
        }
        return replace(comment, **changes)


def load_comments(path: Path | None) -> OfficeComments:
    """Read the office's comments, then add ours, less any whose title the office has used."""
    shipped = _read_file(_SHIPPED)
    if path is None:
        return shipped
    own = _read_file(path)
    titles = {snake_case(comment.title) for comment in own.library}
    others = [comment for comment in shipped.library if snake_case(comment.title) not in titles]
    return replace(own, library=(*own.library, *others))


def write_comments_template(path: Path) -> None:
    write_atomically(path, _SHIPPED.read_bytes())


def _read_file(path: Path) -> OfficeComments:
    table = read_toml(path, free_text=frozenset([*_PARTS, "text", "clause"]))
    top = Keys(table, ("library", "wording"), toml_key_namer(path.name), dialect=_DIALECT)
    wording = top.section("wording", None)
    return OfficeComments(
        tuple(map(_read_library_comment, top.sections("library", ("title", "text", "clause")))),
        {key: _read_wording(wording.section(key, _PARTS)) for key in wording},
        path.name,
    )


def _text_values(keys: Keys) -> dict[str, str]:
    return {key: str(value).strip() for key, value in keys.values.items()}


def _read_library_comment(keys: Keys) -> LibraryComment:
    row = _text_values(keys)
    if not (row.get("title") and row.get("text")):
        raise InputError(f"{keys.location()} needs a title and a text. Add them.")
    if row.get("clause") and row["clause"] not in load_catalog():
        raise InputError(
            f"{keys.location()}, '{row['title']}', cites {row['clause']}, which Chapter 14 lacks. Correct it."
        )
    return LibraryComment(**row)


def _read_wording(keys: Keys) -> dict[str, str]:
    wording = _text_values(keys)
    for part, words in wording.items():
        if unknown := [name for name in _PLACEHOLDER.findall(words) if name not in _PARTS]:
            fault = f"has {{{unknown[0]}}}, which cannot be filled in."
            raise keys.error(part, f"{fault} Use {{title}}, {{found}} or {{to_resolve}}.")
    return wording
