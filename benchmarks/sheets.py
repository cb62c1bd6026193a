"""How soon a PDF sheet is ready to pick from, and how soon a preview follows the pointer.

    PYTHONPATH=.dev/package:test/support .dev/venv/bin/python benchmarks/sheets.py [SHEET.pdf ...]

It times made-up sheets of 24 by 36 in, and page 1 of any that are named, each in a process of its own. Time
is processor time, with the libraries loaded. A sheet is ready once its lot is offered. The preview is timed
at 200 points, after the closer look. Run it through .ci/in-qgis too, where GDAL draws the page.
"""

import io
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import made_sheets as made
import numpy as np
from pypdf import PdfWriter

from planreview.core.intake.takeoff.pdf.replay import read_sheet
from planreview.core.intake.takeoff.pdf.view import SheetView
from planreview.core.model.takeoff import SheetPage

READY_S, PREVIEW_S, MEMORY_MB = 10.0, 0.2, 1_000
SIZE_PT = (36 * 72, 24 * 72)


def drawing(words: int) -> str:
    """Lots with dashed limits and shaded roofs, contours, and lettering as strokes."""
    random, parts = np.random.default_rng(1), []
    for column, row in np.ndindex(6, 5):
        parts.append(f"q 1 0 0 1 {300 * column} {200 * row} cm {made.PLAN}Q")
    for level in range(100, 1600, 25):
        wave = (f"{x} {level + 20 * np.sin(x / 90 + level):.2f} l" for x in range(60, 2200, 12))
        parts.append(f"0.6 G 0.3 w 50 {level} m {' '.join(wave)} S")
    for x, y in random.uniform((50, 50), (2500, 1680), (words, 2)):
        for letter in range(8):
            left = x + 6 * letter
            start, *rest = (
                f"{a:.2f} {b:.2f}" for a, b in random.uniform((left, y), (left + 4, y + 6), (5, 2))
            )
            parts.append(f"0 G 0.4 w {start} m {' l '.join(rest)} l S")
    return "\n".join(parts)


def busy_drawing(specks: int) -> str:
    """A dashed lot over stippled paving, piles of specks as a 3D model leaves them, and a dense hatch."""
    random = np.random.default_rng(3)
    parts = [
        "0.75 g 400 400 1200 800 re f 0 G 3 w",
        made.dashes((300, 300), (1800, 300), (1800, 1400), (300, 1400)),
    ]
    piles = random.uniform((400, 400), (1600, 1200), (40, 2)).repeat(specks // 80, axis=0)
    for pen, starts in (("0.2 w", piles), ("0.3 w", random.uniform((400, 400), (1600, 1200), piles.shape))):
        ends = starts + random.uniform(-0.4, 0.4, (2, *starts.shape))
        parts += [pen, *("{:.2f} {:.2f} m {:.2f} {:.2f} l S".format(*row) for row in np.hstack(ends))]
    parts += ["0.1 w", *(f"{1900 + at / 2} 300 m {1900 + at / 2} 900 l S" for at in range(1200))]
    parts += [f"1900 {300 + at / 2} m 2500 {300 + at / 2} l S" for at in range(1200)]
    return "\n".join(parts)


def plan_set(page: bytes, pages: int) -> bytes:
    writer, written = PdfWriter(), io.BytesIO()
    for _ in range(pages):
        writer.append(io.BytesIO(page))
    writer.write(written)
    return written.getvalue()


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def report(title: str, path: Path, number: int = 1) -> None:
    import scipy.spatial  # noqa: F401

    start = time.process_time()
    sheet = read_sheet(title, path, number)
    read = time.process_time() - start
    view = SheetView(SheetPage(1, title, number), sheet, 20, (0, 0, 1, 1))
    ready, lots = read + seconds(view.candidates), view.candidates()["site"]
    closer = seconds(sheet.search_closely)
    points = np.random.default_rng(2).uniform(0, sheet.page.pdf_page.size, (200, 2)).tolist()
    previews = [seconds(lambda: sheet.selections_at((x, y))) for x, y in points]  # noqa: B023
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"{title:28}{len(sheet.page.lines):9,}{read:7.1f}{ready:7.1f}{ready / READY_S:7.2f}{closer:8.1f}"
        f"{np.median(previews):9.3f}{max(previews):7.2f}{max(previews) / PREVIEW_S:7.2f}"
        f"{peak_mb / MEMORY_MB:8.2f}{lots[0].sqft if lots else 0:9,}"
    )


def main() -> None:
    usual, busy = (made.pdf(drawing(words), size=SIZE_PT, flip="") for words in (1_200, 12_000))
    cases = {
        "Usual": (usual, 1),
        "The same, page 50 of 100": (plan_set(usual, 100), 50),
        "Ten times the lettering": (busy, 1),
        "Stippled and piled": (made.pdf(busy_drawing(180_000), size=SIZE_PT, flip=""), 1),
        "The same, at the limit": (made.pdf(busy_drawing(690_000), size=SIZE_PT, flip=""), 1),
        "Fax scan, 300 dpi": (made.scan("1", 300, (36, 24)), 1),
    }
    print(f"{'lines':>37}   read  ready / 10 s  closer  preview  worst  / 0.2  / 1 GB      lot")
    with tempfile.TemporaryDirectory() as folder:
        jobs = [(Path(name).name, Path(name), 1) for name in sys.argv[1:]]
        for title, (content, number) in cases.items():
            (path := Path(folder, f"{len(jobs)}.pdf")).write_bytes(content)
            jobs.append((title, path, number))
        for job in jobs:
            with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
                pool.submit(report, *job).result()


if __name__ == "__main__":
    main()
