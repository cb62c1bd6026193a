"""What a layer's name says, as engineers and the National CAD Standard write it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from ...base.parsing import snake_case
from ...model.plan import APPROVED_PERMEABLE, Role

# Each word, then its other spellings.
_SPELLINGS = """
    site sites | property properties | project proj | parcel parcels prcl parc | lot lots outlot outlots
    boundary boundaries boundry bndy bndry bdry bdy bnd bound bounds perimeter | line lines ln
    limit limits lim lims lmt lmts limt extent extents | lod lods loda
    disturbed disturb disturbance disturbances disturbing dist distrb distb dstb
    grading grad grade graded | construction const constr | work | clearing
    impervious imp imperv impv imper impr isa hardscape impermeable
    proposed propose pr prp pro prpsd new neww replaced replacement rebuilt | prop
    existing exist exst ex extg exg exis current remain remaining
    removed remove removal removals demo demolish demolished demolition
    roof roofs rooftop rooftops | building buildings bldg bldgs structure structures house garage
    pavement pavements pvmt pave paved paving pvmnt eop | asphalt asph bituminous blacktop hma
    concrete conc pcc | parking prkg pkg | road roads roadway street streets | gravel grvl aggregate
    drive drives driveway driveways driv drwy dwy | patio patios | deck decks | paver pavers
    walk walks sidewalk sidewalks swlk walkway walkways path paths | permeable porous | pervious | approved
    center centre cl cntr ctr centerline centerlines centreline centrelines alignment
    channel channels chan ditch ditches dtch swale swales swal waterway waterways drainageway drainageways
    catchment catchments subcatchment subcatchments subbasin subbasins subwatershed subwatersheds
    drainage drain drng | basin basins | land | cover covers | surface surfaces surf
    finished finish fg | dem dtm elevation | phase phases ph | area areas
"""
_FILLER_WORDS = """
    of to be the and layer poly polygon polygons polyline polylines shp gis export final rev revised plan
    outline outlines otln footprint footprints hatch htch patt edge total all copy subject open access
"""
_ANNOTATION_WORDS = """
    text txt anno label labels lbl iden dim dims note notes symb symbol symbols point points pts pnts
    corner corners pin pins setback setbacks sbck marking markings mrkg striping strp sign signs legend
    title sheet tabl bearing bearings
"""
# A name with one of these is about something else, or about another time or place.
_OTHER_WORDS = """
    easement easements esmt buffer adjacent adjoining adjoiner adjoiners adj neighbor neighbors neighbour
    neighboring neighbouring undisturbed non not no old superseded void future wetland wetlands floodplain
    flood soil soils tree trees zoning county municipal city contour contours topo fence silt row borrow
    utility sewer storm watershed flow
