"""The pond check of one plan."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from ..base.errors import InputError
from ..base.keys import toml_key_namer
from ..base.progress import Progress
from ..gis.shapes import union
from ..gis.tin import Tin
from ..model.plan import Plan
from ..model.ponds import UNREADABLE_KEY, PondCheck
from ..ordinance.figures import rate_control_years, storm_depths_in
from ..rules.context import RuleContext

if TYPE_CHECKING:
    from ..terrain.site.finished_grade import FinishedGrade

_AROUND_FT = 200  # of the site and the work, in which a pond is looked for


def pond_checker(plan: Plan, progress: Progress) -> Callable[[RuleContext], PondCheck | None]:
    """A function that checks the pond model. It reads the finished grade once, however often it is called."""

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

        storms = storm_depths_in(context.figures), rate_control_years(context.figures)
        tolerance_pct = context.office.screening.peak_tolerance_pct
        try:
            model = read_pond_model(table, toml_key_namer("In the model"), with_plan=True)
            routed, model = check_model(model, context.runoff, *storms, tolerance_pct, progress)
            grade = finished_grade() if routed.ponds else None
            return compare_ponds_with_grade(routed, model, plan, context.strip.property_lines, grade)
        except InputError as refusal:
            return PondCheck(fault=str(refusal))

    return check
