"""Commands that read and review plans."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.base.progress import Progress
from ...core.gis.units import UNIT_NAMES
from ..options import CONVERTER, OFFICE, REPEATED, argument, command, flag, path_argument, read_office
from ..terminal import print_lines, printable, terminal_progress, warn, warn_of_drift, with_progress

if TYPE_CHECKING:
    from ...core.jobs.review import ReviewRequest
    from ...core.office.settings import Office

_SUBMISSION = path_argument("submission", "SUBMISSION", "a folder, a zip or one file")
_SAME_PROJECT = flag(
    "--same-project", "go on although its name, permit number or ground suggests another project"
)
_OFFICE_DATA = (
    path_argument("--reference", "PATH", "GeoPackage or folder of county layers"),
    path_argument("--dem", "PATH", "GeoTIFF, VRT or folder of tiles"),
    OFFICE,
)


def _parse_layer_choice(text: str) -> tuple[str, str]:
    from ...core.model.plan import Role

    role, equals, name = text.partition("=")
    role = role.strip().lower()
    if not equals or role not in list(Role):
        raise argparse.ArgumentTypeError(f"write ROLE=NAME, where ROLE is one of {', '.join(Role)}")
    return role, name


_READING = (
    path_argument("--facts", "FILE", "TOML facts that win over the applicant's"),
    argument(
        "--layer",
        "ROLE=NAME",
        "the layer that plays a role; repeat to add more, or leave NAME empty for none",
        type=_parse_layer_choice,
        **REPEATED,
    ),
    argument("--units", help="units of a drawing in local coordinates", choices=UNIT_NAMES),
    argument(
        "--pick",
        "ROLE=ID",
        "give a role to a shape that `inspect` lists; repeat to add more. A surface takes :roof, "
        ":built=YEAR or :removed after its id",
        **REPEATED,
    ),
    argument(
        "--place",
        "EAST,NORTH=X,Y",
        "a point in county feet, and the same point of a drawing in local coordinates; give two",
        **REPEATED,
    ),
    argument(
        "--north",
        "DEGREES",
        "where north lies on a plan that is not placed, clockwise from its top: 90 is to the right",
        type=float,
    ),
)


def _request(args: argparse.Namespace, office: "Office", **choices: Any) -> "ReviewRequest":
    """The request that a command's submission and reading options make."""
    from ...core.jobs.review import build_request

    layers: dict[str, list[str]] = {}
    for role, name in args.layer:
        layers.setdefault(role, []).append(name)
    choices |= {"facts": args.facts, "units": args.units, "place": args.place, "north": args.north}
    return build_request([args.submission], office, layers=layers, picks=args.pick, **choices)


@command(
    "review one submission",
    "Review one submission.",
    _SUBMISSION,
    path_argument("--out", "DIR", "the folder for the review", required=True),
    *_READING,
    path_argument("--picks-from", "DIR", "a review whose picks and placement are to be used again"),
    path_argument("--ponds", "MODEL.toml", "a pond model that wins over the applicant's"),
    flag("--as-declared", "accept the applicant's declared areas, and measure nothing"),
    *_OFFICE_DATA,
    _SAME_PROJECT,
)
def review_command(args: argparse.Namespace) -> None:
    from ...core.jobs.review import review_into
    from ...core.model.review import REPORT_HTML
    from ...core.outputs.report.summary import replacement_lines, summary_lines

    office = read_office(args).with_data(args.reference, args.dem)
    request = _request(
        args, office, ponds=args.ponds, same_project=args.same_project, as_declared=args.as_declared
    )
    carry_notes: list[str] = []
    with terminal_progress() as progress:
        if args.picks_from:
            from ...core.jobs.carry_takeoff import with_picks_from

            request, notes = with_picks_from(args.picks_from, request, progress.part(0, 0))
            carry_notes = [note.text for note in notes]
        review = review_into(args.out, request, progress=progress)
    print_lines(*summary_lines(review), *carry_notes, *replacement_lines(review))
    print_lines(f"Report: {args.out / REPORT_HTML}")


