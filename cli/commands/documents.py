"""Commands for what leaves the office: letters, marked-up plans, exhibits and records."""

import argparse

from ...core.base.errors import InputError
from ...core.model.events import parse_time
from ...core.outputs.exhibit.paper import PaperSize
from ..options import (
    CONVERTER,
    OFFICE,
    REVIEW,
    argument,
    command,
    date_argument,
    one_of,
    path_argument,
    read_office,
)
from ..terminal import print_lines, warn, warn_of_drift, with_progress

_KINDS = ("deficiency", "determination", "preliminary", "permit", "denial", "inspection", "stop_work")
_PAPERS = [paper.value for paper in PaperSize]


@command(
    "write a letter from a review",
    "Write a letter to the applicant, as a Word file in the review's letters folder.",
    one_of(
        path_argument("review", "REVIEW_DIR", nargs="?"),
        path_argument("--template", "FILE.docx", "write the template, for the office to edit"),
        required=True,
    ),
    argument("--kind", help="default: deficiency", choices=_KINDS, default=_KINDS[0]),
    date_argument("--date", help="of the denial, inspection or order (default: the latest)"),
    argument("--time", help="of the order, where two share that date", type=parse_time, default=""),
    path_argument("--out", "FILE.docx", "write a copy here too"),
    argument("--signer", "NAME", "in place of the letterhead's signer", default=""),
    date_argument("--reply-by", "YYYY-MM-DD", "30 days from today unless the office says otherwise"),
    OFFICE,
)
def letter_command(args: argparse.Namespace) -> None:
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


@command(
    "mark up the applicant's sheets",
    "Copy the applicant's sheets, with the numbered comments and measured shapes as PDF annotations.",
    REVIEW,
    path_argument("--out", "FILE.pdf", "write a copy here too"),
    argument("--signer", "NAME", "the author, in place of the letterhead's", default=""),
    OFFICE,
)
def markup_command(args: argparse.Namespace) -> None:
    from ...core.jobs.letter import write_markup

    office = read_office(args) if args.office else None
    path = with_progress(write_markup, args.review, office=office, signer=args.signer, out=args.out)
    warn_of_drift(args.review)
    print_lines(f"Marked-up plan: {path}")


@command(
    "make a hearing exhibit or a packet",
    "Draw a review as a hearing exhibit, with QGIS. Several reviews, or a batch, make a packet.",
    path_argument("reviews", "REVIEW", "a review's or a batch's folder", nargs="*"),
    one_of(
        path_argument("--out", "FILE", "a .pdf, or a .png for each sheet"),
        path_argument("--save-template", "FILE", "write the standard .qpt, to edit"),
        required=True,
    ),
    argument("--paper", help="letter unless given", choices=_PAPERS, default=_PAPERS[0]),
    date_argument("--hearing-date", "YYYY-MM-DD"),
    argument("--preparer", "NAME", "the office's name unless given", default=""),
    argument("--number", help="the exhibit's number, or a packet's first", default="1"),
    path_argument("--imagery", "FILE", "a georeferenced image to draw underneath"),
    path_argument("--template", "FILE", "a .qpt in place of the office's"),
    OFFICE,
)
def exhibit_command(args: argparse.Namespace) -> None:
    from ..qgis_process import find_qgis, run_exhibit_job

    if bool(args.reviews) != bool(args.out):
        args.usage_error("name a review with --out, or none with --save-template")
    if args.imagery and not args.imagery.is_file():
        raise InputError(f"There is no imagery file {args.imagery}. Check the path.")
    paths = {key: getattr(args, key) for key in ("imagery", "template", "office")}
    job = {
        **{key: str(path.absolute()) if path else None for key, path in paths.items()},
        **{key: getattr(args, key) for key in ("paper", "preparer", "number")},
        "hearing_date": args.hearing_date and args.hearing_date.isoformat(),
        "reviews": [str(folder.absolute()) for folder in args.reviews],
        "output": str((args.out or args.save_template).absolute()),
    }
    result = with_progress(run_exhibit_job, find_qgis(), job)
    warn_of_drift(*args.reviews)
    for warning in result["warnings"]:
        warn(warning)
    for path in result["written"]:
        print_lines(f"Wrote {path}")


@command(
    "write the record for an appeal",
    "Gather every round of a case, with its letters, decisions and events, into one indexed zip.",
    REVIEW,
    path_argument("--out", "FILE.zip", required=True),
    OFFICE,
)
def record_command(args: argparse.Namespace) -> None:
    from ...core.jobs.record import PRIVATE_NOTES_CAUTION, write_record
    from ...core.model.files import file_sha256

    record = with_progress(write_record, args.review, args.out, register=read_office(args).register)
    warn_of_drift(args.review)
    print_lines(f"Record: {record}\nSHA-256: {file_sha256(record)}\n{PRIVATE_NOTES_CAUTION}")


@command(
    "check a record",
    "Check a record's hashes, review again from the record alone, and report any figure that differs.",
    path_argument("record", "RECORD"),
    CONVERTER,
)
def verify_command(args: argparse.Namespace) -> int:
    from ...core.jobs.record import verify_record
    from ...core.model.files import file_sha256

    result = with_progress(verify_record, args.record, dwg2dxf=read_office(args).dwg2dxf)
    files = "these were altered" if result.damaged else f"all {result.file_count} match their hashes"
    lines = [
        f"{result.title}, recorded with planreview {result.made_with}",
        f"SHA-256 of the record: {file_sha256(args.record)}",
        f"Files: {files}.",
        *(f"  - {fault}" for fault in result.damaged),
    ]
    if not result.differences:
        lines.append(f"Figures: reviewing again gives the same {result.value_count:,}.")
    elif result.passed:
        lines.append(
            "Figures: the record is as it was made, but this version reads the plan or the law differently."
        )
        if result.changes:
            lines += [*(f"  - {change.text}" for change in result.changes), "In full:"]
    else:
        lines.append("Figures: reviewing again does not give these.")
    lines += [f"  - {fault}" for fault in result.differences]
    print_lines(*lines)
    if not result.passed:
        warn("the record does not verify. Ask the office that made it to explain.")
    return int(not result.passed)
