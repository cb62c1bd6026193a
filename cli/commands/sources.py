"""`planreview sources`: check the office's county layers."""

import argparse

from ..options import add_office_option, read_office
from ..terminal import print_lines

HELP = "check the office's county layers"
DESCRIPTION = (
    "Say which county layers the office has, what each missing one leaves unknown, and who publishes it."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_office_option(parser)


def run(args: argparse.Namespace) -> int:
    from ...core.jobs.county_layers import layer_statuses

    office = read_office(args)
    layers = layer_statuses(office.reference, office.sources)
    for layer in layers:
        print_lines(f"{layer.purpose.title} [sources.{layer.name}]\n    {layer.text}")
        if not layer.description:
            print(f"    From: {layer.purpose.publisher}")
    return int(any(layer.problem for layer in layers))
