"""The pond check of one plan, and its map layers."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from ..base.errors import InputError
from ..base.keys import toml_key_namer
from ..base.progress import Progress
from ..gis.shapes import EMPTY, union
from ..gis.tin import Tin
from ..model.plan import Plan
from ..model.ponds import UNREADABLE_KEY, PondCheck
from ..model.review import MapFeature, Review
from ..ordinance.figures import storm_depths_in
from ..rules.context import RuleContext
from ..store.serialization import serialize

if TYPE_CHECKING:
    from ..terrain.site.finished_grade import FinishedGrade

_AROUND_FT = 200  # of the site and the work, in which a pond is looked for


def pond_checker(plan: Plan, progress: Progress) -> Callable[[RuleContext], PondCheck | None]:
    """A function that checks the plan's pond model.

    It reads the finished grade once, however many ways the plan is measured.
    """

    @cache
    def finished_grade() -> "FinishedGrade | None":
        from ..measures.grading.raster import open_surface
        from ..terrain.site.finished_grade import FinishedGrade

        if plan.proposed_surface is None or not (plan.located or isinstance(plan.proposed_surface, Tin)):
            return None
        ground = union([plan.site, plan.disturbed]).envelope.buffer(_AROUND_FT, join_style="mitre")
        return FinishedGrade(open_surface(plan.proposed_surface, plan.disturbed), ground, progress)

    def check(context: RuleContext) -> PondCheck | None:
        table = context.facts.pond_model
        if not table:
            return None
        if UNREADABLE_KEY in table:
            return PondCheck(fault=str(table[UNREADABLE_KEY]))
        from ..hydrology.ponds.check import check_model
        from ..hydrology.ponds.reading import read_pond_model
        from ..measures.ponds import compare_ponds_with_grade

        tolerance_pct = context.office.screening.peak_tolerance_pct
        try:
            model = read_pond_model(table, toml_key_namer("In the model"), with_plan=True)
            checked = check_model(
                model, context.runoff, storm_depths_in(context.figures), tolerance_pct, progress
            )
            grade = finished_grade() if checked.check.ponds else None
            return compare_ponds_with_grade(checked, plan, context.strip.property_lines, grade)
        except InputError as refusal:
            return PondCheck(fault=str(refusal))

    return check


def pond_layers(check: PondCheck | None, citation: dict[str, str]) -> dict[str, list[MapFeature]]:
    """The layers of ponds, their flood water and the buildings.

    `citation` is added to each feature's fields.
    """
    layers: dict[str, list[MapFeature]] = {"ponds": [], "pond_flood": [], "buildings": []}
    for pond, drawn in ((pond, pond.drawn) for pond in (check.ponds if check else ()) if pond.drawn):
        figures = {"bottom_ft": drawn.bottom_ft, "spill_ft": drawn.spill_ft, "top_ft": pond.top_ft}
        flood = {"level_ft": pond.flood_ft, "area_sqft": drawn.flood_sqft}
        layers["ponds"].append(MapFeature(drawn.shape, {"name": pond.name, **figures, **citation}))
        layers["pond_flood"].append(MapFeature(drawn.flood, {"name": pond.name, **flood, **citation}))
    layers["buildings"] = [
        MapFeature(building.shape, serialize(building) | citation)
        for building in (check.buildings if check else ())
    ]
    return layers


def with_pond_shapes(review: Review, check: PondCheck) -> PondCheck:
    """A saved review's pond check, with the shapes from its map layer put back."""
    shapes = {feature.fields["name"]: feature.shape for feature in review.layers.get("ponds", ())}
    ponds = (
        replace(pond, drawn=pond.drawn and replace(pond.drawn, shape=shapes.get(pond.name, EMPTY)))
        for pond in check.ponds
    )
    return replace(check, ponds=tuple(ponds))
