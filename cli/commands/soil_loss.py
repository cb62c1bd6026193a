"""`planreview soil-loss`: a soil loss worksheet, worked again."""

import argparse
import json
from pathlib import Path

from ..terminal import print_lines

HELP = "work a soil loss worksheet again"
DESCRIPTION = "Soil loss and sediment discharge in tons an acre, by the state's method or the county's."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "worksheet", type=Path, metavar="WORKSHEET", help="a soil_loss.toml, or the county's PDF"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.soil_loss import format_soil_loss, work_worksheet_file
    from ...core.store.serialization import serialize_keys

    loss = work_worksheet_file(args.worksheet)
    if args.json:
        keys = "method soil_loss discharge declared year periods limit cover_by passing_practices"
        print(json.dumps(serialize_keys(loss, *keys.split()), indent=2))
    else:
        print_lines("\n".join(format_soil_loss(loss)))
