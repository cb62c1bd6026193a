"""What drafters' layer names and labels say that a shape is."""

import re
from enum import Enum, auto
from functools import lru_cache

from ..layers.names import parse_layer_name, standard_words


class Topic(Enum):
    LOT = auto()
    LIMITS = auto()
    EROSION = auto()  # erosion control and grading, among which the limits are often drawn
    BUILDING = auto()
    PAVING = auto()
    BORDER = auto()  # a right-of-way or a shore, on which a lot may end
    BESIDE = auto()  # setbacks, easements and neighbors, which look like lots
    CLUTTER = auto()  # contours, pipes, planting and annotation, which bound nothing that is measured
    OTHER = auto()


class Cover(Enum):
    """What a fill on a layer says of the ground under it."""

    IMPERVIOUS = auto()
    PERVIOUS = auto()
    UNKNOWN = auto()
    NONE = auto()  # it is a tint, a marking or something that stands on the ground


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# In the standard spellings of `standard_words`.
_LOT = _word_set("property parcel lot boundary pl tract deed")
_EROSION = _word_set("erosion eros esc sesc ec silt sock grading limit")
_BUILDING = _word_set(
    "building roof wall walls flor floor fndn foundation shed barn residence dwelling addition porch deck "
    "boathouse canopy store shop retail office warehouse ffe ff"
)
_PAVING = _word_set(
    "impervious pavement asphalt concrete parking road gravel drive patio paver walk permeable curb curbs "
    "slab apron stoop pool stairs steps bit"
)
_BORDER = _word_set("row rw rway shore shoreline ohw ohwm meander lake river")
_BESIDE = _word_set(
    "setback setbacks sbck bsl easement easements esmt buffer adjacent adjoining adjoiner adjoiners adj "
    "neighbor neighbors neighbour neighboring wetland wetlands floodplain flood soil soils zoning "
    "undisturbed stockpile"
)
_ANNOTATION = _word_set(
    "text txt anno label labels lbl labl iden dim dims dimension dimensions note notes legend title titles "
    "ttlb sheet logo border frame defpoints viewport vport symb symbol symbols mrkg striping strp marking "
    "markings"
)
_CLUTTER = _word_set(
    "topo contour contours cont majr minr tin spot grid util utility utilities sewer sswr san sanitary storm "
    "strm watr pipe gas ngas elec electric powr comm tree trees plnt plant planting shrub door glaz furn"
)
_PERVIOUS = _word_set(
    "lawn grass turf sod seed seeding landscape landscaping lscp green island islands isld planter planting "
    "plnt mulch garden pond bioretention"
)
_STANDS_ON_GROUND = _word_set(
    "tree trees car cars vehicle vehicles table tables furn furniture stripe stripes"
)
_LIMITS_LABEL = re.compile(
    r"(?i)disturb|\bL\.?O\.?D\b|limits? of (?:grading|construction|work|clearing)"
    r"|(?:grading|construction|work|clearing) limit"
)
_UNDISTURBED = re.compile(r"(?i)undisturbed|(?:not|non|no)\W+(?:be\W+)?disturb")
_LOT_LABEL = re.compile(r"(?i)\b(?:(?:out)?lot|parcel|property|site|boundary|tract|p/l|csm)\b")
_NOT_THE_LOT = re.compile(r"(?i)parking lot|lot coverage|open space|green ?space|pervious|landscap|lawn")
BEARING = re.compile(r"(?i)\b[NS] ?\d{1,2} ?(?:°|º|d|%%d|-) ?\d{1,2}[^A-Z]{0,10}[EW]\b")


@lru_cache(maxsize=4096)
def layer_topic(name: str) -> Topic:
    words = set(standard_words(name))
    if words & _ANNOTATION:
        return Topic.CLUTTER
    if words & _BESIDE:
        return Topic.BESIDE
    if parse_layer_name(name).looks_disturbed:
        return Topic.LIMITS
    is_wall_outdoors = words & _BUILDING <= {"wall", "walls"} and words & {"site", "retaining", "ret", "rtwl"}
    for topic, is_found in (
        (Topic.BUILDING, words & _BUILDING and not is_wall_outdoors),
        (Topic.PAVING, words & _PAVING and "center" not in words and not words & _BORDER),
        (Topic.BORDER, words & _BORDER or {"right", "way"} <= words),
        (Topic.EROSION, words & _EROSION and not words & (_LOT | {"contour", "contours", "majr", "minr"})),
        (Topic.CLUTTER, words & _CLUTTER),
        (Topic.LOT, words & _LOT or words in ({"prop"}, {"site"}) or {"prop", "line"} <= words),
    ):
        if is_found:
            return topic
    return Topic.OTHER


@lru_cache(maxsize=4096)
def layer_cover(name: str) -> Cover:
    words, topic = set(standard_words(name)), layer_topic(name)
    if words & (_STANDS_ON_GROUND | _ANNOTATION):
        return Cover.NONE
    if words & _PERVIOUS:
        return Cover.PERVIOUS
    if topic in (Topic.BUILDING, Topic.PAVING):
        return Cover.IMPERVIOUS
    return Cover.UNKNOWN if topic is Topic.OTHER else Cover.NONE


@lru_cache(maxsize=4096)
def label_topic(label: str) -> Topic:
    words = set(standard_words(label))
    if words & _BESIDE or _UNDISTURBED.search(label):
        return Topic.BESIDE
    if _LIMITS_LABEL.search(label):
        return Topic.LIMITS
    if words & (_BUILDING - {"wall", "walls"}):
        return Topic.BUILDING
    if words & _PAVING:
        return Topic.PAVING
    if _NOT_THE_LOT.search(label):
        return Topic.BESIDE
    return Topic.LOT if _LOT_LABEL.search(label) else Topic.OTHER
