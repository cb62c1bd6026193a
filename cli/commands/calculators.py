"""Commands that work out one thing, with no review."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from ..options import argument, command, flag, path_argument, read_office
from ..terminal import print_lines, printable, terminal_progress, warn, with_progress

_JSON = flag("--json", "print the figures as JSON")


@command(
    "measure cut and fill between two LandXML surfaces",
    "Cut and fill wherever two LandXML surfaces overlap, for a site anywhere. A surface need "
    "not be named if its own name, such as EG or FG, says what it is.",
    path_argument("files", "LANDXML", "the file or files", nargs="+"),
    argument("--existing", "NAME", "the surface that is the ground today"),
    argument("--proposed", "NAME", "the surface that is the finished grade"),
    _JSON,
)
def earthwork_command(args: argparse.Namespace) -> None:
    from ...core.jobs.earthwork import measure_earthwork

    result = with_progress(measure_earthwork, args.files, args.existing, args.proposed)
    if args.json:
        notes = [{"text": note.text, "prominent": note.prominent} for note in result.notes]
        print(json.dumps(asdict(result) | {"notes": notes}, indent=2))
    else:
        print_lines(*result.format_lines())
    for note in result.notes:
        words = printable(f"{'Warning' if note.prominent else 'Note'}: {note.text}")
        print(words, file=sys.stderr if args.json else sys.stdout)


@command(
    "route storms through ponds",
    "Peak flows, levels and storage in each storm of a pond model, by storage indication.",
    path_argument("model", "MODEL.toml", "storms, subcatchments and ponds"),
    _JSON,
)
def route_command(args: argparse.Namespace) -> None:
    from ...core.jobs.route import route_file

    routed = with_progress(route_file, args.model)
    if args.json:
        print(json.dumps({"storms": routed.storms, "notes": routed.notes}, indent=2))
    else:
        print_lines("\n".join([*routed.format_lines(), *routed.notes]).rstrip())


@command(
    "work out the runoff from one area",
    "Runoff depth, volume and peak flow in a 24-hour storm, by the NRCS unit hydrograph.",
    argument("--acres", "A", "the whole area", required=True),
    argument("--cn", help="curve number, 30 to 100", required=True),
    argument("--tc", "MINUTES", "time of concentration", required=True),
    argument("--rain", "INCHES", "the storm's depth", required=True),
    argument(
        "--distribution", help="default: mse4", type=str.lower, choices=["mse4", "type2"], default="mse4"
    ),
    argument(
        "--impervious-acres", "A", "the part to keep apart at 98; --cn is then for the rest", default="0"
    ),
    _JSON,
)
def runoff_command(args: argparse.Namespace) -> None:
    from ...core.hydrology.calculator import calculate_runoff

    result = calculate_runoff(
        args.acres, args.cn, args.tc, args.rain, args.distribution, args.impervious_acres
    )
    if args.json:
        print(json.dumps(asdict(result), indent=2))
        return
    when = "" if result.peak_hour is None else f" at hour {result.peak_hour:.2f}"
    print(f"Rain    {result.rain_in:g} in over 24 hours, {result.distribution.upper()} distribution")
    print(f"Runoff  {result.runoff_in:.2f} in")
    print(f"Volume  {result.volume_cuft:,} cu ft ({result.volume_acft:,.3f} acre-ft)")
    print(f"Peak    {result.peak_cfs:,.2f} cfs{when}, with no pond or other control")


@command(
    "work a soil loss worksheet again",
    "Soil loss and sediment discharge in tons an acre, by the state's method or the county's.",
    path_argument("worksheet", "WORKSHEET", "a soil_loss.toml, or the county's PDF"),
    _JSON,
)
def soil_loss_command(args: argparse.Namespace) -> None:
    from ...core.jobs.soil_loss import format_soil_loss, work_worksheet_file
    from ...core.store.serialization import serialize_keys

    loss = work_worksheet_file(args.worksheet)
    if args.json:
        keys = "method soil_loss discharge declared year periods limit cover_by passing_practices"
        print(json.dumps(serialize_keys(loss, *keys.split()), indent=2))
    else:
        print_lines("\n".join(format_soil_loss(loss)))


@command(
    "map the closed watersheds of a DEM",
    "Map every closed watershed of a DEM, nested ones included, with its inundation area.",
    path_argument("dem", "DEM", "a GeoTIFF, a VRT or a folder of tiles"),
    path_argument("--out", "FILE.gpkg", "the file to write", required=True),
    argument("--z-units", help="the unit of the DEM's heights", choices=("ft", "m")),
    path_argument("--culverts", "PATH", "culverts, which let water through"),
    path_argument("--roads", "PATH", "roads, to mark the outlets on one"),
    argument("--curve-number", "CN", "for the storm test (default: cropland on B soil)", type=float),
    path_argument("--office", "FILE", "the office's settings"),
    path_argument("--scratch", "FOLDER", "for a large DEM's unfinished work (default: beside --out)"),
)
def watersheds_command(args: argparse.Namespace) -> None:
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
