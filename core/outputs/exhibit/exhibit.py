"""One review's exhibit: its sheets, and the words of their title block."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from ...base.formatting import DISCLAIMER, format_date
from ...cases.case_file import CaseFile
from ...gis.units import COUNTY_CRS, COUNTY_CRS_NAME
from ...model.files import REFERENCE_FILE, TERRAIN_FILE
from ...model.review import Review
from ...ordinance.day_count import DayCount
from ...reviewing.changes import RoundComparison
from .content import Exhibit, TitleBlockFields
from .paper import shorten
from .scene import ExhibitScene
from .sheets.areas import ledger_sheet, lots_sheet, takeoff_sheets
from .sheets.history import changes_sheet, enforcement_sheet, to_be_decided
from .sheets.site import site_sheet
from .sheets.strip import strip_sheet
from .sheets.water import cold_water_sheet, erosion_sheet, ponds_sheet, watershed_sheet


@dataclass(frozen=True)
class ExhibitSource:
    """All that an exhibit is drawn from."""

    folder: Path
    review: Review
    comparison: RoundComparison | None
    terrain: Path | None
    case: CaseFile
    days: DayCount


def build_exhibit(source: ExhibitSource, fields: TitleBlockFields, *, brief: bool = False) -> Exhibit:
    """Build every sheet that the review has something for. `brief` gives the fewer words of slides."""
    review, scene = source.review, ExhibitScene(source.review, brief)
    sheets = [site_sheet(scene, source.case.state), enforcement_sheet(scene, source.case, source.days)]
    if not review.settings.as_declared:
        sheets += [*takeoff_sheets(scene), ledger_sheet(scene), lots_sheet(scene), strip_sheet(scene)]
        sheets += [erosion_sheet(scene, source.terrain), watershed_sheet(scene, source.terrain)]
        sheets += [cold_water_sheet(scene), ponds_sheet(scene), changes_sheet(scene, source.comparison)]
    words = {
        "project": " ".join(review.title.split()),
        "permit": str(review.facts.permit_number or ""),
        "exhibit": fields.number,
        "hearing": format_date(fields.hearing) if fields.hearing else "",
        "preparer": fields.preparer or fields.office or "",
        "office": fields.office,
        "place": review.municipality or "",
        "stage": source.case.listing.stage.label,
        "notes": _brief_notes(review, fields) if brief else _notes(review, fields),
    }
    opening, bare = tuple(to_be_decided(review, source.case.state)), replace(review, layers={})
    return Exhibit(words, bare, opening, scene.ground, scene.locator, tuple(filter(None, sheets)))


def _notes(review: Review, fields: TitleBlockFields) -> str:
    """The title block's statement, coordinate system and sources."""

    def format_day(when: str) -> str:
        return format_date(date.fromisoformat(when[:10]))

    def with_date(name: str, when: str) -> str:
        return f"{name}, files of {format_day(when)}" if when else f"{name}, undated"

    plan, maps = _file_dates(review)
    origin = "takeoff from the applicant's PDF" if review.taken_off else "applicant's plan"
    sources = [with_date(origin, plan)]
    if applied := review.facts.application_date:
        sources.append(f"application of {format_date(applied)}")
    sources += [] if maps is None else [with_date("office's maps", maps)]
    sources += [with_date("DEM", f.modified) for f in review.inputs if f.name.startswith(TERRAIN_FILE)]
    sources += [f"imagery, {shorten(fields.imagery, 40)}"] if fields.imagery else []
    local_grid = "the drawing's own, in feet; not placed on the map"
    crs = f"{COUNTY_CRS_NAME}, {COUNTY_CRS}" if review.located else local_grid
    return (
        f"This is not a survey. {DISCLAIMER} Coordinates: {crs}.\n"
        f"Sources: {'; '.join(sources)}. Figures are from the review of {format_day(review.reviewed_at)}."
    )


def _brief_notes(review: Review, fields: TitleBlockFields) -> str:
    plan, maps = _file_dates(review)
    sources = [f"plan {plan or 'undated'}"]
    sources += [] if maps is None else [f"maps {maps or 'undated'}"]
    sources.append(f"{'DEM read' if review.terrain else 'review'} {review.reviewed_at[:10]}")
    crs = f"WISCRS Dane, {COUNTY_CRS}" if review.located else "Local grid, not placed"
    imagery = f" Image: {shorten(fields.imagery, 14)}" if fields.imagery else ""
    return f"This is not a survey. {crs}.{imagery}\nSources: {'; '.join(sources)}."


def _file_dates(review: Review) -> tuple[str, str | None]:
    """The latest date on the plan's files, and on the office's maps if any was used."""
    plan = max((file.modified for file in review.submitted_files), default="")
    maps = [file.modified for file in review.inputs if file.name.startswith(REFERENCE_FILE)]
    return plan, max(maps) if maps and review.located else None
