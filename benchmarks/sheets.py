"""How soon a PDF sheet is ready to pick from, and how soon a preview follows the pointer.

    PYTHONPATH=.dev/package:test/support .dev/venv/bin/python benchmarks/sheets.py [SHEET.pdf ...]

It times made-up sheets of 24 by 36 in, and page 1 of any that are named. Time is processor time, with the
libraries loaded. The preview is timed at 200 points over the page, after the closer look.
"""

import io
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import made_sheets as made
import numpy as np
from pypdf import PdfWriter

from planreview.core.intake.takeoff.pdf.replay import read_sheet

READY_S, PREVIEW_S = 3.0, 0.2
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
    start = time.process_time()
    sheet = read_sheet(title, path, number)
    read = time.process_time() - start
    ready = read + seconds(sheet.candidates)
    closer = seconds(sheet.search_closely)
    points = np.random.default_rng(2).uniform(0, sheet.page.pdf_page.size, (200, 2)).tolist()
    previews = [seconds(lambda: sheet.selections_at((x, y))) for x, y in points]  # noqa: B023
    print(
        f"{title:28}{len(sheet.page.lines):9,}{read:7.1f}{ready:7.1f}{ready / READY_S:7.2f}{closer:8.1f}"
        f"{np.median(previews):9.3f}{max(previews):7.2f}{max(previews) / PREVIEW_S:7.2f}"
    )


def main() -> None:
    usual, busy = (made.pdf(drawing(words), size=SIZE_PT, flip="") for words in (1_200, 12_000))
    cases = {
        "Usual": (usual, 1),
        "The same, page 50 of 100": (plan_set(usual, 100), 50),
        "Ten times the lettering": (busy, 1),
        "Fax scan, 300 dpi": (made.scan("1", 300, (36, 24)), 1),
    }
    print(f"{'lines':>37}   read  ready  / 3 s  closer  preview  worst  / 0.2")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "plan.pdf")).write_bytes(made.pdf(made.PLAN))
        read_sheet("loading", path, 1).search_closely()
        for title, (content, number) in cases.items():
            path.write_bytes(content)
            report(title, path, number)
    for name in sys.argv[1:]:
        report(Path(name).name, Path(name))


if __name__ == "__main__":
    main()