@command(
    "show what a submission holds and how it would be read",
    None,
    _SUBMISSION,
    *_READING,
    OFFICE,
    flag("--json", "print JSON, with every candidate of a drawing"),
)
def inspect_command(args: argparse.Namespace) -> int:
    from ...core.jobs.review import inspect_request

    request = _request(args, read_office(args))
    inspection = with_progress(inspect_request, request).with_facts(request.facts)
    print(json.dumps(inspection.as_json(), indent=1) if args.json else printable(inspection.as_text()))
    # Listing a drawing's candidates is the whole job, and not a refusal.
    if not inspection.problem or (args.json and any(inspection.candidates.values())):
        return 0
    if args.json or not sys.stdout.isatty():
        warn(inspection.problem)
    return 1


def _parse_count(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(word)


@command(
    "review every submission in a folder",
    "Review every submission in a folder. Running it again redoes only what has changed.",
    path_argument("inbox", "FOLDER", "zips, folders and plan files"),
    path_argument("--out", "DIR", "the folder for the reviews", required=True),
    path_argument("--applications", "TABLE", "facts, in CSV or XLSX"),
    argument("--jobs", "N", "reviews at a time (default: one a core)", type=_parse_count),
    flag(
        "--as-declared", "accept the declared areas of each packet that would otherwise wait to be measured"
    ),
    *_OFFICE_DATA,
)
def batch_command(args: argparse.Namespace) -> int:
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
    from ...core.jobs.batch.table_rows import save_uses, unknown_uses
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


@command(
    "review a saved review again",
    "Review again with this version's rules, from the inputs and settings that a review keeps. "
    "It lists what changes, and keeps the earlier review.",
    path_argument("reviews", "REVIEW_DIR", "a review's or a batch's folder", nargs="+"),
    flag("--check", "only list what would change"),
    CONVERTER,
)
def again_command(args: argparse.Namespace) -> None:
    from ...core.jobs.exhibit import review_folders
    from ...core.jobs.review import preview_review_again, review_again
    from ...core.reviewing.changes import changed_results
    from ...core.store.folder import load_review

    redo = preview_review_again if args.check else review_again
    for folder in review_folders(args.reviews):
        saved = load_review(folder, with_shapes=False)
        review = with_progress(redo, folder, dwg2dxf=read_office(args).dwg2dxf)
        changes = changed_results(saved, review)
        verb = "would change" if args.check else "changed"
        lines = [f"{folder}: {'these' if changes else 'no permit, fee, measure or finding'} {verb}."]
        lines += [f"  - {change.text}" for change in changes]
        if review.replaces and review.replaces != saved.replaces:
            lines.append(f"The earlier review is kept in {folder / review.replaces.kept_in}")
        print_lines(*lines)


@command(
    "compare two rounds of one project",
    "Show what a resubmittal resolved, and carry decisions and comment numbers into its review.",
    path_argument("earlier", "EARLIER_DIR"),
    path_argument("later", "LATER_DIR"),
    flag("--no-carry", "leave decisions and comment numbers behind"),
    _SAME_PROJECT,
)
def compare_command(args: argparse.Namespace) -> None:
    from ...core.jobs.compare import compare_reviews
    from ...core.model.review import COMPARISON_HTML
    from ...core.outputs.report.comparison import comparison_lines

    comparison = with_progress(
        compare_reviews, args.earlier, args.later, carry=not args.no_carry, same_project=args.same_project
    )
    warn_of_drift(args.later)
    print_lines(*comparison_lines(comparison))
    if (page := args.later / COMPARISON_HTML).exists():
        print_lines(f"Comparison: {page}")


@command("write a blank submission to fill in", None, path_argument("folder", "DIR", "where to put it"))
def blank_command(args: argparse.Namespace) -> None:
    from ...core.intake.documents.blank_submission import write_blank_submission

    folder = write_blank_submission(args.folder)
    print(f"Wrote plan.gpkg and application.toml in {folder}. Check them with `planreview inspect`.")


@command(
    "write the bundled example",
    "Write two made-up submissions, their resubmittals and an office's data, to try the other commands on.",
    path_argument("folder", "DIR"),
)
def example_command(args: argparse.Namespace) -> None:
    from ...core.jobs.example import write_example

    example = with_progress(write_example, args.folder)
    out = args.folder / "review"
    print(f"Wrote two submissions, their resubmittals and an office in {args.folder}.")
    print("A house's packet of PDFs, to drop on the QGIS dock or to review on the applicant's figures:")
    print(f"  planreview review {example.sheets} --as-declared --out {args.folder / 'house_review'}")
    print("A commercial site, in GIS layers:")
    print(f"  planreview review {example.submission} --office {example.office} --out {out}")
