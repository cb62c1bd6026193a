"""How reading a submission, and reviewing it whole, grows with its size.

    PYTHONPATH=.dev/package:test/support .dev/venv/bin/python benchmarks/intake.py

Each case is read at two sizes, ten times apart, each in a fresh process. Time is processor time, the
best of three. Memory is the growth of the process's peak (Linux only).
"""

import json
import math
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import plan_forms_cad as cad
import plan_forms_gis as gis
import shapely
import shapely.affinity
from plan_forms_reading import read_path

import planreview


def squares(count: int, side_ft: float) -> list[list[gis.XY]]:
    """Squares on a 20 ft grid."""
    corners = (divmod(index, math.isqrt(count)) for index in range(count))
    return [gis.rect(20 * x, 20 * y, 20 * x + side_ft, 20 * y + side_ft) for x, y in corners]


def jagged(vertices: int) -> list[gis.XY]:
    angles = np.linspace(0, math.tau, vertices, endpoint=False)
    radii = vertices / 100 + np.arange(vertices) % 2
    return [gis.at(r * math.cos(angle), r * math.sin(angle)) for angle, r in zip(angles, radii, strict=True)]


def round_lot(vertices: int) -> shapely.Polygon:
    """A jagged outline whose teeth are the same size however many there are."""
    return shapely.affinity.scale(shapely.Polygon(jagged(vertices)), 15, 15)


def site_with(role: str, rings: list[list[gis.XY]]) -> gis.Layers:
    return gis.site(**{role: gis.frame([shapely.Polygon(ring) for ring in rings])})


def loose_lines(count: int) -> gis.Files:
    rings = squares(count // 4, 10)
    lines = (cad.line(gis.DISTURBED, ring[side - 1], ring[side]) for ring in rings for side in range(4))
    return cad.dxf(cad.polyline(gis.SITE, gis.LOT), *lines)


CASES: dict[str, tuple[int, Callable[[int], gis.Files | bytes]]] = {
    "GeoPackage, impervious features": (
        10_000,
        lambda n: gis.gpkg(site_with(gis.IMPERVIOUS, squares(n, 10))),
    ),
    "Zipped shapefiles, overlapping disturbed features": (
        5_000,
        lambda n: gis.zipped(gis.shapefiles(site_with(gis.DISTURBED, squares(n, 25)))),
    ),
    "GeoPackage, lots 0.01 ft apart": (2_000, lambda n: gis.gpkg(site_with(gis.SITE, squares(n, 19.99)))),
    "GeoPackage, vertices in one outline": (
        100_000,
        lambda n: gis.gpkg(site_with(gis.DISTURBED, [jagged(n)])),
    ),
    "GeoJSON, impervious features": (
        5_000,
        lambda n: gis.file_per_layer(site_with(gis.IMPERVIOUS, squares(n, 10)), ".geojson"),
    ),
    "DXF, loose lines": (4_000, loose_lines),
    "DXF, vertices in one outline": (
        50_000,
        lambda n: cad.dxf(cad.polyline(gis.SITE, gis.LOT), cad.polyline(gis.DISTURBED, jagged(n))),
    ),
}
WHOLE_REVIEWS: dict[str, tuple[int, Callable[[int], gis.Files | bytes]]] = {
    "Whole review, impervious features": (2_000, CASES["GeoPackage, impervious features"][1]),
    "Whole review, vertices along a property line": (
        2_000,
        lambda n: gis.gpkg(gis.site(**dict.fromkeys((gis.SITE, gis.DISTURBED), gis.frame([round_lot(n)])))),
    ),
}


def peak_mb() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def review_path(path: Path) -> None:
    with tempfile.TemporaryDirectory() as out:
        planreview.review(path, out)


def measure(path: Path, work: Callable[[Path], object]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work(gis.written(gis.gpkg(gis.site()), Path(scratch)))  # loads the libraries
    before, seconds, megabytes = peak_mb(), [], []
    for _ in range(3):
        start = time.process_time()
        work(path)
        seconds.append(time.process_time() - start)
        megabytes.append(peak_mb() - before)
    print(json.dumps([min(seconds), megabytes[0]]))


def measure_in_new_process(content: gis.Files | bytes, work: str = "read") -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, __file__, str(gis.written(content, Path(scratch))), work]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    print(f"One small GeoPackage: {1000 * measure_in_new_process(gis.gpkg(gis.site()))[0]:.0f} ms\n")
    print("| Case | Sizes | Seconds | Ratio | Memory, MB | Ratio |\n|---|---|---|---|---|---|")
    for name, (size, build) in (CASES | WHOLE_REVIEWS).items():
        work = "review" if name in WHOLE_REVIEWS else "read"
        (small_s, small_mb), (large_s, large_mb) = (
            measure_in_new_process(build(n), work) for n in (size, 10 * size)
        )
        print(
            f"| {name} | {size:,} to {10 * size:,} | {small_s:.2f} to {large_s:.2f} "
            f"| {large_s / small_s:.1f} | {small_mb:.0f} to {large_mb:.0f} "
            f"| {large_mb / max(small_mb, 1):.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(Path(sys.argv[1]), review_path if sys.argv[2] == "review" else read_path)
    else:
        main()
