"""Making a new Review from a measured plan and the reviewer's entries."""

import platform
from dataclasses import dataclass, field, replace
from datetime import datetime
from importlib import import_module

import pyproj
import shapely

from ..base.formatting import format_amount, format_list
from ..base.version import ENGINE_VERSION, VERSION
from ..cases.deadlines import all_deadlines
from ..cases.state import case_state
from ..gis import vectors
from ..model.entries import ChecklistMark
from ..model.files import InputFile
from ..model.notes import Note
from ..model.packet import Packet
from ..model.review import ChangedFigure, ChecklistItem, Deadline, Review, ReviewSettings
from ..office.settings import saved_day_count
from ..ordinance.catalog import Catalog
from ..ordinance.figures import COUNTY_FIGURES, figures_as_saved
from ..reviewing.checklist import build_checklist
from ..reviewing.citations import with_clauses
from ..reviewing.comments import assign_numbers
from ..reviewing.evaluation import evaluate
from ..reviewing.layers import map_layers, with_finding_layers
from ..reviewing.measuring import MeasuredPlan
from ..reviewing.notes import measuring_notes
from ..reviewing.tables import cold_water_row, impervious_fields, strip_rows
from ..rules.context import RuleContext
from ..rules.engine import RULES, permeable_counts, with_permeable_as_impervious
from ..rules.scope import claims_simplified_plan
from ..store.journal import Journal, review_entry_names
from ..store.keys import ENGINE_KEY
from ..store.serialization import as_stored


@dataclass(frozen=True)
class ReviewOrigin:
    """Where a review's inputs came from, and what was said of them on the way in."""

    name: str
    settings: ReviewSettings
    inputs: tuple[InputFile, ...]
    notes: tuple[Note, ...]
    packet: Packet = field(default_factory=Packet, kw_only=True)


def assemble_review(
    origin: ReviewOrigin, measuring: MeasuredPlan, journal: Journal, catalog: Catalog
) -> Review:
    """Make a new review of a measured plan, under the entries in its journal."""
    plan, context = measuring.plan, replace(measuring.context, has_permit=origin.settings.has_permit)
    if permeable_counts(context, journal.decisions):
        context = with_permeable_as_impervious(context)
    evaluation = evaluate(context, journal.decisions)
    findings, strip = evaluation.findings, strip_rows(context)
    measured_notes = measuring_notes(context, findings, plan.coordinate_step_ft)
    review = Review(
        name=origin.name,
        reviewed_at=datetime.now().astimezone().isoformat(timespec="seconds"),
        located=context.located,
        municipality=format_list(map(str, context.municipalities)) or None,
        county_jurisdiction=evaluation.county_jurisdiction,
        facts=as_stored(context.facts),
        permits=evaluation.permits,
        permit_reasons={key: ruling.reason for key, ruling in evaluation.rulings.items()},
        fee=evaluation.fee,
        findings=tuple(findings.values()),
        guidance=evaluation.guidance,
        notes=(*plan.notes, *origin.notes, *measured_notes, *origin.settings.reference_notes),
        strip=strip,
        cold_water=cold_water_row(context),
        readings=evaluation.readings,
        changed_figures=_changed_figures(context),
        checklist=(),
        deadlines=(),
        clauses=(),
        inputs=origin.inputs,
        layers_found=plan.layers,
        versions=installed_versions(),
        settings=origin.settings,
        figures={name: figure.value for name, figure in context.figures.items()},
        rules=tuple(rule.name for rule in RULES),
        packet=origin.packet,
        taken_off=context.taken_off,
        soil_loss=as_stored(context.soil_loss),
        swales=tuple(map(as_stored, context.swales)),
        north_as_set=plan.north_as_set,
        grading=replace(context.grading, notes=()) if context.grading else None,
        **impervious_fields(context),
        layers=map_layers(replace(measuring, context=context), strip),
    )
    checklist, deadlines = checklist_under(review, journal), deadlines_under(review, journal)
    review = replace(review, checklist=checklist, deadlines=deadlines)
    return with_clauses(with_journal(review, journal), catalog)


def with_journal(review: Review, journal: Journal, is_printed: bool = False) -> Review:
    """The review with the journal's comments, its numbers and map marks, and the entries that it took in."""
    set_aside = tuple(entry for entry in journal.decisions if entry.rule not in review.findings_by_id)
    names = review_entry_names(journal.entries)
    review = replace(review, comments=journal.reviewer_comments, set_aside=set_aside, journal=names)
    return with_finding_layers(assign_numbers(review, journal, is_printed))


def checklist_under(review: Review, journal: Journal) -> tuple[ChecklistItem, ...]:
    simplified = claims_simplified_plan(review.findings_by_id)
    marks = journal.entries_of(ChecklistMark)
    return build_checklist(review.layers_found, review.packet, review.permits, simplified, marks)


def deadlines_under(review: Review, journal: Journal) -> tuple[Deadline, ...]:
    figures, applied_on = figures_as_saved(review.figures), review.facts.application_date
    days = saved_day_count(review.settings.office)
    return all_deadlines(figures, applied_on, case_state(journal), review.county_jurisdiction, days)


def _changed_figures(context: RuleContext) -> tuple[ChangedFigure, ...]:
    rows = []
    for name, figure in context.office.changed_figures.items():
        county, office = (format_amount(each.value, figure.unit) for each in (COUNTY_FIGURES[name], figure))
        rows.append(ChangedFigure(name, figure.label, figure.clause, county, office))
    return tuple(rows)


def installed_versions() -> dict[str, str]:
    """The versions of the product and of the libraries that its numbers depend on."""
    engine = import_module(vectors.vector_engine())
    return {
        "planreview": VERSION,
        ENGINE_KEY: ENGINE_VERSION,
        "Python": platform.python_version(),
        "shapely": shapely.__version__,
        "GEOS": shapely.geos_version_string,
        "PROJ": pyproj.proj_version_str,
        "GDAL": getattr(engine, "__gdal_version_string__", None) or engine.__gdal_version__,
        "vector engine": vectors.vector_engine(),
    }
