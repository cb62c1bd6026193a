"""Whether the site lies near or drains to cold water, permit or no permit: 14.12(2)(f)."""

from shapely.geometry.base import BaseGeometry

from ..base.wording import amount, listed, sentence
from ..model.findings import Kind, RuleTopic, Status
from ..model.terrain import RunoffPath, stream_words
from ..ordinance.figures import Figure
from .case import Case
from .rule import Found, Result, rule, unknown

_AWAY = "to a trout stream"


def path_to_trout(case: Case) -> RunoffPath | None:
    paths = case.drainage.paths if case.drainage else ()
    return min((p for p in paths if p.ending == "trout_stream"), key=lambda p: p.length_ft, default=None)


def where_runoff_goes(case: Case) -> str:
    if to_trout := path_to_trout(case):
        return f"by the DEM, the shortest path of runoff {to_trout.words}"
    paths = case.drainage.paths if case.drainage else ()
    return f"by the DEM, most of the site's runoff {paths[0].words}" if paths else ""


@rule(
    "Cold water",
    "14.12(2)(f)",
    Kind.PLACE,
    "site",
    "thermal_watersheds",
    "trout_streams",
    "runoff_paths",
    rests_on_value=False,
    topic=RuleTopic.COLD_WATER,
)
def cold_water(case: Case, found: Found) -> Result:
    trout, thermal, distance_ft = case.trout, case.thermal, case.trout.distance_ft
    screen = Figure.screening(trout.within_ft, "<=", "ft")
    words = "; ".join(filter(None, (_thermal_words(case), _distance_words(case), where_runoff_goes(case))))
    traced = None if thermal.mapped else path_to_trout(case)
    if thermal.found or trout.near or traced:
        near = (
            f"{stream_words(trout.name, trout.trout_class)} is {amount(distance_ft, 'ft')} away"
            if trout.near
            else ""
        )
        plain = (
            "; ".join(filter(None, (_thermal_words(case), near))) or "runoff appears to reach a trout stream"
        )
        shape = _shape(case, traced)
        return Result(
            Status.FLAG,
            sentence(words),
            distance_ft,
            screen,
            shape=shape,
            quantity=_AWAY,
            to_applicant=sentence(plain),
        )
    if thermal.mapped and trout.mapped:
        return Result(Status.DOES_NOT_APPLY, sentence(words), distance_ft, screen, quantity=_AWAY)
    maps = {"thermal_watersheds": thermal.mapped, "trout_streams": trout.mapped}
    needs = dict.fromkeys(case.map_need(layer) for layer, mapped in maps.items() if not mapped)
    doubt = f"Cold water is not ruled out ({words})" if words else "Cold water could not be checked"
    return unknown(doubt, *needs, value=distance_ft, figure=screen)


def _shape(case: Case, traced: RunoffPath | None) -> BaseGeometry | None:
    if case.trout.near:
        work = case.site if case.disturbed.is_empty else case.disturbed
        return case.trout.line if case.trout.distance_ft else work
    return traced.line if traced and not case.thermal.found else case.thermal.shape


def _thermal_words(case: Case) -> str:
    thermal = case.thermal
    if not thermal.found:
        return "the site is outside the mapped thermal watersheds" if thermal.mapped else ""
    area = amount(thermal.site_sqft or thermal.disturbed_sqft, "sq ft")
    name = f" ({listed(thermal.names)})" if thermal.names else ""
    return f"{area} of the {'site' if thermal.site_sqft else 'work'} lies in a thermal watershed{name}"


def _distance_words(case: Case) -> str:
    trout = case.trout
    if trout.distance_ft is None:
        return "no trout stream is mapped" if trout.mapped else ""
    stream = stream_words(trout.name, trout.trout_class)
    start = "site" if case.disturbed.is_empty else "work"
    screen = f"{'within' if trout.near else 'beyond'} the office's {amount(trout.within_ft, 'ft')} screen"
    distance = amount(trout.distance_ft, "ft")
    return (
        f"the nearest mapped trout stream, {stream}, is {distance} from the {start} in a straight line, "
        f"{screen}"
    )
