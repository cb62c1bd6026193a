"""Time the fill and `planreview watersheds` against their peers, and print the tables of docs/speed.md.

Needs Linux or macOS, and rasterio. A peer that is not installed is left out.
"""

import argparse
import compileall
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
STEPS = HERE / "terrain_steps.py"
QGIS = [HERE.parent / ".ci" / "in-qgis", "qgis_process", "run", "native:fillsinkswangliu", "--"]
PEERS = {"TopoToolbox": "topotoolbox", "RichDEM": "richdem"}
SIDE = 4000


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float = 0
    water: float = 0


def compile_checkout(checkout: Path = HERE.parent) -> None:
    """As pip does when it installs. Where Python may not write bytecode, each run would compile anew."""
    for folder in ("cli", "core"):
        compileall.compile_dir(checkout / folder, quiet=1)


def timed(*words: object) -> Cost:
    """The cost of a whole process with its children. The memory is that of the largest."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in words], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(log.read().decode(errors="replace"))
    return Cost(
        wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    )


def fill(python: str, dem: Path, tool: str) -> Cost:
    done = subprocess.run([python, STEPS, "fill", dem, tool], capture_output=True, check=True, text=True)
    return Cost(**json.loads(next(line for line in done.stdout.splitlines() if line.startswith("{"))))


def whole_command(dem: Path) -> Cost:
    return timed(sys.executable, STEPS, "command", "watersheds", dem, "--out", dem.with_suffix(".gpkg"))


def qgis_fill(dem: Path) -> Cost:
    return timed(*QGIS, f"INPUT={dem}", "MIN_SLOPE=0", f"OUTPUT_FILLED_DEM={dem.with_name('filled.tif')}")


def make(folder: Path, name: str, side: int, lidar: Path | None = None) -> Path:
    timed(sys.executable, STEPS, "make", folder / f"{name}.tif", side, lidar or "")
    return folder / f"{name}.tif"


def race(dem: Path, tiny: Path, peers_python: str, repeats: int) -> dict[str, Cost]:
    """Each entrant's best time. They take turns, so that a busy spell falls on all alike."""
    entrants = {
        "fill": lambda: fill(sys.executable, dem, "threads"),
        "one thread": lambda: fill(sys.executable, dem, "one thread"),
        "command": lambda: whole_command(dem),
    }
    for peer, module in PEERS.items():
        if not subprocess.run([peers_python, "-c", f"import {module}"], capture_output=True).returncode:
            entrants[peer] = lambda peer=peer: fill(peers_python, dem, peer)
    if (HERE.parent / ".dev" / "qgis").is_dir():
        entrants |= {"qgis_process": lambda: qgis_fill(dem), "start-up": lambda: qgis_fill(tiny)}
    rounds = [{name: run() for name, run in entrants.items()} for _ in range(repeats)]
    best = {name: Cost(*map(min, zip(*(one[name] for one in rounds), strict=True))) for name in entrants}
    for peer in PEERS.keys() & best.keys():
        if not math.isclose(best[peer].water, best["fill"].water, rel_tol=1e-9):
            sys.exit(f"{peer} and planreview fill {dem.name} differently.")
    if "qgis_process" in best:
        whole, start = best["qgis_process"], best["start-up"]
        best["QGIS"] = Cost(whole.wall - start.wall, whole.cpu - start.cpu)
    return best


def print_speed(results: dict[str, dict[str, Cost]]) -> None:
    rows = [
        ("The fill, against QGIS's less its start-up", "fill", "QGIS", "wall"),
        ("The same on one thread, in CPU time", "one thread", "QGIS", "cpu"),
        ("The fill, against TopoToolbox", "fill", "TopoToolbox", "wall"),
        ("The same on one thread, in CPU time", "one thread", "TopoToolbox", "cpu"),
        ("The fill, against RichDEM", "fill", "RichDEM", "wall"),
        ("The same on one thread, in CPU time", "one thread", "RichDEM", "cpu"),
        ("The whole command, against `qgis_process` filling alone", "command", "qgis_process", "wall"),
        ("The same, in CPU time", "command", "qgis_process", "cpu"),
    ]
    print(f"| Times as fast, on 16 M cells | {' | '.join(results)} |\n|---|{'---|' * len(results)}")
    for label, ours, theirs, clock in rows:
        if all(theirs in costs for costs in results.values()):
            pairs = [
                (getattr(costs[ours], clock), getattr(costs[theirs], clock)) for costs in results.values()
            ]
            print(f"| {label} | {' | '.join(f'{b / a:.1f} ({a:.2f} s to {b:.2f} s)' for a, b in pairs)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peers", default=sys.executable, help="a Python with topotoolbox, richdem2, rasterio"
    )
    parser.add_argument("--lidar", type=Path, help="a real DEM, which is mirrored to 16 M cells")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    compile_checkout()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        dems = {"Made-up ground": make(folder, "made-up", SIDE)}
        if arguments.lidar:
            dems["LiDAR"] = make(folder, "lidar", SIDE, arguments.lidar)
        tiny = make(folder, "tiny", 10)
        results = {name: race(dem, tiny, arguments.peers, arguments.repeats) for name, dem in dems.items()}
        print_speed(results)
        print(f"\nLoad: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
