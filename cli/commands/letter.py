"""`planreview letter`: write a letter, a permit or a notice."""

import argparse
from pathlib import Path

from ...core.model.events import parse_time
from ..options import add_office_option, date_argument, read_office
from ..terminal import print_lines, warn, warn_of_drift

HELP = "write a letter from a review"
DESCRIPTION = "Write a letter to the applicant, as a Word file in the review's letters folder."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("review", nargs="?", type=Path, metavar="REVIEW_DIR")
    source.add_argument(
        "--template", type=Path, metavar="FILE.docx", help="write the template, for the office to edit"
    )
    kinds = ("deficiency", "determination", "preliminary", "permit", "denial", "inspection", "stop_work")
    parser.add_argument("--kind", choices=kinds, default=kinds[0], help="default: deficiency")
    parser.add_argument(
        "--date", type=date_argument, help="of the denial, inspection or order (default: the latest)"
    )
    parser.add_argument("--time", type=parse_time, default="", help="of the order, where two share that date")
    parser.add_argument("--out", type=Path, metavar="FILE.docx", help="write a copy here too")
    parser.add_argument("--signer", default="", metavar="NAME", help="in place of the letterhead's signer")
    parser.add_argument(
        "--reply-by",
        type=date_argument,
        metavar="YYYY-MM-DD",
        help="30 days from today unless the office says otherwise",
    )
    add_office_option(parser)


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.letter import write_letter
    from ...core.jobs.permit_documents import write_permit_document
    from ...core.outputs.letter.letter import LetterKind
    from ...core.outputs.letter.permit_documents import PermitDocumentKind
    from ...core.outputs.letter.template import write_letter_template

    if args.template:
        write_letter_template(args.template)
        print_lines(f"Wrote {args.template}. Edit it, and name it as letter_template in the office file.")
        return
    office = read_office(args) if args.office else None
    if args.kind in tuple(PermitDocumentKind):
        document = PermitDocumentKind(args.kind)
        of = f"{args.date} {args.time}".strip() if args.date else ""
        path = write_permit_document(
            args.review, document, of=of, office=office, signer=args.signer, out=args.out
        )
        print_lines(f"{document.label}: {path}")
        return
    kind = LetterKind(args.kind)
    path = write_letter(
        args.review, kind, office=office, signer=args.signer, out=args.out, reply_by=args.reply_by, warn=warn
    )
    warn_of_drift(args.review)
    print_lines(f"{kind.label}: {path}")
