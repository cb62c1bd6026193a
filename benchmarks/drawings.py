"""How finding a drawing's candidates grows with its size, from the file to the ranked lists.

    PYTHONPATH=.dev/package:test/support .dev/venv/bin/python benchmarks/drawings.py [MEGABYTES]

Each made-up drawing is searched at 10 MB and at ten times that, each in a fresh process. Time is
processor time, with the libraries' loading. Memory is the process's peak (Linux only).
"""

import json
import math
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import plan_forms_cad as cad
from drawn_plans import box, leader, on_grid, sides, text
from plan_forms_gis import written

LOT_FT = 100


def lot(index: int, across: int, only_layer: str | None) -> Iterator[list[cad.Tag]]:
    """Loose lot lines, a house with a label, a hatched drive, a tree and two contours."""
    row, column = divmod(index, across)

    def at(*points: tuple[float, float]) -> list[tuple[float, float]]:
        return [on_grid(LOT_FT * column + x, LOT_FT * row + y) for x, y in points]

    width = 40 + index % 17
    yield from sides(only_layer or "V-PROP-LINE", at(*box(0, 0, LOT_FT, LOT_FT)))
    yield from sides(only_layer or "A-BLDG", at(*box(20, 40, 20 + width, 80)))
    yield cad.hatch(only_layer or "C-PVMT", at(*box(22, 0, 34, 40)))
    yield text("HOUSE", *at((30, 60)))
    yield text(f"LOT {index + 1}  10,000 S.F.", *at((50, 20)))
    yield leader(*at((34, 10), (49, 20)))
    tree = [(88 + (5 + turn % 2) * math.cos(turn / 4), 88 + 5 * math.sin(turn / 4)) for turn in range(25)]
    yield cad.polyline(only_layer or "L-PLNT-TREE", at(*tree))
    for north in (30, 90):
        wave = [(x, north + 3 * math.sin(x * math.pi / 50)) for x in range(0, LOT_FT + 1, 4)]
        yield cad.polyline(only_layer or "V-TOPO-MINR", at(*wave), closed=False)


def mesh(index: int, across: int) -> Iterator[list[cad.Tag]]:
    """Two triangles of a surface that was exploded to lines: the most faces that a megabyte can hold."""
    row, column = divmod(index, across)
    for east, north in ((1, 0), (0, 1), (1, 1)):
        yield cad.line("0", on_grid(10 * column, 10 * row), on_grid(10 * (column + east), 10 * (row + north)))


CASES = {
    "A plat on named layers": partial(lot, only_layer=None),
    "A plat all on layer 0": partial(lot, only_layer="0"),
    "A mesh of loose lines": mesh,
}


def drawing(megabytes: float, case: str) -> dict[str, bytes]:
    piece = CASES[case]
    each = len(cad.dxf(*(one for index in range(100) for one in piece(index, 10)))["plan.dxf"]) / 100
    count = round(megabytes * 1e6 / each)
    return cad.dxf(*(one for index in range(count) for one in piece(index, math.isqrt(count))))


def measure(path: Path) -> None:
    from planreview.core.intake.inspection import inspect_submission
    from planreview.core.intake.settings import IntakeSettings

    found = inspect_submission(path, IntakeSettings())
    seconds, (view,) = time.process_time(), found.pick_sources
    for step in range(10):
        view.candidates_at(*on_grid(LOT_FT * step + 33, 51))
    peak_mb = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    print(json.dumps([seconds, peak_mb, (time.process_time() - seconds) / 10]))


def measure_in_new_process(megabytes: float, case: str) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        files = drawing(megabytes, case)
        command = [sys.executable, __file__, "--measure", str(written(files, Path(scratch)))]
        size_mb = len(files.pop("plan.dxf")) / 1e6
        return [size_mb, *json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)]


def main(megabytes: float) -> None:
    print(
        "| Drawing | MB | Seconds | Ratio | Memory, MB | Ratio | Seconds to preview a shape |\n"
        + "|---" * 7
        + "|"
    )
    for name in CASES:
        size, seconds, memory, preview = zip(
            *(measure_in_new_process(n * megabytes, name) for n in (1, 10)), strict=True
        )
        print(
            f"| {name} | {size[0]:.0f} to {size[1]:.0f} | {seconds[0]:.1f} to {seconds[1]:.1f} "
            f"| {seconds[1] / seconds[0]:.1f} | {memory[0]:,.0f} to {memory[1]:,.0f} "
            f"| {memory[1] / memory[0]:.1f} | {preview[0]:.2f} to {preview[1]:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(Path(sys.argv[2]))
    else:
        main(float(sys.argv[1]) if sys.argv[1:] else 10)
