"""Time `planreview batch`, and print the figures that docs/speed.md holds. For Linux and macOS.

    .dev/venv/bin/python benchmarks/batch.py NEIGHBORHOOD.gpkg REFERENCE.gpkg

The first file has the layers parcels, buildings, sidewalks_private and decks_patios, in EPSG:8193.
"""

import argparse
import csv
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FEW, MANY = 50, 500
TABLE = "applications.csv"
_START = "import sys; from planreview.cli.main import main; sys.exit(main())"
_MEASURE_ALONE = (ROOT / "benchmarks/batch_measuring.py").read_text("utf-8")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # of the largest process
    printed: str


def run_python(scratch: Path, code: str, *words: object) -> Cost:
    """Run the checkout in a new process, as a user would."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [sys.executable, "-c", code, *map(str, words)], cwd=scratch, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        log.seek(0)
        printed = log.read()
    if status:
        raise SystemExit(printed)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes, printed)


def make_inboxes(neighborhood: Path, scratch: Path) -> None:
    from batch_inbox import cut_inbox, write_table

    names = cut_inbox(neighborhood, scratch / str(MANY), MANY)
    few = names[:: MANY // FEW]
    (scratch / str(FEW)).mkdir()
    for name in few:
        shutil.copy(scratch / str(MANY) / f"{name}.gpkg", scratch / str(FEW))
    write_table(scratch / str(MANY) / TABLE, names)
    write_table(scratch / str(FEW) / TABLE, few)


def qgis_rows(scratch: Path, reference: Path, summary: Path) -> list[tuple[str, str, str]]:
    if not (ROOT / ".dev/qgis").is_dir():
        return [("QGIS's own algorithms", "not run: `make test-qgis` installs QGIS", "")]
    words = [ROOT / ".ci/in-qgis", "python", ROOT / "benchmarks/batch_qgis.py", scratch / str(FEW), reference]
    theirs = json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)
    ours = float(run_python(scratch, _MEASURE_ALONE, FEW, reference).printed)
    with summary.open(encoding="utf-8-sig", newline="") as file:
        gaps = [
            abs(float(row[key]) - value)
            for row in csv.DictReader(file)
            for key, value in theirs["measures"][row["submission"]].items()
            if row[key]
        ]
    return [
        ("QGIS's own algorithms, ten measures of a submission", f"{theirs['seconds']:.3f} s", ""),
        (
            "planreview, reading and measuring only",
            f"{ours:.3f} s, {ours / theirs['seconds']:.2f} of that",
            "",
        ),
        (f"Largest difference from QGIS in {len(gaps)} figures", f"{max(gaps):.1f} sq ft or ft", ""),
    ]


def table_rows(scratch: Path, reference: Path) -> list[tuple[str, str, str]]:
    def batch(count: int, jobs: int) -> Cost:
        print(f"{count} submissions, --jobs {jobs}", file=sys.stderr)
        options = ("--reference", reference, "--applications", f"{count}/{TABLE}", "--jobs", jobs)
        return run_python(scratch, _START, "batch", count, "--out", f"out-{count}-{jobs}", *options)

    plans = sorted((scratch / str(FEW)).glob("*.gpkg"))[:5]
    lone = statistics.median(
        run_python(scratch, _START, "review", plan, "--reference", reference, "--out", plan.stem).seconds
        for plan in plans
    )

    def run_afresh(jobs: int) -> Cost:
        shutil.rmtree(scratch / f"out-{FEW}-{jobs}", ignore_errors=True)
        return batch(FEW, jobs)

    # A run of a few seconds is at the mercy of the machine, so these alternate and the median counts.
    turns = [(run_afresh(1), run_afresh(2)) for _ in range(5)]
    few, few_by_two = (sorted(costs, key=lambda cost: cost.seconds)[2] for costs in zip(*turns, strict=True))
    many, many_by_two, again = batch(MANY, 1), batch(MANY, 2), batch(MANY, 2)
    runs = {
        f"{FEW} submissions, one job, median of five": few,
        f"{FEW} submissions, two jobs, median of five": few_by_two,
        f"{MANY} submissions, one job": many,
        f"{MANY} submissions, two jobs": many_by_two,
        f"The same {MANY} again, unchanged": again,
    }
    return [
        ("One `planreview review`, median of five", f"{lone:.2f} s", ""),
        *(
            (name, f"{c.seconds:.1f} s, {c.cpu_seconds:.1f} s of CPU, {c.peak_mb:.0f} MB", "")
            for name, c in runs.items()
        ),
        (f"Time, {MANY} over {FEW}", f"{many.seconds / few.seconds:.1f}", "about 10"),
        (f"Peak memory, {MANY} over {FEW}", f"{many.peak_mb / few.peak_mb:.2f}", "about 1"),
        (f"A submission among {FEW}, over a lone review", f"{few.seconds / FEW / lone:.3f}", "at most 0.2"),
        (
            f"A submission among {MANY}, over a lone review",
            f"{many.seconds / MANY / lone:.3f}",
            "at most 0.2",
        ),
        (f"Speed of two jobs over one, on {FEW}", f"{few.seconds / few_by_two.seconds:.2f}", "at least 1.6"),
        (
            f"Speed of two jobs over one, on {MANY}",
            f"{many.seconds / many_by_two.seconds:.2f}",
            "at least 1.6",
        ),
        *qgis_rows(scratch, reference, scratch / f"out-{FEW}-1/summary.csv"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("neighborhood", type=Path)
    parser.add_argument("reference", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="planreview-benchmark-") as folder:
        scratch = Path(folder)
        (scratch / "planreview").symlink_to(ROOT)
        # A child's peak memory starts from its parent's, so this process loads no library.
        cutter = multiprocessing.Process(target=make_inboxes, args=(arguments.neighborhood, scratch))
        cutter.start()
        cutter.join()
        if cutter.exitcode:
            raise SystemExit(1)
        rows = table_rows(scratch, arguments.reference.resolve())
    print("| Measurement | Result | Goal |\n|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