"""
_STANDARD_SPELLING = {
    word: group.split()[0] for group in re.split(r"[|\n]", _SPELLINGS) for word in group.split()
}
_FILLER = frozenset(_FILLER_WORDS.split())
_ANNOTATION = frozenset(_ANNOTATION_WORDS.split())
_OTHER = _ANNOTATION.union(_OTHER_WORDS.split())
_NEGATIONS = {"non", "not", "no"}
_SURFACE_KINDS = {
    "roof": {"roof", "building"},
    "gravel": {"gravel"},
    "walk": {"walk"},
    "patio": {"patio"},
    "deck": {"deck"},
    "pavement": {"pavement", "asphalt", "concrete", "parking", "road", "drive", "paver"},
}
_SURFACES = {"impervious", "permeable"}.union(*_SURFACE_KINDS.values())
_STATUS = {"proposed", "prop", "existing", "removed"}
# These are common in projects' names, so they count only straight after a word such as "proposed".
_BUILDINGS = {"shed", "sheds", "barn", "barns", "residence", "dwelling", "home", "addition", "porch"}
_OFTEN_PAVED = {"pool", "slab", "pad", "pads", "apron", "stoop", "curb", "curbs", "trail", "court", "hard"}
_PARTS = {"north", "south", "east", "west", "addition"}
_DUTIES = {"heavy", "medium", "standard", "light", "duty"}
_NCS_STATUS = {"n": "proposed", "e": "existing", "d": "removed", "f": "future", "t": "future"}
_PREFIX_STATUS = {"p": "proposed", "e": "existing", "x": "existing", "v": "existing"}
# A name's first phrase here decides its role. False marks those that are common in other layers' names too.
_PHRASES: tuple[tuple[Role, bool, str], ...] = (
    (Role.DISTURBED, True, "lod, disturbed, grading limit, construction limit, work limit, clearing limit"),
    (Role.LAND_COVER, True, "land cover"),
    (Role.DRAINAGE_AREAS, True, "catchment, drainage area, drainage basin, drainage boundary"),
    (Role.CHANNELS, True, "channel"),
    (Role.SITE, True, "site boundary, property boundary, prop boundary, project boundary"),
    (Role.PARCELS, True, "parcel, property line, prop line, lot line, lot boundary"),
    (Role.SITE, False, "site, property, project area, project limit, boundary"),
    (Role.PARCELS, False, "lot"),
)
_NEUTRAL = {"area", "boundary", "line", "limit", "site", "project", "land", "surface", "phase", *_STATUS}

# Matched from the start of any word, with no spaces, since these are often run together or cut short.
_PRACTICES = {
    Role.SEDIMENT_TRAPS: r"(sed(iment(ation)?)?|sdmt|silt|eros)(trap|basin|basn|pond)",
    Role.TRACKING_PADS: r"track(ing|out)?(pad|control)|(const(r|ruction)?|stone|rock|stabilized)(entr|exit)"
    r"|eros(cnte|trac?k)",
    Role.SEDIMENT_BARRIERS: r"(silt|sed(iment)?|eros(ion)?(control)?)(fe?nc|sock|barrier|log)|erossilt|wattle"
    r"|(filter|compost)sock|(straw|hay)bale|fiberroll|perimetercontrol",
}
_NOT_PRACTICES = _ANNOTATION | {"detail", "details", "detl", "dtl", "old", "superseded", "void", "future"}

_EXISTING_GRADE = re.compile(r"eg|og|ex|exg|ext?g|exst|exist\w*|orig\w*|pre|topo\w*|survey\w*")
_FINISHED_GRADE = re.compile(r"fg|pg|pr|prop|proposed\w*|finish\w*|final|design|post")
# These lie under the finished grade, or are one surface less another.
_NO_GRADE = re.compile(
    r"vol\w*|vs|cut|fill|compar\w*|diff\w*|datum|sub|subgrade|subbase|strip\w*|rock|bedrock|water"
)
_COMPANIONS = {
    Role.SITE: {"property"},
    Role.PARCELS: {"property", "parcel", "lot"},
    Role.DISTURBED: {"disturbed", "grading", "construction", "clearing"},
    Role.CHANNELS: {"center", "drainage"},
    Role.DRAINAGE_AREAS: {"pre", "post", "basin"},
    Role.LAND_COVER: {"pre", "post"},
}


@dataclass(frozen=True)
class ParsedName:
    role: Role | None = None
    unknown_words: frozenset[str] = frozenset()  # such as a project's name
    is_weak: bool = False  # so with unknown words it is probably about something else
    part: str = ""  # layers of one role add up where their parts differ, and are rivals where they do not
    looks_impervious: bool = False
    may_be_drive: bool = False  # if it is drawn as open lines
    is_removed: bool = False
    looks_disturbed: bool = False


@lru_cache(maxsize=4096)
def standard_words(name: str) -> tuple[str, ...]:
    """A name's words in their standard spellings, with a CAD layer's status letter spelled out."""
    name = re.split(r"\||\$\d+\$", name[:200])[-1]  # after the drawing that a CAD layer was bound in from
    name = re.sub(r"(?i)(?<![a-z])(l\.o\.d|p/l)(?![a-z])", lambda initials: initials[0][::2], name)
    name = re.sub(r"(?i)(?<![a-z])(on|off)[ _-]?site", lambda side: f"{side[1].lower()}site", name)
    tokens = re.findall(r"\d+|[^\W\d_]+", snake_case(name))
    letters = [token for token in tokens if not token.isdigit()]
    while len(letters) > 3 and letters[-1] in _FILLER and letters[-2] in _NCS_STATUS:
        letters.pop()  # as in C-PVMT-N-HATCH
    status = []
    if len(letters) > 1 and letters[-1] in _NCS_STATUS and len(letters[0]) <= 2:
        status = [_NCS_STATUS[letters[-1]]]
    elif len(letters) > 2 and letters[0] == "c" and letters[1] in ("n", "e", "p", "x"):  # as in C-E-BLDG
        status = [(_NCS_STATUS | _PREFIX_STATUS)[letters[1]]]
    elif len(letters) > 1 and letters[0] in _PREFIX_STATUS:
        status = [_PREFIX_STATUS[letters[0]]]
    words = [word for token in tokens if len(token) > 1 or token.isdigit() for word in _split_token(token)]
    if status in (["proposed"], ["existing"]) and {"proposed", "existing"} & set(words):
        status = []  # a word outranks a letter, as in E_Main_proposed_roofs
    words = status + [word for word in words if word not in _FILLER]
    pairs = pairwise(["", *words])
    return tuple("building" if word in _BUILDINGS and before in _STATUS else word for before, word in pairs)


def _split_token(token: str) -> list[str]:
    """A token's words in their standard spellings. It is split only if it is all known words run together."""
    if token in _STANDARD_SPELLING or token in _FILLER or token in _OTHER or len(token) > 40:
        return [_STANDARD_SPELLING.get(token, token)]
    for cut in range(len(token) - 3, 1, -1):
        head = token[:cut]
        if (head in _STANDARD_SPELLING and (cut > 2 or head == "ex")) or head == "of":
            rest = _split_token(token[cut:])
            if all(word in _STANDARD_SPELLING or word in _FILLER for word in rest):
                return [_STANDARD_SPELLING.get(head, head), *rest]
    return [next((word for word in ("impervious", "disturbed") if token.startswith(word[:6])), token)]


