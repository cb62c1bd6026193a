"""`planreview route`: storms through a model of subcatchments, ponds and junctions."""

import argparse
import json
from pathlib import Path

from ..terminal import print_lines, terminal_progress

HELP = "route storms through ponds"
DESCRIPTION = "Peak flows, levels and storage in each storm of a pond model, by storage indication."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.toml", help="storms, subcatchments and ponds")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.route import route_file

    with terminal_progress() as progress:
        routed = route_file(args.model, progress)
    if args.json:
        print(json.dumps({"storms": routed.storms, "notes": routed.notes}, indent=2))
    else:
        print_lines("\n".join([*routed.format_lines(), *routed.notes]).rstrip())
