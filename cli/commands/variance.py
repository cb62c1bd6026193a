"""`planreview variance`: relax one standard for one project."""

import argparse
from pathlib import Path

from ..options import date_argument, look_up_finding
from ..terminal import print_lines, terminal_progress, warn_of_drift

HELP = "relax one standard for one project"
DESCRIPTION = "Record a variance from a standard of 14.11 or 14.12, with the three findings of 14.17(1)."
_REQUIRED_FINDINGS = {
    "--hardship": "why the standard would be an unnecessary hardship",
    "--unique": "the physical conditions, unique to the property, that cause it",
    "--no-harm": "why it harms neither the public nor the chapter's purpose",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("review", type=Path, metavar="REVIEW_DIR")
    parser.add_argument("rule", metavar="FINDING", help="its id, such as stay_on")
    for option, words in {**_REQUIRED_FINDINGS, "--extent": "the standard as it is relaxed"}.items():
        parser.add_argument(option, default="", metavar="TEXT", help=words)
    parser.add_argument("--limit", metavar="N", help="the new limit, to hold every round to it")
    parser.add_argument(
        "--settle", action="store_true", help="put --limit, or none, in place of a doubted one"
    )
    parser.add_argument("--date", type=date_argument, help="when it was granted (default: today)")
    parser.add_argument("--name", default="", help="who grants it, or settles its limit")


def run(args: argparse.Namespace) -> None:
    from ...core.base.errors import InputError
    from ...core.base.parsing import parse_limit
    from ...core.jobs.decide import grant_variance, settle_variance_limit
    from ...core.jobs.saved_review import open_review
    from ...core.model.findings import VarianceTerms

    folder, findings = args.review, open_review(args.review).findings_by_id
    warn_of_drift(folder)
    finding = look_up_finding(findings, args.rule)
    try:
        limit = None if args.limit is None else parse_limit(args.limit)
    except ValueError as error:
        raise InputError(f"The limit '{args.limit}' is {error}. Give the number alone.") from error
    terms = VarianceTerms(args.hardship, args.unique, args.no_harm, args.extent, limit)
    with terminal_progress() as progress:
        if args.settle:
            review = settle_variance_limit(folder, finding, limit, name=args.name, progress=progress)
        else:
            review = grant_variance(
                folder, finding, terms, name=args.name, granted_on=args.date, progress=progress
            )
    varied = review.finding(args.rule)
    figure = f" The plan's figure is {varied.value_text}." if varied.value_text else ""
    print_lines(f"{varied.title}: {varied.status_text}.{figure}\n{varied.variance_reach}")
