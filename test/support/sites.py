"""Small plans for tests, drawn in feet from a corner in the middle of the county."""

import json
from dataclasses import replace
from pathlib import Path

import geopandas
import shapely
from shapely import affinity

from planreview.core.base.parsing import parse_period
from planreview.core.base.progress import SILENT
from planreview.core.gis.shapes import union
from planreview.core.intake.documents.application import merge_facts, parse_application
from planreview.core.jobs.assembly import ReviewOrigin, assemble_review
from planreview.core.model.plan import Feature, Plan, Surface
from planreview.core.model.review import ReviewSettings
from planreview.core.office.reference import InMemoryReference
from planreview.core.office.settings import parse_office
from planreview.core.ordinance.catalog import load_catalog
from planreview.core.reviewing.measuring import measure_plan
from planreview.core.store.journal import Journal

CORNER = (820_000, 483_000)
NOTHING_ELSE = {
    "existing_use": "undeveloped",
    "proposed_use": "other",
    "plat": False,
    "csm": False,
    "cut_cy": 0,
    "fill_cy": 0,
    "longest_drive_ft": 0,
    "channel_disturbed_ft": 0,
}


def box(west, south, east, north):
    return affinity.translate(shapely.box(west, south, east, north), *CORNER)


def line(*points):
    return affinity.translate(shapely.LineString(points), *CORNER)


def patch(sqft, west=20, south=20, width=200):
    """A rectangle of that area."""
    return box(west, south, west + width, south + sqft / width)


def surface(shape, kind="pavement", built=None, **marks):
    return Surface(shape, kind, built and parse_period(built), **marks)


SITE = box(0, 0, 500, 400)
FAR = box(9000, 9000, 9500, 9500)
ALL_MAPPED = {
    "closed_watersheds": [Feature(FAR)],
    "thermal_watersheds": [Feature(FAR)],
    "trout_streams": [Feature(line((9000, 9000), (9500, 9000)))],
}


def reviewed(
    disturbed=None, *, reference=None, office=None, plan=None, proposed=(), existing=(), decisions=(), **facts
):
    """Review a plan with no files. Unless told otherwise, every input is known and triggers nothing."""
    stated = parse_application(NOTHING_ELSE | facts, "test")
    drawn = Plan(SITE, (SITE,), patch(1000) if disturbed is None else disturbed, proposed, existing)
    layers = {name: held for name, held in (ALL_MAPPED | (reference or {})).items() if held is not None}
    settings = parse_office(office or {}, Path(), "test")
    measuring = measure_plan(
        replace(drawn, **plan or {}),
        merge_facts(stated, stated)[0],
        settings,
        InMemoryReference(layers),
        SILENT,
    )
    kept = ReviewSettings((), {}, {}, None, settings.as_table(), tuple(layers))
    return assemble_review(
        ReviewOrigin("test", kept, (), ()),
        measuring,
        Journal().with_entries(*decisions),
        load_catalog(settings.official_text),
    )


def status(review, rule):
    return review.finding(rule).status


def lots(*shapes):
    return {"site": union(shapes), "lots": shapes}


def write_layers(path, **layers):
    """Each layer is a list of shapes, or of (shape, fields)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for name, rows in layers.items():
        rows = [row if isinstance(row, tuple) else (row, {}) for row in rows]
        frame = geopandas.GeoDataFrame([row[1] for row in rows], geometry=[row[0] for row in rows], crs=8193)
        frame.to_file(path, layer=name)
    return path


def as_toml(table):
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items() if value is not None)


def write_submission(folder, facts=None, **layers):
    usual = {"site": [SITE], "disturbed": [patch(5000)], "impervious_proposed": [], "impervious_existing": []}
    (folder / "plan.gpkg").unlink(missing_ok=True)
    write_layers(
        folder / "plan.gpkg", **{name: rows for name, rows in (usual | layers).items() if rows is not None}
    )
    (folder / "application.toml").write_text(as_toml(NOTHING_ELSE | (facts or {})), "utf-8")
    return folder


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def migrated(document):
    """A stored review.json, with the one key that has moved since it was released."""
    if document.get("terrain"):
        document["grading"] = document["terrain"].pop("grading")
    return document


def lost(stored, opened, path=""):
    """Each stored value that did not come back. Values may be added."""
    if isinstance(stored, dict):
        return [
            one for key in stored for one in lost(stored[key], opened.get(key, "absent"), f"{path}.{key}")
        ]
    if isinstance(stored, list) and len(stored) == len(opened):
        return [one for pair in zip(stored, opened, strict=True) for one in lost(*pair, path)]
    return [] if stored == opened else [path]
