"""`planreview sources`: check the office's county layers."""

import argparse

from ..options import add_office_option
from ..terminal import printable
from . import Commands


def add_to(commands: Commands) -> None:
    about = (
        "Say which county layers the office has, what each missing one leaves unknown, and who publishes it."
    )
    parser = commands.add_parser("sources", help="check the office's county layers", description=about)
    add_office_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ...core.jobs.county_layers import layer_statuses
    from ...core.office.settings import load_office

    office = load_office(arguments.office)
    layers = layer_statuses(office.reference, office.sources)
    for layer in layers:
        print(printable(f"{layer.purpose.title} [sources.{layer.name}]\n    {layer.text}"))
        if not layer.description:
            print(f"    From: {layer.purpose.publisher}")
    return int(any(layer.problem for layer in layers))
