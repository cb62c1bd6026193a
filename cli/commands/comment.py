"""`planreview comment`: add, edit, resolve, withdraw or list a review's comments."""

import argparse
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..options import add_office_option, read_office
from ..terminal import print_lines, warn_of_drift

if TYPE_CHECKING:
    from ...core.model.review import Review

HELP = "add, edit, resolve or withdraw a comment"
DESCRIPTION = "Add a comment of your own for the applicant. With no text, list the review's comments."
_STATES = {"resolve": "resolved", "withdraw": "withdrawn", "reopen": "open"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("review", nargs="?", type=Path, metavar="REVIEW_DIR")
    parser.add_argument("text", nargs="?", metavar="TEXT", help="what the applicant must do")
    parser.add_argument("--clause", metavar="ID", help="such as 14.11(1)(o)")
    parser.add_argument("--title", help="the clause's heading unless given")
    places = parser.add_mutually_exclusive_group()
    places.add_argument("--at", type=partial(_parse_pin, 2), metavar="X,Y", help="pin it, in county feet")
    for shape, ends in (("line", "ends"), ("cloud", "opposite corners")):
        about = f"mark it with a {shape}, by its {ends}"
        places.add_argument(f"--{shape}", type=partial(_parse_pin, 4), metavar="X,Y,X,Y", help=about)
    about = "put it on a sheet, such as C-3 or plan.pdf:2, where places are in points from the top left"
    parser.add_argument("--sheet", help=about)
    parser.add_argument(
        "--from-library", metavar="TITLE", help="start from a comment in the office's library"
    )
    parser.add_argument("--name", default="", help="who comments")
    parser.add_argument("--reason", default="", help="why it is resolved or withdrawn")
    actions = parser.add_mutually_exclusive_group()
    for verb in ("edit", *_STATES):
        actions.add_argument(f"--{verb}", type=int, metavar="N", help=f"{verb} your comment of that number")
    actions.add_argument("--library", action="store_true", help="list the library")
    actions.add_argument(
        "--template", type=Path, metavar="FILE.toml", help="write a file of comments, for the office to edit"
    )
    add_office_option(parser)


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.comment import find_named_sheet, find_reviewer_comment, save_comment, set_comment_state
    from ...core.jobs.saved_review import open_review, saved_office
    from ...core.model.comments import CommentState, cloud_pin
    from ...core.office.comments import load_comments, write_comments_template

    folder = args.review
    if args.template:
        write_comments_template(args.template)
        print_lines(f"Wrote {args.template}. Edit it, and name it as comments in the office file.")
        return
    if not (folder or args.library):
        args.usage_error("name a review, or give --library or --template")
    review = open_review(folder) if folder else None
    office = saved_office(folder, review) if review and not args.office else read_office(args)
    if args.library or review is None:
        for stock in load_comments(office.comments).library:
            print_lines(f"{stock.title} ({stock.clause or 'no clause'}): {stock.text}")
        return
    for verb, state in _STATES.items():
        if (number := getattr(args, verb)) is not None:
            comment = find_reviewer_comment(review, number)
            review = set_comment_state(
                folder, comment, CommentState(state), name=args.name, reason=args.reason
            )
    if args.text is not None or args.from_library or args.edit is not None:
        values: dict[str, Any] = {"text": "", "title": "", "clause": "", "pin": None, "key": ""}
        values["sheet"] = None
        if args.edit is not None:
            values = {key: getattr(find_reviewer_comment(review, args.edit), key) for key in values}
        if args.from_library:
            values |= vars(load_comments(office.comments).library_comment(args.from_library))
        pin = args.at or args.line or (args.cloud and cloud_pin(*args.cloud))
        if pin or args.sheet:
            values |= {"pin": pin, "sheet": args.sheet and find_named_sheet(review, args.sheet)}
        typed = {"text": args.text, "title": args.title, "clause": args.clause}
        values |= {key: value for key, value in typed.items() if value is not None}
        review = save_comment(folder, **values, name=args.name)
    warn_of_drift(folder)
    print_lines(_format_comments(folder, review))


def _format_comments(folder: Path, review: "Review") -> str:
    from ...core.model.comments import CommentState
    from ...core.outputs.report.comparison import comment_line
    from ...core.reviewing.comments import open_comments, reviewer_comment
    from ...core.store.journal import read_journal

    lines = [comment_line(item) for item in open_comments(review, read_journal(folder)) if item.remedy]
    lines = ["Open comments:", *lines] if lines else ["No comment is open."]
    for state in (CommentState.RESOLVED, CommentState.WITHDRAWN):
        if closed := [reviewer_comment(item, review) for item in review.comments if item.state is state]:
            lines += [f"{state.capitalize()}:", *map(comment_line, closed)]
    return "\n".join(lines)


def _parse_pin(count: int, text: str) -> tuple[float, ...]:
    with suppress(ValueError):
        if len(numbers := tuple(map(float, text.split(",")))) == count:
            return numbers
    raise argparse.ArgumentTypeError(f"write {count} numbers with commas between, as in 772500,512400")
