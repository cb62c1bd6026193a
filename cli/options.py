"""Declaring a command and its arguments, and the arguments that many share."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.base.parsing import parse_date

if TYPE_CHECKING:
    from ..core.office.settings import Office

Argument = Callable[[Any], object]  # adds itself to a parser, or to a group of one
Run = Callable[[argparse.Namespace], int | None]
COMMANDS: dict[str, tuple[Run, tuple[Argument, ...], dict[str, Any]]] = {}  # with its parser's settings
REPEATED: dict[str, Any] = {"action": "append", "default": []}


def command(
    help: str, description: str | None, *arguments: Argument, **settings: Any
) -> Callable[[Run], Run]:
    """Register a function as a command: `soil_loss_command` as `soil-loss`. It may return an exit code."""

    def register(run: Run) -> Run:
        name = run.__name__.removesuffix("_command").replace("_", "-")
        COMMANDS[name] = run, arguments, {"help": help, "description": description, **settings}
        return run

    return register


def argument(name: str, metavar: str | None = None, help: str | None = None, **settings: Any) -> Argument:
    """An argument, with the `settings` that argparse's `add_argument` takes."""
    settings |= {"metavar": metavar} if metavar else {}
    return lambda parser: parser.add_argument(name, help=help, **settings)


def flag(name: str, help: str) -> Argument:
    return argument(name, help=help, action="store_true")


def one_of(*arguments: Argument, required: bool = False) -> Argument:
    """Arguments that exclude one another."""

    def add_group(parser: argparse.ArgumentParser) -> None:
        group = parser.add_mutually_exclusive_group(required=required)
        for add_to in arguments:
            add_to(group)

    return add_group


def parse_value(parse: Callable[[str], object], word: str) -> object:
    """Parse an argument's value, so that argparse reports why one is refused."""
    try:
        return parse(word)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"'{word}' is {error}") from None


path_argument = partial(argument, type=Path)
date_argument = partial(argument, type=partial(parse_value, parse_date))
REVIEW = path_argument("review", "REVIEW_DIR")
OFFICE = path_argument("--office", "FILE", "the office's settings, in TOML")
CONVERTER = path_argument("--office", "FILE", "read only for its dwg2dxf, where the plan is a DWG")


def read_office(args: argparse.Namespace) -> "Office":
    """Load --office, or else the county's defaults."""
    from ..core.office.settings import load_office

    return load_office(args.office)
