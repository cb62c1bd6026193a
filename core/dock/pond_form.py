"""What the pond form offers from the plan, and what it makes of what is typed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..base.errors import InputError
from ..base.formatting import format_number
from ..base.keys import KeyPath
from ..gis.shapes import single_parts, sqft, union
from ..gis.units import round_acres
from ..hydrology.ponds.check import check_model
from ..hydrology.ponds.from_plan import PlanAreas
from ..hydrology.ponds.reading import read_pond_model
from ..model.ponds import POND_MODEL, UNREADABLE_KEY, PondCheck
from ..model.review import Review
from ..model.runoff import Phase, RunoffCheck
from ..office.settings import Screening
from ..ordinance.figures import STORM_YEARS, figures_as_saved, rate_control_years, storm_depths_in
from .draft_facts import DraftFacts
from .pond_rows import ModelRows, PondRows, Row, TomlTable, keys_not_shown, model_to_rows, rows_to_model

COLUMN_LABELS = {
    "name": "Name",
    "acres": "Area, acres",
    "cn": "CN",
    "tc_min": "Tc, min",
    "to": "Drains to",
    "start_ft": "Starting level, ft",
    "top_ft": "Top of bank, ft",
    "exfiltration_in_hr": "Exfiltration, in/hr",
    "tailwater_ft": "Tailwater, ft",
    "wet": "Wet pond",
    "easting": "Easting",
    "northing": "Northing",
    "at": "Easting and northing",
    "elevation": "Elevation, ft",
    "sqft": "Surface area, sq ft",
    "part": "Begins a volume",
    "voids": "Voids, 0 to 1",
    "type": "Device",
    "through": "Routed to",
    "invert_ft": "Invert, ft",
    "count": "Count",
    "diameter_in": "Diam., in",
    "width_in": "Width, in",
    "height_in": "Height, in",
    "length_ft": "Length, ft",
    "breadth_ft": "Breadth, ft",
    "angle_deg": "Angle, deg",
    "outlet_invert_ft": "Outlet invert",
    "n": "n",
    "ke": "Ke",
    "c": "C",
    "contractions": "Contractions",
    "frame_width_in": "Frame W, in",
    "frame_length_in": "Frame L, in",
    "frame_in": "Frame",
    "flows": "Elevation cfs; ...",
    "lowest_opening_ft": "Lowest opening, ft",
    "peaks_pre_cfs": "Declared before",
    "peaks_post_cfs": "Declared without ponds",
    "peaks_released_cfs": "Declared outflow",
    "peak_elevations_ft": "Declared level",
}
DEVICE_LABELS = {
    "culvert": "Culvert",
    "orifice": "Vertical orifice",
    "grate": "Horizontal grate",
    "sharp_weir": "Sharp-crested weir",
    "broad_weir": "Broad-crested weir",
    "v_notch": "V-notch weir",
    "rating": "Rating table",
}
WEIGHTING_LABELS = {
    "cn": "Weighted CN: one whole number for each subcatchment",
    "q": "Weighted Q: each part runs off apart",
}
_NODE_LABELS = {"subcatchments": "Subcatchment", "before": "Before development,", "junctions": "Junction"}
_MAX_ROOFS = 30


@dataclass(frozen=True)
class PlanInputs:
    """What the plan and the office give the pond form: runoff, storm depths, a tolerance and the roofs."""

    runoff: RunoffCheck | None
    storms_in: Mapping[int, float]
    peak_tolerance_pct: float
    roofs: tuple[Row, ...]
    tested_years: Collection[int] = STORM_YEARS

    @classmethod
    def from_review(cls, review: Review) -> "PlanInputs":
        screening = Screening(**review.settings.office.get("screening", {}))
        figures = figures_as_saved(review.figures)
        storms_in, tested = storm_depths_in(figures), rate_control_years(figures)
        return cls(review.runoff, storms_in, screening.peak_tolerance_pct, _roof_rows(review), tested)

    def area_hints(self, name: str, phase: Phase) -> Row:
        """A drainage area's acres, curve number and Tc, as hints for its row's blank cells."""
        condition = PlanAreas(self.runoff).condition(name, phase)
        acres = condition.area_sqft and round_acres(condition.area_sqft)
        values = {"acres": acres, "cn": condition.curve_number, "tc_min": condition.tc_min}
        return {key: format_number(value) for key, value in values.items() if value}


def _roof_rows(review: Review) -> tuple[Row, ...]:
    """The largest buildings that will stand, named by size, and by place too where sizes are alike."""
    surfaces = (*review.layers.get("impervious_proposed", ()), *review.layers.get("impervious_existing", ()))
    standing = [surface for surface in surfaces if surface.fields["removed"] == "no"]
    footprints = union(surface.shape for surface in standing if surface.fields["surface"] == "roof")
    roofs = sorted(single_parts(footprints, 2), key=lambda roof: -roof.area)[:_MAX_ROOFS]
    sizes, rows = [sqft(roof) for roof in roofs], []
    for roof, size in zip(roofs, sizes, strict=True):
        at = roof.representative_point()
        east, north = f"{at.x:.0f}", f"{at.y:.0f}"
        place = f" at {east}, {north}" if sizes.count(size) > 1 else ""
        rows.append({"name": f"the {size:,} sq ft building{place}", "easting": east, "northing": north})
    return tuple(rows)


@dataclass(frozen=True)
class RoutingResult:
    """The result of routing the form: the model's table, its check, or what is wrong."""

    table: TomlTable | None  # None where it cannot be saved
    check: PondCheck | None = None
    problem: str = ""


