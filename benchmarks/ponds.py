"""How closely `route` agrees with other sources, and how long it takes.

    PYTHONPATH=.dev/package .dev/venv/bin/python benchmarks/ponds.py

Time is processor time, the best of three runs.
"""

import csv
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import tomlkit

from planreview.core.jobs.route import route_file
from planreview.core.ordinance.figures import COUNTY_FIGURES, storm_depths_in

PUBLISHED = Path(__file__).parents[1] / "test/hydrology/published/ponds"
COMMAND = "import sys; from planreview.cli.main import main; sys.exit(main())"


def agreement() -> None:
    gaps: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    rows = list(csv.DictReader((PUBLISHED / "expected.csv").read_text().splitlines()))
    routed = {name: route_file(PUBLISHED / f"{name}.toml").storms for name in {row["model"] for row in rows}}
    for row in (row for row in rows if row["source"] != "rule"):
        theirs = float(row["value"])
        gap = abs(routed[row["model"]][row["storm"]][row["node"]][row["figure"]] - theirs)
        source = "hydrocad, runoff alone" if row["model"].startswith("short_tc") else row["source"]
        gaps[source, row["figure"]].append((gap, gap / theirs if theirs else 0))
    print("| Source | Figure | Values | Largest gap | Largest share |\n|---|---|---|---|---|")
    for (source, figure), found in sorted(gaps.items()):
        gap, share = map(max, zip(*found, strict=True))
        print(f"| {source} | {figure} | {len(found)} | {gap:,.2f} | {share:.1%} |")


def chain(count: int) -> str:
    """Ponds in series, each with its own four acres, a riser and a spillway."""
    ponds, areas = {}, {}
    for number in range(count):
        low = 2000 - 12 * number
        pipe = {"diameter_in": 24, "length_ft": 60, "outlet_invert_ft": low - 1, "n": 0.013, "ke": 0.5}
        areas[f"a{number}"] = {"acres": 4, "cn": 85, "tc_min": 12, "to": f"p{number}"}
        ponds[f"p{number}"] = {
            "storage": [{"areas": [[low, 9000], [low + 8, 30_000]]}],
            "outlets": {
                "pipe": {"type": "culvert", "invert_ft": low, **pipe},
                "low": {"type": "orifice", "invert_ft": low, "diameter_in": 6, "through": "pipe"},
                "spillway": {"type": "broad_weir", "invert_ft": low + 5, "length_ft": 30, "breadth_ft": 10},
            },
            **({"to": f"p{number + 1}"} if number + 1 < count else {}),
        }
    storms = {str(years): {"rain_in": inches} for years, inches in storm_depths_in(COUNTY_FIGURES).items()}
    return tomlkit.dumps({"storms": storms, "subcatchments": areas, "ponds": ponds})


def seconds(path: Path) -> tuple[float, float]:
    def children() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, before = time.process_time(), children()
    route_file(path)
    routing = time.process_time() - start
    subprocess.run([sys.executable, "-c", COMMAND, "route", str(path)], check=True, capture_output=True)
    return routing, children() - before


def speed() -> None:
    print("\n| Ponds, six storms | Routing, s | Whole command, s | Against one pond |\n|---|---|---|---|")
    first = 0.0
    for count in (1, 10, 30):
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "model.toml"
            path.write_text(chain(count))
            routing, whole = map(min, zip(*(seconds(path) for _ in range(3)), strict=True))
        first = first or routing
        print(f"| {count} | {routing:.2f} | {whole:.2f} | {routing / first:.0f}x |")


if __name__ == "__main__":
    agreement()
    speed()