@lru_cache(maxsize=4096)
def parse_layer_name(name: str, is_raster: bool = False) -> ParsedName:
    """The role, if any, that a layer's name suggests, and how strongly."""
    numbered = standard_words(name)
    words = [word for word in numbered if not word.isdigit()]
    if is_raster:
        is_finished = {"proposed", "prop", "finished"} & set(words) and "existing" not in words
        is_ground = {"surface", "grading", "dem", "finished"} & set(words)
        return ParsedName(Role.PROPOSED_SURFACE if is_finished and is_ground else None)
    tokens = re.findall(r"[a-z]+", snake_case(name[:200]))
    tails = ["".join(tokens[start:]) for start in range(len(tokens))]
    practices = [role for role, pattern in _PRACTICES.items() for tail in tails if re.match(pattern, tail)]
    is_practice = practices and not {*_NOT_PRACTICES, "removed"} & {*words, *tokens}
    if is_practice and _parse_other_name(words, "").role not in (Role.DISTURBED, Role.DRAINAGE_AREAS):
        return ParsedName(practices[0])
    phase = "".join(re.findall(r"(?:^|_)ph(?:ase)?_?(\d+|[a-z]|[iv]+)(?=_|$)", snake_case(name)))
    if words in (["prop"], ["existing", "prop"], ["pl"], ["existing", "pl"]):
        return ParsedName(Role.PARCELS)
    if re.fullmatch(r"(?i)[a-z]-site(-[a-z])?(-\d+)?", name):  # in the CAD standard, the site's improvements
        return ParsedName(Role.SITE, frozenset({name}), is_weak=True)
    other = _parse_other_name(words, phase)
    if not other.role and not _SURFACES & set(words):
        is_paved = any(before in _STATUS and word in _OFTEN_PAVED for before, word in pairwise(words))
        return ParsedName(looks_impervious=is_paved and _ANNOTATION.isdisjoint(words))
    if not _SURFACES & set(words) or (other.looks_disturbed and "impervious" not in words):
        return other
    # A surface may be only part of a project's name, as in mill_road_site.
    after = words[max(index for index, word in enumerate(words) if word in _SURFACES) :]
    is_project = other.role and {"site", "property", "parcel", "channel"} & set(after)
    return other if is_project and "impervious" not in words else _parse_surface_name(words, phase)


