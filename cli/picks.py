"""Options for drawings."""

import argparse
from pathlib import Path


def add_picking_options(parser: argparse.ArgumentParser) -> None:
    """Add --pick and --place."""
    parser.add_argument(
        "--pick",
        action="append",
        default=[],
        metavar="ROLE=ID",
        help="give a role to a shape that `inspect` lists; repeat to add more. A surface takes :roof, "
        ":built=YEAR or :removed after its id",
    )
    parser.add_argument(
        "--place",
        action="append",
        default=[],
        metavar="EAST,NORTH=X,Y",
        help="a point in county feet, and the same point of a drawing in local coordinates; give two",
    )


def add_converter_option(parser: argparse.ArgumentParser) -> None:
    """Add --office, for a command that needs only the path of the DWG converter."""
    parser.add_argument(
        "--office", type=Path, metavar="FILE", help="read only for its dwg2dxf, where the plan is a DWG"
    )


def dwg_converter_path(arguments: argparse.Namespace) -> Path | None:
    """The path of dwg2dxf, if the file given as --office names one."""
    from ..core.office.settings import load_office

    return load_office(arguments.office).dwg2dxf
