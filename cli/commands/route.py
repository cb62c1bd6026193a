"""`planreview route`: storms through a model of subcatchments, ponds and junctions."""

import argparse
import json
from pathlib import Path

from ..terminal import printable, terminal_progress
from . import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "route",
        help="route storms through ponds",
        description="Peak flows, levels and storage in each storm of a pond model, by storage indication.",
    )
    parser.add_argument("model", type=Path, metavar="MODEL.toml", help="storms, subcatchments and ponds")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.jobs.route import route_file

    with terminal_progress() as progress:
        routed = route_file(arguments.model, progress)
    if arguments.json:
        print(json.dumps({"storms": routed.storms, "notes": routed.notes}, indent=2))
    else:
        print(printable("\n".join([*routed.format_lines(), *routed.notes]).rstrip()))
