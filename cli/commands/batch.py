"""`planreview batch`: review every submission in a folder."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.base.progress import Progress
from ..options import add_office_data_options, read_office
from ..terminal import print_lines, printable, terminal_progress, warn

HELP = "review every submission in a folder"
DESCRIPTION = "Review every submission in a folder. Running it again redoes only what has changed."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inbox", type=Path, metavar="FOLDER", help="zips, folders and plan files")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the reviews")
    parser.add_argument("--applications", type=Path, metavar="TABLE", help="facts, in CSV or XLSX")
    parser.add_argument(
        "--jobs", type=_parse_count, metavar="N", help="reviews at a time (default: one a core)"
    )
    help_text = "accept the declared areas of each packet that would otherwise wait to be measured"
    parser.add_argument("--as-declared", action="store_true", help=help_text)
    add_office_data_options(parser)


def _parse_count(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(word)


def run(args: argparse.Namespace) -> int:
    from ...core.jobs.batch.run import BatchRequest, run_batch
    from ...core.store.batch_record import INDEX_HTML
    from ..pool import WorkerPool, usable_cores

    if args.applications and args.office and sys.stdin.isatty() and sys.stderr.isatty():
        _ask_about_uses(args.applications, args.office)
    office = read_office(args).with_data(args.reference, args.dem)
    request = BatchRequest(args.inbox, args.out, args.applications, office, args.office, args.as_declared)
    with terminal_progress() if sys.stderr.isatty() else _logged_progress() as progress:
        batch = run_batch(request, runner=WorkerPool(args.jobs or usable_cores()), progress=progress)
    for line in batch.warnings:
        warn(line)
    lines = [batch.tally]
    lines += [f"  {len(found):5,}  {step.label}" for step, found in batch.by_next_step.items()]
    lines += [note.text for note in batch.notes if not note.prominent]
    print_lines(*lines, f"Index: {args.out / INDEX_HTML}")
    return 1 if batch.refused else 0


def _ask_about_uses(table: Path, office_file: Path) -> None:
    """Ask what each unknown land use in the table means, and save the answers in the office file."""
    from ...core.jobs.batch.uses import save_uses, unknown_uses
    from ...core.model.facts import LandUse

    choices, answers = dict(zip("123456789", LandUse, strict=False)), {}
    for word in unknown_uses(table, office_file):
        offered = ", ".join(f"{key} {use.replace('_', ' ')}" for key, use in choices.items())
        print(printable(f"What does the table mean by '{word}'? {offered}."), file=sys.stderr)
        print("Type its number, or nothing if it varies: ", end="", file=sys.stderr, flush=True)
        if use := choices.get(sys.stdin.readline().strip()):
            answers[word] = use
    save_uses(office_file, answers)


@contextmanager
def _logged_progress() -> Iterator[Progress]:
    """Show progress for a log file, as a line at each tenth of the way."""
    tenths = 0

    def report(share: float, message: str) -> None:
        nonlocal tenths
        if int(10 * share) > tenths:
            tenths = int(10 * share)
            print(printable(f"{share:4.0%} {message}"), file=sys.stderr, flush=True)

    yield Progress(report)
