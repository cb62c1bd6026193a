"""Sorting loose one-layer files into projects, by what their names share apart from the role."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ...base.parsing import snake_case
from ...intake.layers.names import parse_layer_name
from ...model.plan import Role

NameKey = tuple[str, ...]  # the words of a project's name, in lower case
OfficeNames = Mapping[str, Sequence[str]]  # the office's own names for layers, by role

_WORD = re.compile(r"\d+|[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+")
_CAD_LAYER = re.compile(r"(?i)(?<![a-z])[cvl]-[a-z]{4}(?![a-z])")
_VERSION_WORDS = ("v", "r", "rev", "ver", "version")
_NUMBERED = ("phase", "ph", *_VERSION_WORDS)
_MAX_ROLE_WORDS = 7


@dataclass(frozen=True)
class FileGroup:
    """The loose files, by their stems, that make up one submission."""

    key: NameKey
    name: str  # as one of its files spells it; empty where they are named for their roles alone
    stems: tuple[str, ...]
    is_complete: bool  # it has the two layers that every review needs


@dataclass(frozen=True)
class _Split:
    """One way to read a file's name as a project and a role."""

    name: str
    role: Role | None


def name_key(name: str) -> NameKey:
    """A name's words in lower case, whatever separates them."""
    return tuple(word.casefold() for word in _WORD.findall(unicodedata.normalize("NFC", name)))


def group_loose_files(stems: Iterable[str], office_names: OfficeNames) -> list[FileGroup]:
    """Sort stems into projects. `oak_drive_site` may be Oak Drive's or Oak's, so the other names decide."""
    splits = {stem: _splits(stem, office_names) for stem in sorted(stems)}
    roles_by_key: dict[NameKey, list[Role | None]] = defaultdict(list)
    for readings in splits.values():
        for key, split in readings.items():
            roles_by_key[key].append(split.role)

    def score(key: NameKey) -> tuple[bool, int, int]:
        if _is_complete(roles_by_key[key]):
            return True, len(key), 0
        return False, len(roles_by_key[key]), -len(key)

    complete = {key for key, roles in roles_by_key.items() if _is_complete(roles)}
    for stem in splits:
        if complete.isdisjoint(splits[stem]) and _is_spare_layer(stem, complete, office_names):
            splits[stem] = {}
    members: dict[NameKey, list[str]] = defaultdict(list)
    for stem, readings in splits.items():
        if readings:
            members[max(readings, key=score)].append(stem)
    _rejoin(members, splits)
    for stem in (stem for stem, readings in splits.items() if not readings):
        words = name_key(stem)
        starts = [words[:length] for length in range(len(words), 0, -1)]
        # Among files that are named for their roles alone, contours.shp is one more layer.
        members[next((key for key in (*starts, ()) if key in members), words)].append(stem)
    groups = []
    for key, names in members.items():
        name = splits[names[0]][key].name if splits[names[0]] else names[0]
        roles = [splits[stem][key].role for stem in names if splits[stem]]
        groups.append(FileGroup(key, name, tuple(sorted(names)), _is_complete(roles)))
    return groups


def _is_complete(roles: Sequence[Role | None]) -> bool:
    return Role.DISTURBED in roles and (Role.SITE in roles or Role.PARCELS in roles)


def _is_spare_layer(stem: str, complete: Collection[NameKey], office_names: OfficeNames) -> bool:
    """Whether the only role in a name is part of its project's, as in lot_12_contours."""
    words = name_key(stem)
    length = next((n for n in range(len(words), 0, -1) if words[:n] in complete), None)
    return length is not None and not _splits("_".join(words[length:]), office_names)


def _rejoin(members: dict[NameKey, list[str]], splits: Mapping[str, Mapping[NameKey, _Split]]) -> None:
    """Merge a project into a shorter-named one that lacks its layers.

    `oak_proposed_site` and `oak_proposed_lod` pass for a project, leaving out Oak's other layers.
    """
    could_be: dict[NameKey, list[NameKey]] = defaultdict(list)
    for key, member_stems in members.items():
        for shorter in set.intersection(*(set(splits[stem]) for stem in member_stems)) - {key}:
            could_be[shorter].append(key)
    for key in sorted(members, key=len, reverse=True):
        if key in members and len(could_be[key]) == 1 and could_be[key][0] in members:
            other = could_be[key][0]
            is_lacking = not _is_complete([splits[stem][key].role for stem in members[key]])
            if is_lacking and all(key in splits[stem] for stem in members[other]):
                members[key] += members.pop(other)


def _splits(stem: str, office_names: OfficeNames) -> dict[NameKey, _Split]:
    """What is left of a name when each run of words that could name a role is taken out."""
    stem = unicodedata.normalize("NFC", stem)
    words = list(_WORD.finditer(stem))
    lower = [word[0].casefold() for word in words]
    found: dict[NameKey, _Split] = {}
    for first in range(len(words)):
        for last in range(first, min(first + _MAX_ROLE_WORDS, len(words))):
            start, end = words[first].start(), words[last].end()
            names_role, role = _role_of(stem[start:end], lower[first : last + 1], office_names)
            if names_role:
                name = (stem[:start].rstrip(" _-.") + stem[end:]).strip(" _-.")
                found.setdefault((*lower[:first], *lower[last + 1 :]), _Split(name, role))
    return found


def _role_of(text: str, words: Sequence[str], office_names: OfficeNames) -> tuple[bool, Role | None]:
    """Whether the text names a kind of layer and nothing else, and the role where that is settled."""
    for role, names in office_names.items():
        if any(snake_case(name) == snake_case(text) or _fits_pattern(text, name) for name in names):
            return True, Role(role)
    reading = parse_layer_name(re.sub(r"(?i)(?<![a-z])(ver|version)(?![a-z])", "rev", text))
    is_surface = reading.looks_impervious or reading.may_be_drive
    for before, word in zip(["", *words], words, strict=False):
        # A number or a lone letter tells one project from the next: lot_12_site, block_a_site.
        is_status = (is_surface and word in "epx") or _CAD_LAYER.match(text) is not None
        is_mark = word.isdigit() or (len(word) == 1 and not is_status and word not in _VERSION_WORDS)
        if is_mark and before not in _NUMBERED:
            return False, None
    if (reading.role or is_surface) and not reading.unknown_words:
        return True, reading.role
    grade = {"proposed", "finished", "surface", "grade", "grading", "dem", "fg"}
    return set(words) <= grade and parse_layer_name(text, True).role is not None, Role.PROPOSED_SURFACE


def _fits_pattern(text: str, pattern: str) -> bool:
    """Whether the text fits an office's pattern, less its outer stars, which would take in the project."""
    return fnmatchcase(text.lower(), pattern.lower().strip("*").strip(" _-"))
