"""`planreview inspect`: what a submission holds and how it would be read."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from ..options import add_office_option, add_reading_options, layer_choices
from ..terminal import printable, terminal_progress
from . import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("inspect", help="show what a submission holds and how it would be read")
    parser.add_argument("submission", type=Path, metavar="SUBMISSION", help="a folder, a zip or one file")
    add_reading_options(parser)
    add_office_option(parser)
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
    )
    with terminal_progress() as progress:
        found = inspect_submission(arguments.submission, settings, progress)
    _, overruled = merge_facts(found.application, reviewers)
    merged = replace(found.application, facts={**found.application.facts, **reviewers.facts})
    print(printable(replace(found, application=merged, notes=found.notes + overruled).as_text()))
    if found.problem and not sys.stdout.isatty():
        print(f"planreview: {printable(found.problem)}", file=sys.stderr)
    return 1 if found.problem else 0
