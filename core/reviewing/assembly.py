"""Apply the rules and the reviewer's entries to a measured case."""

import platform
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from importlib import import_module
from typing import Any

import pyproj
import shapely

from ..base.plain import to_plain
from ..base.version import VERSION
from ..base.wording import amount, listed
from ..gis import vectors
from ..model.files import InputFile
from ..model.findings import Decision, Finding, Group
from ..model.notes import Note
from ..model.review import ChangedFigure, CitedClause, Review, Settings
from ..ordinance.catalogue import Catalogue
from ..ordinance.figures import COUNTY_FIGURES
from ..ordinance.links import CITATION
from ..rules.basis import fingerprints
from ..rules.case import Case
from ..rules.docket import apply_rules, link_to
from ..rules.fee import permit_fee
from ..rules.guidance import county_guidance
from ..rules.judgement import claims_simplified_plan
from ..rules.jurisdiction import county_administers, municipalities
from ..rules.permits import erosion_permit, stormwater_permit
from ..rules.readings import readings_used
from ..store.journal import ChecklistMark, EventDate, Journal, bearing_on_the_review
from .cautions import cautions
from .checklist import checklist
from .deadlines import deadlines
from .layers import map_layers
from .tables import cold_water_row, ledger_rows, runoff_table, strip_rows, surface_rows, terrain_table

_MAPPED_GROUPS = (Group.ATTENTION, Group.UNKNOWN, Group.APPLIES)


def assemble(
    name: str,
    case: Case,
    journal: Journal,
    catalogue: Catalogue,
    settings: Settings,
    notes: tuple[Note, ...],
    inputs: tuple[InputFile, ...],
) -> Review:
    prints, decisions = fingerprints(case), journal.of(Decision)
    found = apply_rules(case, prints, decisions)
    findings = _numbered(found.values())
    rulings = {"erosion": erosion_permit(found), "stormwater": stormwater_permit(found)}
    permits = {key: ruling.permit for key, ruling in rulings.items()}
    fee = permit_fee(case, found)
    strip = strip_rows(case)
    county = county_administers(found)
    review = Review(
        name=name,
        reviewed_at=datetime.now().astimezone().isoformat(timespec="seconds"),
        located=case.plan.located,
        municipality=listed(map(str, municipalities(case))) or None,
        county_jurisdiction=county,
        facts=to_plain(case.facts),
        measures=case.measures,
        permits=permits,
        permit_reasons={key: ruling.reason for key, ruling in rulings.items()},
        fee=replace(fee, lines=tuple(replace(line, link=link_to(line.clause)) for line in fee.lines)),
        findings=findings,
        guidance=county_guidance(case, found),
        notes=(
            *case.plan.notes,
            *notes,
            *cautions(case, found),
            *settings.reference_notes,
        ),
        ledger=ledger_rows(case),
        surfaces=surface_rows(case),
        strip=strip,
        cold_water=cold_water_row(case),
        readings=readings_used(case, found, prints, decisions),
        changed_figures=_changed_figures(case),
        checklist=checklist(
            case.plan, permits, claims_simplified_plan(case, found), journal.of(ChecklistMark)
        ),
        deadlines=deadlines(case.figures, case.facts.application_date, journal.of(EventDate), county),
        clauses=(),
        inputs=inputs,
        layers_found=case.plan.layers,
        versions=_versions(),
        settings=settings,
        terrain=terrain_table(case),
        runoff=runoff_table(case),
        set_aside=tuple(decision for decision in decisions if decision.rule not in found),
        journal=bearing_on_the_review(journal.entries),
        layers=map_layers(case, findings, strip),
    )
    return replace(review, clauses=_cited(review, catalogue))


def _numbered(findings: Collection[Finding]) -> tuple[Finding, ...]:
    """The most urgent first, with a number on each that a map can point to.

    Numbers go by the computed result, so that a decision does not renumber a map that has been printed.
    """
    drawn = [finding for finding in findings if finding.shape is not None]
    as_computed = sorted(drawn, key=lambda finding: finding.computed_group.rank)
    marked = [f.rule for f in as_computed if f.computed_group in _MAPPED_GROUPS]
    marked += [f.rule for f in drawn if f.group in _MAPPED_GROUPS and f.rule not in marked]
    return tuple(
        replace(finding, number=marked.index(finding.rule) + 1) if finding.rule in marked else finding
        for finding in sorted(findings, key=lambda finding: finding.group.rank)
    )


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


def _cited(review: Review, catalogue: Catalogue) -> tuple[CitedClause, ...]:
    """Every clause that the review links to or names, in the chapter's order."""
    citing: tuple[Any, ...] = (*review.findings, *review.readings, *review.changed_figures, *review.deadlines)
    citations = {"14.15", *(item.clause for item in citing), *(item.key for item in review.checklist)}
    citations |= {
        named for f in review.findings for named in CITATION.findall(f.message) if named in catalogue
    }
    ids = {catalogue[citation].id for citation in citations}
    return tuple(
        CitedClause(
            clause.citation,
            clause.anchor,
            clause.heading,
            clause.text,
            clause.is_quoted,
            clause.marks,
            clause.caveat,
            tuple(
                item.text
                if item.is_quoted == clause.is_quoted
                else f"{item.text} ({'official text' if item.is_quoted else 'summary'})"
                for item in catalogue.children(clause)
                if item.id not in ids and (item.citation == clause.citation or not catalogue.children(item))
            ),
        )
        for clause in catalogue
        if clause.id in ids
    )


def _versions() -> dict[str, str]:
    engine = import_module(vectors.engine())
    return {
        "planreview": VERSION,
        "Python": platform.python_version(),
        "shapely": shapely.__version__,
        "GEOS": shapely.geos_version_string,
        "PROJ": pyproj.proj_version_str,
        "GDAL": getattr(engine, "__gdal_version_string__", None) or engine.__gdal_version__,
        "vector engine": vectors.engine(),
    }
