"""`planreview again`: review a saved review again with this version's rules."""

import argparse
from pathlib import Path

from ..options import add_converter_option, read_office
from ..terminal import print_lines, terminal_progress

HELP = "review a saved review again"
DESCRIPTION = (
    "Review again with this version's rules, from the inputs and settings that a review keeps. "
    "It lists what changes, and keeps the earlier review."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reviews", nargs="+", type=Path, metavar="REVIEW_DIR", help="a review's or a batch's folder"
    )
    parser.add_argument("--check", action="store_true", help="only list what would change")
    add_converter_option(parser)


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.exhibit import review_folders
    from ...core.jobs.review import preview_review_again, review_again
    from ...core.reviewing.changes import changed_results
    from ...core.store.folder import load_review

    redo = preview_review_again if args.check else review_again
    for folder in review_folders(args.reviews):
        saved = load_review(folder, with_shapes=False)
        with terminal_progress() as progress:
            review = redo(folder, dwg2dxf=read_office(args).dwg2dxf, progress=progress)
        changes = changed_results(saved, review)
        verb = "would change" if args.check else "changed"
        lines = [f"{folder}: {'these' if changes else 'no permit, fee, measure or finding'} {verb}."]
        lines += [f"  - {change.text}" for change in changes]
        if review.replaces and review.replaces != saved.replaces:
            lines.append(f"The earlier review is kept in {folder / review.replaces.kept_in}")
        print_lines(*lines)
