"""Results do not change unless ENGINE_VERSION is raised. engine_N.json holds those of version N.

These values are a record, not a proof: the other tests say whether a result is right.
"""

import ast
import json
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from dem_shapes import CRITERIA

from planreview.core.base.errors import CanceledError
from planreview.core.base.progress import Progress
from planreview.core.base.version import ENGINE_VERSION
from planreview.core.cases.register import list_cases
from planreview.core.gis.geopackage import query
from planreview.core.jobs.record import recorded_results
from planreview.core.jobs.review import preview_review_again
from planreview.core.ordinance.figures import COUNTY_FIGURES
from planreview.core.ordinance.readings import DEFAULT_READINGS
from planreview.core.terrain.tiling import Tiling
from planreview.core.terrain.watershed_map.mapping import map_closed_watersheds

RECORD = Path(__file__).with_name(f"engine_{ENGINE_VERSION}.json")
REVIEWS = ("creekside_1", "oak", "oak_addition", "drawing", "sheets")
SMALL_TILES = Tiling(60, 2, 1, 0, 500)


def ordinance_results():
    for name, figure in COUNTY_FIGURES.items():
        yield f"figure {name}", [f"{figure.comparison} {figure.value} {figure.clause}"]
    yield "readings", [f"{name} {choice}" for name, choice in sorted(DEFAULT_READINGS.items())]


def review_results(register):
    """A row for each finding and each table, without the points of plotted curves."""
    rows = {}
    for name in REVIEWS:
        for path, value in recorded_results(preview_review_again(register / name)):
            steps = path.split(".")
            if value not in (None, "") and not "".join(steps[-2:]).isdigit():
                row = ".".join(steps[:2]) if steps[0] == "findings" else steps[0]
                rows.setdefault(f"{name} {row}", []).append(value)
    return rows.items()


def register_results(register):
    """With their wording, which the index keeps too."""
    for case in list_cases(register, date(2026, 9, 1)):
        yield f"case {case.title}", [case.stage.label, *(f"{d.date} {d.clause} {d.what}" for d in case.due)]


def county_run_results(dem, folder):
    """The map, and the kinds of array that a stopped run leaves for the next."""
    out, shares = folder / "map.gpkg", [0]
    stop_near_the_end = Progress(lambda share, _: shares.append(share), lambda: shares[-1] >= 0.75)
    with pytest.raises(CanceledError):
        map_closed_watersheds(dem, out, CRITERIA, tiling=SMALL_TILES, progress=stop_near_the_end)
    with closing(sqlite3.connect(folder / "map.gpkg.unfinished/work.sqlite")) as work:
        arrays = [map(ast.literal_eval, row) for row in work.execute("SELECT key, kinds FROM arrays")]
    layouts = {
        f"{key[0]}: {[len(shape) for _, shape in kinds]}" for key, kinds in arrays if isinstance(key, list)
    }
    yield "stopped run", sorted(layouts)
    map_closed_watersheds(dem, out, CRITERIA, tiling=SMALL_TILES)
    fields = "test, invert_ft, outlet_ft, watershed_sqft, pond_sqft, storage_cuft"
    rows = query(out, f"SELECT {fields} FROM closed_watersheds ORDER BY id")
    yield "closed watersheds", [value for row in rows for value in row]


def roughly(value):
    """Another platform or library may round a number's last digit the other way."""
    return pytest.approx(value, rel=1e-4, abs=0.011) if type(value) in (int, float) else value


def test_results_are_those_of_this_engine_version(office, tmp_path):
    results = {
        **dict(ordinance_results()),
        **dict(review_results(office / "cases")),
        **dict(register_results(office / "cases")),
        **dict(county_run_results(office / "example_office/dem.tif", tmp_path)),
    }
    if not RECORD.exists():
        rows = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in results.items())
        (tmp_path / RECORD.name).write_text(f"{{\n{rows}\n}}\n", "utf-8")
        pytest.fail(f"Put {tmp_path / RECORD.name} in {RECORD.parent}, in place of the last version's.")
    recorded = {name: [*map(roughly, row)] for name, row in json.loads(RECORD.read_text("utf-8")).items()}
    assert results == recorded, "Results have changed, so raise ENGINE_VERSION in core/base/version.py."
