"""`planreview inspect`: what a submission holds and how it would be read."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from ..options import add_office_option, add_reading_options, layer_choices
from ..picks import add_picking_options, takeoff_of
from ..terminal import printable, terminal_progress
from . import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("inspect", help="show what a submission holds and how it would be read")
    parser.add_argument("submission", type=Path, metavar="SUBMISSION", help="a folder, a zip or one file")
    add_reading_options(parser)
    add_picking_options(parser)
    add_office_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with every candidate of a drawing")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ...core.intake.application import Application, merge_facts, read_application
    from ...core.intake.inspection import inspect_submission
    from ...core.intake.reading import IntakeSettings
    from ...core.office.settings import load_office

    office = load_office(arguments.office)
    reviewers = read_application(arguments.facts) if arguments.facts else Application()
    settings = IntakeSettings(
        layers={**reviewers.layers, **layer_choices(arguments)},
        units=arguments.units,
        extent_ft=office.extent_ft,
        office_names=office.layer_names,
        allow_empty_disturbed=reviewers.facts.get("declared_disturbed_sqft") == 0,
        takeoff=takeoff_of(arguments),
        dwg2dxf=office.dwg2dxf,
    )
    with terminal_progress() as progress:
        found = inspect_submission(arguments.submission, settings, progress)
    _, overruled = merge_facts(found.application, reviewers)
    merged = replace(found.application, facts={**found.application.facts, **reviewers.facts})
    found = replace(found, application=merged, notes=found.notes + overruled)
    print(json.dumps(found.as_json(), indent=1) if arguments.json else printable(found.as_text()))
    # Listing a drawing's candidates is the whole job, and not a refusal.
    if not found.problem or (arguments.json and any(found.offers.values())):
        return 0
    if arguments.json or not sys.stdout.isatty():
        print(f"planreview: {printable(found.problem)}", file=sys.stderr)
    return 1
