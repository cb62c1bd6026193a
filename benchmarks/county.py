"""Map ever larger DEMs, resume a run, and use the first large map. Prints the tables of docs/speed.md.

Needs Linux or macOS, rasterio, and 12 bytes of disk a cell. Drawing is left out where QGIS is not installed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from terrain import HERE, STEPS, Cost, compile_checkout, make, timed

TILE_MILLIONS = 36
KILLED_AT = 0.6
LAYER = "closed_watersheds"
COMMAND = (sys.executable, STEPS, "command")


def tiles(folder: Path, across: int) -> Path:
    if not (dem := folder / f"tiles{across}").is_dir():
        timed(sys.executable, STEPS, "tiles", dem, across)
    return dem


def mapped(dem: Path) -> tuple[Cost, int]:
    """With the most bytes that the unfinished work took."""
    out, most, done = dem.with_suffix(".gpkg"), [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.5):
            with suppress(OSError):
                most[0] = max(most[0], Path(f"{out}.unfinished/work.sqlite").stat().st_size)

    threading.Thread(target=watch, daemon=True).start()
    cost = timed(*COMMAND, "watersheds", dem, "--out", out)
    done.set()
    return cost, most[0]


def print_sizes(folder: Path, sizes: list[int]) -> None:
    """The machine drifts, so 100 M cells are mapped before and after each size."""
    print("| Cells | Seconds | CPU seconds | CPU time a cell, against 100 M | Peak memory | Scratch | Map |")
    print("|---|---|---|---|---|---|---|")
    small = make(folder, "first", 10_000)

    def row(dem: Path, millions: int, cost: Cost, scratch: int, ratio: float) -> None:
        print(
            f"| {millions:,} M | {cost.wall:.0f} | {cost.cpu:.1f} | {ratio:.2f} | {cost.megabytes:.0f} MB "
            f"| {scratch / 1e9:.1f} GB | {dem.with_suffix('.gpkg').stat().st_size / 1e9:.1f} GB |",
            flush=True,
        )

    row(small, 100, *mapped(small), 1)
    for across in sizes:
        dem, millions = tiles(folder, across), TILE_MILLIONS * across**2
        beside = [mapped(small)[0].cpu for _ in range(2)]
        cost, scratch = mapped(dem)
        beside += [mapped(small)[0].cpu for _ in range(2)]
        row(dem, millions, cost, scratch, cost.cpu / millions / (fmean(beside) / 100))


def print_resuming(dem: Path) -> None:
    out = dem.with_suffix(".gpkg")
    whole = timed(*COMMAND, "watersheds", dem, "--out", out)
    subprocess.run([sys.executable, STEPS, "killed", dem, out, str(KILLED_AT)], check=False)
    left = timed(*COMMAND, "watersheds", dem, "--out", out).cpu / whole.cpu
    print(f"\nKilled at {KILLED_AT:.0%} of the way, it had {left:.2f} of a whole run's CPU time left.")


def print_use(out: Path) -> None:
    """At the outlet of the most deeply nested watershed, against taking every row of the same file."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["PLANREVIEW_CACHE"] = scratch
        site = subprocess.check_output(
            [sys.executable, STEPS, "site", out, folder / "site.gpkg"], text=True
        ).split()
        (folder / "all.toml").write_text(
            f"[sources.{LAYER}]\npath = '{out}'\nlayer = '{LAYER}'\nwhere = 'id > 0'\n"
        )
        reviews = {
            "first": ("--reference", out),
            "later": ("--reference", out),
            "all": ("--office", folder / "all.toml"),
            "none": (),
        }
        cpu = {
            name: timed(*COMMAND, "review", folder / "site.gpkg", "--out", folder / name, *options).cpu
            for name, options in reviews.items()
        }
        measures = [
            json.loads((folder / name / "review.json").read_text())["measures"] for name in ("later", "all")
        ]
        if measures[0] != measures[1]:
            sys.exit("The outermost watersheds give other figures than all do.")
    rows = {"A review": (cpu["later"], cpu["all"])}
    if (HERE.parent / ".dev" / "qgis").is_dir():
        drawn = subprocess.check_output(
            [HERE.parent / ".ci" / "in-qgis", "python", STEPS, "draw", out, *site], text=True
        )
        rows |= json.loads(drawn.splitlines()[-1])
    print(f"\n| With {out.name} | CPU seconds | With every row | Times as fast |\n|---|---|---|---|")
    for label, (ours, plain) in rows.items():
        print(f"| {label} | {ours:.2f} | {plain:.2f} | {plain / ours:.1f} |")
    print(f"\nThe first review, which hashes the map: {cpu['first']:.2f}. With no map: {cpu['none']:.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the DEMs and maps are made, and left")
    parser.add_argument(
        "--across", type=int, nargs="+", default=[6], help="tiles of 6,000 cells along a side"
    )
    parser.add_argument(
        "--parts", nargs="+", choices=("sizes", "resuming", "use"), default=("sizes", "resuming", "use")
    )
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(exist_ok=True)
    compile_checkout()
    if "sizes" in arguments.parts:
        print_sizes(folder, arguments.across)
    if "resuming" in arguments.parts:
        print_resuming(tiles(folder, arguments.across[0]))
    if "use" in arguments.parts:
        print_use(folder / f"tiles{arguments.across[0]}.gpkg")


if __name__ == "__main__":
    main()
