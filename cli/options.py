"""Options that several commands share."""

import argparse
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.base.errors import InputError
from ..core.base.parsing import closest_match, parse_date
from ..core.gis.units import UNIT_NAMES

if TYPE_CHECKING:
    from ..core.jobs.review import ReviewRequest
    from ..core.model.findings import Finding
    from ..core.office.settings import Office


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--facts", type=Path, metavar="FILE", help="TOML facts that win over the applicant's")
    parser.add_argument(
        "--layer",
        action="append",
        default=[],
        type=_parse_layer_choice,
        metavar="ROLE=NAME",
        help="the layer that plays a role; repeat to add more, or leave NAME empty for none",
    )
    parser.add_argument("--units", choices=UNIT_NAMES, help="units of a drawing in local coordinates")


def add_office_option(
    parser: argparse.ArgumentParser, purpose: str = "the office's settings, in TOML"
) -> None:
    parser.add_argument("--office", type=Path, metavar="FILE", help=purpose)


def add_office_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reference", type=Path, metavar="PATH", help="GeoPackage or folder of county layers"
    )
    parser.add_argument("--dem", type=Path, metavar="PATH", help="GeoTIFF, VRT or folder of tiles")
    add_office_option(parser)


def add_same_project_option(parser: argparse.ArgumentParser) -> None:
    help_text = "go on although its name, permit number or ground suggests another project"
    parser.add_argument("--same-project", action="store_true", help=help_text)


def read_office(args: argparse.Namespace) -> "Office":
    """Load --office, or else the county's defaults."""
    from ..core.office.settings import load_office

    return load_office(args.office)


def request_from_arguments(
    args: argparse.Namespace, office: "Office", ponds: Path | None = None, same_project: bool = False
) -> "ReviewRequest":
    """The request that a command's submission, reading options and picking options make."""
    from ..core.jobs.review import build_request

    layers: dict[str, list[str]] = {}
    for role, name in args.layer:
        layers.setdefault(role, []).append(name)
    return build_request(
        [args.submission],
        office,
        facts=args.facts,
        ponds=ponds,
        layers=layers,
        units=args.units,
        picks=args.pick,
        place=args.place,
        north=args.north,
        same_project=same_project,
        as_declared=getattr(args, "as_declared", False),
    )


def look_up_finding(findings: Mapping[str, "Finding"], rule: str) -> "Finding":
    """The finding whose id was typed, or a refusal that names the nearest."""
    if rule not in findings:
        raise InputError(f"This review has no finding '{rule}'. Try {closest_match(rule, findings)}.")
    return findings[rule]


def _parse_layer_choice(text: str) -> tuple[str, str]:
    from ..core.model.plan import Role

    role, equals, name = text.partition("=")
    role = role.strip().lower()
    if not equals or role not in list(Role):
        raise argparse.ArgumentTypeError(f"write ROLE=NAME, where ROLE is one of {', '.join(Role)}")
    return role, name


def date_argument(text: str) -> date:
    """Parse an option's date, in any usual spelling."""
    try:
        return parse_date(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"'{text}' is {error}") from None


def add_picking_options(parser: argparse.ArgumentParser) -> None:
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
    help_text = "where north lies on a plan that is not placed, clockwise from its top: 90 is to the right"
    parser.add_argument("--north", type=float, metavar="DEGREES", help=help_text)


def add_converter_option(parser: argparse.ArgumentParser) -> None:
    add_office_option(parser, "read only for its dwg2dxf, where the plan is a DWG")
