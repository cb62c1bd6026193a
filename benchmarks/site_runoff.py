"""The time and memory of following the runoff off 5 and 200 acres of rolling ground, on a DEM of 2 ft cells.

    PYTHONPATH=.dev/package .dev/venv/bin/python benchmarks/site_runoff.py

The plan has a finished grade, a fence and a trap.
Each size runs in a fresh process. Time is processor time, and memory is the process's peak (Linux only).
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely

from planreview.core.measures.erosion.site_runoff import measure_site_runoff, open_ground
from planreview.core.model.plan import Plan, Role
from planreview.core.terrain.elevation.dem import open_dem, write_dem

WEST, SOUTH, MARGIN_FT = 820_000, 483_000, 600
ACRES = (5, 200)


def side_ft(acres: int) -> float:
    return (acres * 43_560) ** 0.5


def write_ground(path: Path, acres: int) -> None:
    along = np.arange(-MARGIN_FT, side_ft(acres) + MARGIN_FT, 2)
    x, y = np.meshgrid(along, along[::-1])
    heights = 900 + 0.03 * y + 2 * np.sin(x / 90) * np.cos(y / 140)
    noise = np.random.default_rng(1).normal(0, 0.05, x.shape)
    write_dem(path, heights + noise, WEST - MARGIN_FT, SOUTH + along[-1], 2)
    write_dem(path.with_stem("finished"), heights + np.sin(y / 70), WEST - MARGIN_FT, SOUTH + along[-1], 2)


def measure(path: Path, acres: int) -> None:
    work = shapely.box(WEST, SOUTH, WEST + side_ft(acres), SOUTH + side_ft(acres))
    fence = work.buffer(2).exterior - shapely.Point(WEST, SOUTH).buffer(side_ft(acres) / 3)
    trap = shapely.box(WEST + 20, SOUTH, WEST + 120, SOUTH + 40)
    practices = {Role.SEDIMENT_BARRIERS: (fence,), Role.SEDIMENT_TRAPS: (trap,)}
    plan = Plan(work, (work,), work, practices=practices, proposed_surface=path.with_stem("finished"))
    open_dem(path)  # a review has loaded GDAL by then
    start = time.process_time()
    measure_site_runoff(plan, open_ground(plan, path), lambda course: ())
    seconds = time.process_time() - start
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    print(f"| {acres} | {seconds:.2f} | {int(peak_kb) / 1024:.0f} |")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        print("| Acres | Seconds | Peak MB |\n|---|---|---|", flush=True)
        for size in ACRES:
            with tempfile.TemporaryDirectory() as scratch:
                write_ground(dem := Path(scratch) / "dem.tif", size)
                subprocess.run([sys.executable, __file__, str(dem), str(size)], check=True)
