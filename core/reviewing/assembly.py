"""Apply the rules and the reviewer's entries to a measured case."""

import platform
from dataclasses import dataclass, replace
from datetime import datetime
from importlib import import_module

import pyproj
import shapely

from ..base.version import ENGINE_VERSION, VERSION
from ..base.wording import amount, listed
from ..gis import vectors
from ..model.entries import ChecklistMark
from ..model.files import InputFile
from ..model.notes import Note
from ..model.review import ChangedFigure, Review, Settings
from ..ordinance.catalogue import Catalogue
from ..ordinance.figures import COUNTY_FIGURES
from ..rules.case import Case
from ..rules.docket import RULES, apply_rules, counting_permeable, permeable_counts
from ..rules.fee import permit_fee
from ..rules.guidance import county_guidance
from ..rules.jurisdiction import county_administers
from ..rules.permits import permit_rulings
from ..rules.readings import readings_used
from ..rules.scope import claims_simplified_plan
from ..store.journal import Journal, bearing_on_the_review
from ..store.keys import ENGINE_KEY
from ..store.serialization import as_stored
from .cautions import cautions
from .checklist import checklist
from .citations import with_clauses
from .comments import numbered
from .deadlines import deadlines
from .layers import map_layers, with_marks
from .life import life_in
from .measuring import Measuring
from .tables import (
    cold_water_row,
    impervious_figures,
    strip_rows,
)


@dataclass(frozen=True)
class Origin:
    """Where a review's inputs came from, and what was said of them on the way in."""

    name: str
    settings: Settings
    inputs: tuple[InputFile, ...]
    notes: tuple[Note, ...]


def assemble(origin: Origin, measuring: Measuring, journal: Journal, catalogue: Catalogue) -> Review:
    plan, decisions = measuring.plan, journal.decisions
    case = (
        counting_permeable(measuring.case) if permeable_counts(measuring.case, decisions) else measuring.case
    )
    found = apply_rules(case, decisions)
    findings, strip = tuple(found.values()), strip_rows(case)
    rulings = permit_rulings(found)
    permits = {key: ruling.permit for key, ruling in rulings.items()}
    county = county_administers(found)
    review = Review(
        name=origin.name,
        reviewed_at=datetime.now().astimezone().isoformat(timespec="seconds"),
        located=case.located,
        municipality=listed(map(str, case.municipalities)) or None,
        county_jurisdiction=county,
        facts=as_stored(case.facts),
        permits=permits,
        permit_reasons={key: ruling.reason for key, ruling in rulings.items()},
        fee=permit_fee(case, found),
        findings=findings,
        guidance=county_guidance(case, found),
        notes=(
            *plan.notes,
            *origin.notes,
            *cautions(case, found, plan.coordinate_step_ft),
            *origin.settings.reference_notes,
        ),
        strip=strip,
        cold_water=cold_water_row(case),
        readings=readings_used(case, found, decisions),
        changed_figures=_changed_figures(case),
        checklist=checklist(case.sent, permits, claims_simplified_plan(found), journal.of(ChecklistMark)),
        deadlines=deadlines(case.figures, case.facts.application_date, life_in(journal), county),
        clauses=(),
        inputs=origin.inputs,
        layers_found=plan.layers,
        versions=versions(),
        settings=origin.settings,
        figures={name: figure.value for name, figure in case.figures.items()},
        rules=tuple(rule.name for rule in RULES),
        taken_off=case.taken_off,
        grading=replace(case.grading, notes=()) if case.grading else None,
        **impervious_figures(case),
        set_aside=tuple(decision for decision in decisions if decision.rule not in found),
        journal=bearing_on_the_review(journal.entries),
        layers=map_layers(replace(measuring, case=case), strip),
        comments=journal.own_comments,
    )
    return with_clauses(with_marks(numbered(review, journal)), catalogue)


def _changed_figures(case: Case) -> tuple[ChangedFigure, ...]:
    return tuple(
        ChangedFigure(
            name,
            figure.label,
            figure.clause,
            amount(COUNTY_FIGURES[name].value, figure.unit),
            amount(figure.value, figure.unit),
        )
        for name, figure in case.office.changed_figures.items()
    )


def versions() -> dict[str, str]:
    engine = import_module(vectors.engine())
    return {
        "planreview": VERSION,
        ENGINE_KEY: ENGINE_VERSION,
        "Python": platform.python_version(),
        "shapely": shapely.__version__,
        "GEOS": shapely.geos_version_string,
        "PROJ": pyproj.proj_version_str,
        "GDAL": getattr(engine, "__gdal_version_string__", None) or engine.__gdal_version__,
        "vector engine": vectors.engine(),
    }