def _parse_surface_name(words: list[str], phase: str) -> ParsedName:
    present = set(words)
    is_named_impervious = "impervious" in present
    subject = {"impervious"} if is_named_impervious else _SURFACES
    start = min(index for index, word in enumerate(words) if word in subject | _STATUS)
    qualifiers = set(words[start:]) & (_PARTS | _DUTIES if "duty" in present else _PARTS)
    known = _SURFACES | _NEUTRAL | qualifiers | {"lot", "pervious", "approved", "center", "cover"}
    extra, trailing = frozenset(present - known), set(words[start:]) - known
    # Words before the subject may be a project's name.
    if _OTHER & trailing or present & (_NEGATIONS | {"old", "superseded", "void", "future"}):
        return ParsedName(looks_impervious=is_named_impervious or not present & _ANNOTATION)
    is_existing, is_proposed = bool({"existing", "removed"} & present), bool({"proposed", "prop"} & present)
    is_drive = bool({"drive", "road"} & present) and not (is_existing or trailing or is_named_impervious)
    telling = present & (_SURFACES | qualifiers | {"removed", "approved", "pervious"})
    part = " ".join([*sorted(telling), phase])
    if "center" in trailing | set(words[start:]):
        return ParsedName(Role.DRIVES if is_drive else None, extra, part=part)
    role = None
    if is_existing != is_proposed and (is_named_impervious or not (trailing or _OTHER & present)):
        role = Role.IMPERVIOUS_EXISTING if is_existing else Role.IMPERVIOUS_PROPOSED
    is_only_a_way = not present & (_SURFACES - {"drive", "road"}) and ("drive" in present or is_proposed)
    parsed = ParsedName(role, extra, part=part, looks_impervious=True, is_removed="removed" in present)
    return replace(parsed, may_be_drive=is_drive and is_only_a_way)


def _parse_other_name(words: list[str], phase: str) -> ParsedName:
    """Parse a name for any role but the impervious ones."""
    present = set(words)
    for role, is_strong, phrases in _PHRASES:
        choices = (set(text.split()) for text in phrases.split(","))
        if not (phrase := next(filter(present.issuperset, choices), None)):
            continue
        known = phrase | _NEUTRAL | _COMPANIONS.get(role, set())
        last = max(index for index, word in enumerate(words) if word in phrase)
        has_tail = role is not Role.DISTURBED and not known.issuperset(words[last:])
        if role in (Role.SITE, Role.PARCELS):
            part = ""
        elif role is Role.DISTURBED:
            part = " ".join([phase, *sorted(present & {"onsite", "offsite"})]).strip()
        else:
            part = " ".join(sorted(present & {*_STATUS, "pre", "post"}))
        is_weak = not is_strong or has_tail or is_about_something_else(present)
        extra = frozenset(present - known)
        return ParsedName(role, extra, is_weak, part, looks_disturbed=role is Role.DISTURBED)
    return ParsedName()


def is_about_something_else(words: Iterable[str]) -> bool:
    """Whether any word points away from the plan's own shapes, as "easement", "old" and "label" do."""
    return not _OTHER.isdisjoint(words)


def suggests_role(name: str, exactly: bool = False) -> bool:
    """Whether a name suggests some role. With `exactly`, it may have no other words."""
    parsed = parse_layer_name(name)
    is_doubtful = bool(parsed.unknown_words) and (exactly or parsed.is_weak)
    return (parsed.role is not None or parsed.may_be_drive) and not is_doubtful


def phase_in_name(name: str) -> str | None:
    """The phase that a layer's name gives, if any: "before" or "after" development."""
    words = set(standard_words(name))
    is_before, is_after = bool(words & {"pre", "existing"}), bool(words & {"post", "proposed", "prop"})
    return None if is_before == is_after else "before" if is_before else "after"


def surface_kind(text: str) -> str | None:
    """The standard kind of surface that a value or a layer's name speaks of, if any."""
    present = {word for word in standard_words(text) if not word.isdigit()}
    is_permeable = "permeable" in present or ("pervious" in present and present & (_SURFACES | {"approved"}))
    if is_permeable and "non" not in present:
        # Any further word, such as "not" or "pending", leaves the approval in doubt.
        beside = present - _SURFACES - _STATUS - {"pervious", "area", "surface", "lot"}
        return APPROVED_PERMEABLE if beside == {"approved"} and "?" not in text else "permeable"
    if present & _NEGATIONS:
        return None
    present -= {"walk", "patio", "deck"} if present & {"parking", "drive"} else set()  # it carries vehicles
    return next((kind for kind, words in _SURFACE_KINDS.items() if present & words), None)


def is_finished_grade(name: str) -> bool | None:
    """Whether a surface's name means the finished grade, or the existing ground. None if it does not tell."""
    words = re.findall(r"[a-z]+", snake_case(name))
    is_existing, is_finished = (any(map(way.fullmatch, words)) for way in (_EXISTING_GRADE, _FINISHED_GRADE))
    return None if is_existing == is_finished or any(map(_NO_GRADE.fullmatch, words)) else is_finished
