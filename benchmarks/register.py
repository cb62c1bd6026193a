"""How long the list of cases takes to open. docs/speed.md has the figures.

One review is made, and its folder copied with another number, name, place and events each time.
"""

import argparse
import json
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import shapely
from shapely import affinity

import planreview
from planreview.core.base.cache import CACHE_VARIABLE
from planreview.core.cases.register import indexed_cases, list_cases
from planreview.core.gis.units import COUNTY_CRS
from planreview.core.gis.vectors import write_raw
from planreview.core.model.events import Event
from planreview.core.model.steps import Step
from planreview.core.ordinance.day_count import DayCount
from planreview.core.store.journal import append_entry

SITE = shapely.box(780_000, 450_000, 780_300, 450_300)
STEPS = (Step.FEE_PAID, Step.ISSUED, Step.STARTED, Step.INSPECTED, Step.STABILIZED_NOTICE, Step.CLOSED)
GPKG_HEADER = b"GP\x00\x01" + (8193).to_bytes(4, "little")


def write_register(scratch: Path, count: int) -> Path:
    plan, first, register = scratch / "plan", scratch / "first", scratch / "cases"
    plan.mkdir()
    for name, shape in (("site", SITE), ("disturbed", SITE.buffer(-50))):
        write_raw(plan / "plan.gpkg", name, [shape], {}, "Polygon", COUNTY_CRS)
    review = planreview.review(plan, first, facts={"application_date": "2026-03-02"})
    for number in range(count):
        (folder := register / str(2020 + number % 7) / f"case {number}").mkdir(parents=True)
        review["facts"] |= {"permit_number": f"P-{number}", "project_name": f"Project {number}"}
        (folder / "review.json").write_text(json.dumps(review), "utf-8")
        for name in ("report.html", "inputs.zip", "measured.json"):
            os.link(first / name, folder / name)
        site = shapely.MultiPolygon([affinity.translate(SITE, 400 * (number % 100), 400 * (number // 100))])
        with closing(sqlite3.connect(shutil.copy(first / "review.gpkg", folder))) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("UPDATE site SET geom = ?", (GPKG_HEADER + site.wkb,))
        for later, step in enumerate(STEPS[: number % 7]):
            append_entry(
                folder, Event(step, date(2026, 4, 1) + timedelta(number % 200 + later), "A Reviewer")
            )
    (scratch / "office.toml").write_text("register = 'cases'\n")
    return register


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def median(runs: list[tuple[float, float]]) -> tuple[float, float]:
    return statistics.median(wall for wall, _ in runs), statistics.median(cpu for _, cpu in runs)


def seconds(work: Callable[[], object], runs: int = 5) -> tuple[float, float]:
    """The median seconds that the work takes, on the clock and of CPU."""
    times = []
    for _ in range(runs):
        start, cpu = time.perf_counter(), cpu_seconds()
        work()
        times.append((time.perf_counter() - start, cpu_seconds() - cpu))
    return median(times)


def time_dock(office: Path) -> tuple[float, float]:
    root = Path(__file__).resolve().parents[1]
    paths = [str(Path(planreview.__file__).parents[1]), str(root / "test/support")]
    command = [root / ".ci/in-qgis", "python", root / "benchmarks/register_dock.py", office]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    printed = (subprocess.check_output(command, env=environment).split() for _ in range(5))
    return median([(float(wall), float(cpu)) for wall, cpu in printed])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=5000)
    parser.add_argument("--dock", action="store_true", help="time the dock too, after `make test-qgis`")
    arguments = parser.parse_args()
    count, today = arguments.cases, date(2026, 7, 1)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ[CACHE_VARIABLE] = name
        register = write_register(scratch, count)
        command = [sys.executable, "-Pc", "from planreview.cli.main import main; main()", "cases", "--json"]
        command += ["--office", str(scratch / "office.toml")]

        def after_an_event() -> None:
            append_entry(register / "2020/case 0", Event(Step.INSPECTED, today, "A Reviewer"))
            list_cases(register, today, DayCount())

        cold = seconds(lambda: list_cases(register, today, DayCount()), 1)
        assert len(indexed_cases(register, today)) == count
        warm = seconds(lambda: list_cases(register, today, DayCount()))
        rows = {
            "Building the index": cold,
            "The list, from the index alone": seconds(lambda: indexed_cases(register, today)),
            "The list, with every folder checked": warm,
            "The same, after one event": seconds(after_an_event),
            "`planreview cases --json`, from starting Python": seconds(
                lambda: subprocess.run(command, check=True, capture_output=True)
            ),
        }
        rows["The same, with a year's totals"] = seconds(
            lambda: subprocess.run([*command, "--period", "2026"], check=True, capture_output=True)
        )
        if arguments.dock:
            rows["The dock, from opening to the list"] = time_dock(scratch / "office.toml")
    print(f"| {count:,} cases | Time | CPU |\n|---|---|---|")
    print("\n".join(f"| {label} | {wall:.2f} s | {cpu:.2f} s |" for label, (wall, cpu) in rows.items()))
    print(
        f"| Checking every folder, over reading every folder | {warm[0] / cold[0]:.3f} | "
        f"{warm[1] / cold[1]:.3f} |"
    )


if __name__ == "__main__":
    main()
