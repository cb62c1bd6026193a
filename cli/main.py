"""The `planreview` command, whose subcommands are in commands/."""

import argparse
import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence

from ..core.base.errors import CanceledError, InputError, translate_os_errors
from ..core.base.version import VERSION
from . import commands as command_package
from .options import COMMANDS
from .terminal import ignore_closed_pipe, silence_library_logs

INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="planreview",
        description="Review site plans under Dane County's erosion control and stormwater ordinance.",
    )
    parser.add_argument("--version", action="version", version=f"planreview {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for _, name, _ in pkgutil.iter_modules(command_package.__path__):
        importlib.import_module(f"{command_package.__name__}.{name}")
    for name, (run, arguments, settings) in sorted(COMMANDS.items()):
        command = commands.add_parser(name, **settings)
        for add_to in arguments:
            add_to(command)
        command.set_defaults(run=run, usage_error=command.error)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code: 0 when done, 1 for refused input, 130 when canceled.

    With no `argv` it is the whole process, so it also sets up the streams and the garbage collector.
    """
    if argv is None:
        sys.stdout, sys.stderr = ignore_closed_pipe(sys.stdout), ignore_closed_pipe(sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows code page cannot show every applicant's name
    args = build_parser().parse_args(argv)
    if argv is None:
        silence_library_logs()
        # Else a tenth of a short run goes to walking the libraries' objects, as they load and again at exit.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        # numpy's threads would only spin on the cores that we need.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with translate_os_errors():
            return int(args.run(args) or 0)
    except InputError as error:
        print(f"planreview: {error}", file=sys.stderr)
        return 1
    except (CanceledError, KeyboardInterrupt):
        print("planreview: canceled.", file=sys.stderr)
        return INTERRUPTED
