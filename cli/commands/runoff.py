"""`planreview runoff`: runoff depth, volume and peak flow from one area in one storm."""

import argparse
import json

HELP = "work out the runoff from one area"
DESCRIPTION = "Runoff depth, volume and peak flow in a 24-hour storm, by the NRCS unit hydrograph."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--acres", required=True, metavar="A", help="the whole area")
    parser.add_argument("--cn", required=True, help="curve number, 30 to 100")
    parser.add_argument("--tc", required=True, metavar="MINUTES", help="time of concentration")
    parser.add_argument("--rain", required=True, metavar="INCHES", help="the storm's depth")
    parser.add_argument(
        "--distribution", type=str.lower, choices=["mse4", "type2"], default="mse4", help="default: mse4"
    )
    parser.add_argument(
        "--impervious-acres",
        default="0",
        metavar="A",
        help="the part to keep apart at 98; --cn is then for the rest",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> None:
    from dataclasses import asdict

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
