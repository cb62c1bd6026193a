"""The tables of what was measured on the site and its ground."""

from collections.abc import Sequence

from ...base.formatting import format_amount, format_money, format_sentence
from ...model.facts import Facts
from ...model.measured import UNNAMED_LOT_PREFIX
from ...model.review import Review, StripRow
from ...model.terrain import Grading, RunoffPath, SiteWatershed
from .table import Row, Table, numeric_table

MAX_STRIP_PIECES_LISTED = 8
ROUNDING_NOTE = "Each area is rounded once, so parts can differ from their total by a square foot."
_LEDGER_TOTALS = ("existing", "proposed", "cumulative", "built_out")
_LOT_HEADINGS = {
    "site_sqft": "Area",
    "disturbed_sqft": "Disturbed",
    "strip_sqft": "Near a lot line",
    "impervious_proposed_sqft": "Impervious proposed",
    "allowance_sqft": "Allowed, not yet drawn",
}


def measures_table(review: Review) -> Table:
    return numeric_table(
        "Measures", ("", ""), [row for row in review.measure_rows if row[1].split()[0] != "0"]
    )


def fee_table(review: Review, total_label: str) -> Table:
    lines = [
        (line.label, format_money(line.amount))
        for line in review.fee.lines
        if line.amount or line.label[:2] != "0 "
    ]
    return numeric_table("Fee", ("", ""), [*lines, Row((total_label, review.fee.text), is_total=True)])


def ledger_table(review: Review, only: Sequence[str] = ()) -> Table:
    """The ledger, or `only` some parts of it. Of its zeros it shows only the cumulative area's."""
    totals = only[-1:] or _LEDGER_TOTALS
    rows = (
        Row((part.label, format_amount(part.sqft, "sq ft")), is_total=part.key in totals)
        for part in review.ledger
        if (part.sqft != 0 or part.key == "cumulative") and (not only or part.key in only)
    )
    return numeric_table("Impervious ledger", ("Part", "Area"), rows)


def surfaces_table(review: Review) -> Table:
    rows = []
    for row in review.surfaces:
        areas = format_amount(row.existing_sqft, "sq ft"), format_amount(row.proposed_sqft, "sq ft")
        rows.append((row.surface.replace("_", " ").capitalize(), *areas))
    return numeric_table("Surfaces", ("Surface", "Existing", "Proposed"), rows)


def lots_table(review: Review) -> Table:
    """Each lot's areas in square feet. A site of one lot has no rows."""
    keys = [key for key in _LOT_HEADINGS if any(getattr(lot, key) is not None for lot in review.lots)]
    rows = [[lot.label, *(format_amount(getattr(lot, key)) for key in keys)] for lot in review.lots]
    has_unnamed = any(lot.name.startswith(UNNAMED_LOT_PREFIX) for lot in review.lots)
    headings = [f"Lot ({UNNAMED_LOT_PREFIX} is our number)" if has_unnamed else "Lot"]
    headings += [_LOT_HEADINGS[key] for key in keys]
    return numeric_table("Lot by lot, in square feet", headings, rows if len(rows) > 1 else [])


def strip_table(pieces: Sequence[StripRow]) -> Table:
    """A row for each piece of work near a property line or, where there are many, for each line."""
    is_graded, is_by_line = any(piece.grade for piece in pieces), len(pieces) > MAX_STRIP_PIECES_LISTED
    rows = []
    for where, group in _group_by_line(pieces) if is_by_line else [(p.where, [p]) for p in pieces]:
        name, sqft = format_sentence(where).removesuffix("."), sum(piece.area_sqft for piece in group)
        area = format_amount(sqft, "sq ft") if sqft else "under 1 sq ft"
        closest = format_amount(min(piece.closest_ft for piece in group), "ft")
        rows.append((name, _common_grade(group), format_amount(len(group)), area, closest))
    headings = {"Grade": is_graded, "Places": is_by_line, "Area": True, "From the line": True}
    table = numeric_table("Work near a property line", ("Where", *headings), rows, text_columns=2)
    table = table.select(*(heading for heading, is_shown in headings.items() if is_shown))
    return table.with_stacking((0, 1), (2,), (3, 4)) if is_graded and is_by_line else table


