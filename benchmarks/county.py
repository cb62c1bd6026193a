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

TILE_SIDE, TILE_MILLIONS = 6000, 36
KILLED_AT = 0.6
LAYER = "closed_watersheds"
COMMAND = (sys.executable, STEPS, "command")


def tiles(folder: Path, across: int, side: int = TILE_SIDE) -> Path:
    if not (dem := folder / f"tiles{across}x{side}").is_dir():
        timed(sys.executable, STEPS, "tiles", dem, across, side)
    return dem


def time_mapping(dem: Path) -> tuple[Cost, int]:
    """Map a DEM, and return the cost and the most bytes that the unfinished work took."""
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
    """The machine drifts, so 100 M cells of the same and of plainer ground are mapped before and after."""
    print("| Cells | Seconds | CPU seconds | Memory | Scratch | Map | CPU a cell, over 100 M | Over plain |")
    print("|---|---|---|---|---|---|---|---|")
    small = (tiles(folder, 2, 5000), make(folder, "plain", 10_000))
    for across in sizes:
        dem, millions = tiles(folder, across), TILE_MILLIONS * across**2
        beside = [[time_mapping(one)[0].cpu for one in small] for _ in range(2)]
        cost, scratch = time_mapping(dem)
        beside += [[time_mapping(one)[0].cpu for one in small] for _ in range(2)]
        same, plain = (cost.cpu / millions / (fmean(cpu) / 100) for cpu in zip(*beside, strict=True))
        print(
            f"| {millions:,} M | {cost.wall:.0f} | {cost.cpu:.0f} | {cost.megabytes:.0f} MB "
            f"| {scratch / 1e9:.1f} GB | {dem.with_suffix('.gpkg').stat().st_size / 1e9:.1f} GB "
            f"| {same:.2f} | {plain:.2f} |",
            flush=True,
        )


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
        print_use(tiles(folder, arguments.across[0]).with_suffix(".gpkg"))


if __name__ == "__main__":
    main()
