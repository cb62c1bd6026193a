"""Picks and placements as people type them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...base.errors import InputError
from ...base.parsing import parse_period, snake_case
from ...model.plan import IMPERVIOUS_ROLES, Role
from ...model.takeoff import Pick, Placement, Takeoff
from ..layers.cleaning import LINE_ROLES

PICKED_ROLES = (
    Role.SITE,
    Role.PARCELS,
    Role.DISTURBED,
    *IMPERVIOUS_ROLES,
    *LINE_ROLES,
    Role.SEDIMENT_TRAPS,
    Role.TRACKING_PADS,
)
_NUMBER = r"\s*([-+]?(?:\d{1,12}\.?\d*|\.\d+)(?:e-\d+)?)\s*"
_POINT_PAIR = re.compile(f"{_NUMBER},{_NUMBER}={_NUMBER},{_NUMBER}")


def parse_takeoff(
    picks: Iterable[str] | Mapping[str, str | Sequence[str]], place: Sequence[str] = ()
) -> Takeoff:
    """A takeoff from typed picks (each ROLE=ID, or ids by role) and a typed placement."""
    if isinstance(picks, Mapping):
        by_role = {role: [ids] if isinstance(ids, str) else ids for role, ids in picks.items()}
        picks = [f"{role}={name}" for role, ids in by_role.items() for name in ids]
    words = [picks] if isinstance(picks, str) else picks
    return Takeoff(tuple(dict.fromkeys(map(parse_pick, words))), parse_placement(place) if place else None)


def parse_pick(word: str) -> Pick:
    """Parse ROLE=ID, then :cut or :clip, or for a surface :KIND, :built=DATE, :removed or :[dis]connected."""
    role_name, _, rest = word.partition("=")
    name, *details = (part.strip() for part in rest.split(":"))
    if not name or snake_case(role_name) not in PICKED_ROLES:
        roles = ", ".join(PICKED_ROLES)
        raise InputError(f"Cannot read the pick '{word}'. Write ROLE=ID, where ROLE is one of {roles}.")
    pick = Pick(Role(snake_case(role_name)), name.lower())
    for detail in filter(None, details):
        if detail.lower() == "cut" and pick.role not in LINE_ROLES:
            pick = replace(pick, is_cut=True)
        elif detail.lower() == "clip" and pick.role not in (Role.SITE, Role.PARCELS):
            pick = replace(pick, is_clipped=True)
        elif pick.role in IMPERVIOUS_ROLES:
            pick = _with_detail(pick, detail, word)
        else:
            raise InputError(f"The pick '{word}' has '{detail}', which {pick.role} does not take. Remove it.")
    if (pick.built or pick.removed) and pick.role is not Role.IMPERVIOUS_EXISTING:
        advice = "Remove that part."
        raise InputError(f"In the pick '{word}', only an existing surface is built or removed. {advice}")
    return pick


def _with_detail(pick: Pick, detail: str, word: str) -> Pick:
    key, equals, value = (part.strip() for part in detail.partition("="))
    key = snake_case(key)
    if key == "built" and value:
        try:
            parse_period(value)
        except ValueError:
            advice = "Give a year, such as 1995."
            raise InputError(f"In the pick '{word}', '{value}' is not a date. {advice}") from None
        return replace(pick, built=value)
    if not equals and key == "removed":
        return replace(pick, removed=True)
    if not equals and key in ("connected", "disconnected"):
        return replace(pick, connected=key == "connected")
    if not pick.surface and (key == "surface" if equals else key[:1].isalpha()):
        return replace(pick, surface=snake_case(value) or key)
    raise InputError(
        f"Cannot read '{detail}' in the pick '{word}'. After the id may come one surface, such as :roof, and "
        ":built=YEAR, :removed, :connected or :disconnected."
    )


def parse_placement(words: Sequence[str]) -> Placement:
    """Parse two points, each written EAST,NORTH=X,Y."""
    pairs = [pair for word in words if (pair := _POINT_PAIR.fullmatch(word))]
    if len(pairs) != 2 or len(words) != 2:
        raise InputError(
            "A drawing is placed by two points. Write each as EAST,NORTH=X,Y, with no commas inside a "
            "number: its place in county feet, then its coordinates in the drawing."
        )
    first, second = (tuple(map(float, pair.groups())) for pair in pairs)
    drawn = (first[2], first[3]), (second[2], second[3])
    return Placement(drawn, known=((first[0], first[1]), (second[0], second[1])))