def _group_by_line(pieces: Sequence[StripRow]) -> list[tuple[str, list[StripRow]]]:
    """A piece whose grade needs authorization is never grouped with one whose grade does not."""
    groups: dict[tuple[str, bool], list[StripRow]] = {}
    for piece in pieces:
        groups.setdefault((piece.line or piece.where, piece.needs_authorization), []).append(piece)
    return [(where, group) for (where, _), group in groups.items()]


def _common_grade(pieces: Sequence[StripRow]) -> str:
    if len({piece.grade for piece in pieces}) == 1:
        return pieces[0].grade
    if pieces[0].needs_authorization:
        return "Changed: needs authorization"
    return "No change found that needs authorization"


def watersheds_table(watersheds: Sequence[SiteWatershed]) -> Table:
    headings = ["Closed watershed, from the DEM", "Outlet", "Depth", "Watershed", "Pond"]
    headings += ["Site below the outlet", "Proposed impervious below it"]
    rows = []
    for watershed in watersheds:
        heights = [format_amount(ft, "ft") for ft in (watershed.outlet_ft, watershed.depth_ft)]
        below = watershed.site_below_outlet_sqft, watershed.impervious_below_outlet_sqft
        areas = watershed.watershed_sqft, watershed.pond_sqft, *below
        rows.append((_describe_watershed(watershed), *heights, *(format_amount(a, "sq ft") for a in areas)))
    return numeric_table("Closed watersheds", headings, rows)


def _describe_watershed(watershed: SiteWatershed) -> str:
    holds = f"holds {format_amount(watershed.site_sqft, 'sq ft')} of the site"
    phrases = (
        f"{watershed.id}: {holds if watershed.site_lies_in else 'takes the overflow of the site'}",
        f"closed by the {watershed.test} test",
        f"inside {watershed.parent}" if watershed.parent else "",
        "outlet on a road" if watershed.outlet_on_road else "",
    )
    return "; ".join(filter(None, phrases))


def describe_flow_path(path: RunoffPath) -> str:
    percent = max(1, round(100 * path.share))
    return f"About {percent}% of the site drains one way; the shortest path {path.words}."


def grading_tables(review: Review) -> list[Table]:
    """Earthwork and slopes, each if it was measured."""
    grading, tables = review.grading, []
    if grading and grading.covered_share is not None:
        tables.append(_earthwork_table(grading, review.facts))
    if grading and (grading.existing_slopes or grading.proposed_slopes):
        tables.append(_slopes_table(grading))
    return tables


def _earthwork_table(grading: Grading, facts: Facts) -> Table:
    rows: list[Sequence[str] | Row] = [
        ("Cut", format_amount(grading.cut_cy), format_amount(facts.cut_cy)),
        ("Fill", format_amount(grading.fill_cy), format_amount(facts.fill_cy)),
        Row(("Cut plus fill", format_amount(grading.earthwork_cy), ""), is_total=True),
    ]
    return numeric_table("Earthwork, cu yd", ("", "Measured", "Declared"), rows)


def _slopes_table(grading: Grading) -> Table:
    named = (("Existing", grading.existing_slopes), ("Finished", grading.proposed_slopes))
    surfaces = {name: slopes for name, slopes in named if slopes}
    rows = []
    for bands in zip(*(slopes.classes for slopes in surfaces.values()), strict=True):
        over, up_to = bands[0].over_pct, bands[0].up_to_pct
        label = f"{over} to {up_to}%" if up_to else f"Over {over}%"
        rows.append((label, *(format_amount(band.sqft, "sq ft") for band in bands)))
    rows.append(("Mean", *(format_amount(slopes.mean_pct, "%") for slopes in surfaces.values())))
    rows.append(("Steepest", *(format_amount(slopes.max_pct, "%") for slopes in surfaces.values())))
    return numeric_table("Slopes of the disturbed area", ("", *surfaces), rows)


def runoff_exit_sentences(review: Review) -> list[str]:
    """Where runoff leaves the work, if no practice is marked and so no finding says."""
    if review.measures.get("unprotected_sqft") is not None:
        return []
    exits = [each.fields["words"] for each in review.layers.get("runoff_exits", ()) if each.fields["label"]]
    return ["No silt fence or trap is marked. Hold this map against the erosion control plan.", *exits[:6]]