def new_pond(number: int) -> PondRows:
    return PondRows({"name": f"Pond {number}"})


def initial_rows(table: Mapping[str, Any] | None, plan: PlanInputs) -> ModelRows:
    """The rows that the form opens with: a model's, or else the plan's areas draining to one pond."""
    if table and UNREADABLE_KEY not in table:
        model_rows = model_to_rows(table)
    else:
        drawn = PlanAreas(plan.runoff).drawn_areas
        areas = [{"name": name, "to": new_pond(1).fields["name"]} for name in drawn(Phase.AFTER)]
        before = [{"name": name} for name in drawn(Phase.BEFORE)]
        model_rows = ModelRows(areas=areas, before=before, ponds=[new_pond(1)])
    return model_rows if model_rows.buildings else replace(model_rows, buildings=plan.roofs)


def route_rows(model_rows: ModelRows, plan: PlanInputs) -> RoutingResult:
    """Read the form's rows as a model, and route it."""

    def complete(row: Row, phase: Phase) -> Row:
        """Fill in the plan's area or curve number where the other is typed: they follow the plan together."""
        if not (row.get("acres") or row.get("cn")):
            return row
        hints = plan.area_hints(row.get("name", ""), phase)
        from_plan = {key: text for key, text in hints.items() if key != "tc_min"}
        return from_plan | {key: text for key, text in row.items() if text}

    roofs = [row["name"] for row in plan.roofs]
    buildings = [
        row for row in model_rows.buildings if row.get("lowest_opening_ft") or row.get("name") not in roofs
    ]
    areas = [complete(row, Phase.AFTER) for row in model_rows.areas]
    before = [complete(row, Phase.BEFORE) for row in model_rows.before]
    model_rows = replace(model_rows, areas=areas, before=before, buildings=buildings)
    for pond in model_rows.ponds:
        if not any(any(row.values()) for row in pond.storage):
            problem = f"Type or paste the elevations and surface areas of {pond.fields.get('name')}."
            return RoutingResult(None, problem=problem)
    try:
        table = rows_to_model(model_rows)
        model = read_pond_model(table, _describe_key, with_plan=True)
        check, _ = check_model(model, plan.runoff, plan.storms_in, plan.tested_years, plan.peak_tolerance_pct)
    except InputError as error:
        return RoutingResult(None, problem=str(error))
    if check.unfilled:
        problem = f"Type the area, CN and Tc that the plan does not give for {', '.join(check.unfilled)}."
        return RoutingResult(table, problem=problem)
    return RoutingResult(table, check)


def with_reviewer_model(facts: DraftFacts, table: TomlTable | None) -> DraftFacts:
    """The facts with the reviewer's pond model. None, or the applicant's own unchanged, gives theirs back."""
    others = {key: value for key, value in facts.reviewer.items() if key != POND_MODEL}
    theirs = facts.applicant.get(POND_MODEL, {})
    try:
        is_theirs = table == rows_to_model(model_to_rows(theirs)) and not keys_not_shown(theirs)
    except InputError:
        is_theirs = False
    return replace(facts, reviewer=others if table is None or is_theirs else {**others, POND_MODEL: table})


def _describe_key(path: KeyPath) -> str:
    """A key as the form heads it, such as: Pond 1, outlet low: Diam., in."""
    match path:
        case ("ponds", pond, "storage", volume, "areas", row):
            return f"{pond}, volume {volume}, row {row}"
        case ("ponds", pond, "storage", volume, *rest):
            where = f"{pond}, volume {volume}"
        case ("ponds", pond, "outlets", outlet, *rest):
            where = f"{pond}, outlet {outlet}"
        case ("ponds" | "declared" | "buildings", name, *rest):
            where = str(name)
        case (str(section), name, *rest) if section in _NODE_LABELS:
            where = f"{_NODE_LABELS[section]} {name}"
        case _:
            return ", ".join(map(str, path)) or "The model"
    labels = [
        f"row {key}" if isinstance(key, int) else f'"{COLUMN_LABELS[key]}"'
        for key in rest
        if key in COLUMN_LABELS or isinstance(key, int)
    ]
    return f"{where}: {', '.join(labels)}" if labels else where
