"""`planreview watersheds`: map every closed watershed of a DEM."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..options import add_office_option, read_office
from ..terminal import print_lines, terminal_progress, warn

HELP = "map the closed watersheds of a DEM"
DESCRIPTION = "Map every closed watershed of a DEM, nested ones included, with its inundation area."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dem", type=Path, metavar="DEM", help="a GeoTIFF, a VRT or a folder of tiles")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.gpkg", help="the file to write")
    parser.add_argument("--z-units", choices=("ft", "m"), help="the unit of the DEM's heights")
    parser.add_argument("--culverts", type=Path, metavar="PATH", help="culverts, which let water through")
    parser.add_argument("--roads", type=Path, metavar="PATH", help="roads, to mark the outlets on one")
    parser.add_argument(
        "--curve-number", type=float, metavar="CN", help="for the storm test (default: cropland on B soil)"
    )
    add_office_option(parser, "the office's settings")
    parser.add_argument(
        "--scratch",
        type=Path,
        metavar="FOLDER",
        help="for a large DEM's unfinished work (default: beside --out)",
    )


def run(args: argparse.Namespace) -> None:
    from ...core.rules.watershed_criteria import watershed_criteria
    from ...core.terrain.tiling import Tiling
    from ...core.terrain.watershed_map.checkpoint import checkpoint_folder
    from ...core.terrain.watershed_map.mapping import map_closed_watersheds

    office = read_office(args)
    criteria = watershed_criteria(office, args.curve_number)
    is_office_dem = office.dem is None or office.dem.resolve() == args.dem.resolve()
    tiling = Tiling(scratch_folder=args.scratch)
    with _offer_to_resume(checkpoint_folder(args.out, args.scratch)), terminal_progress() as progress:
        summary = map_closed_watersheds(
            args.dem,
            args.out,
            criteria,
            z_units=args.z_units or (office.dem_units if is_office_dem else None),
            culverts=args.culverts,
            roads=args.roads,
            progress=progress,
            tiling=tiling,
        )
    counts = {
        "Closed watersheds": summary.watersheds,
        "  outermost": summary.outermost,
        "  by the size test": summary.by_size,
        "  by the storm test alone": summary.by_storm,
        "  at the DEM's edge": summary.at_edge,
        "  with the outlet on a road": summary.outlets_on_roads,
        "Culverts used": summary.culverts if args.culverts else None,
    }
    for label, count in counts.items():
        if count is not None:
            print(f"{label:28}{count:>9,}")
    for note in summary.notes:
        print_lines(f"{'Check' if note.prominent else 'Note'}: {note.text}")
    print_lines(f"Wrote {args.out}")


@contextmanager
def _offer_to_resume(folder: Path) -> Iterator[None]:
    """If the block stops early and has left unfinished work in `folder`, say how to resume it."""
    try:
        yield
    except BaseException:
        if os.path.isdir(folder):  # noqa: PTH112, as Path.is_dir can itself fail
            warn(f"The work so far is in {folder}. Run the same command to go on from there, or delete it.")
        raise
