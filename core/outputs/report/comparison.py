"""comparison.html and comparison.gpkg, which stand in the later review's folder."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from ...base.ownership import SealedPage
from ...model.comments import Comment
from ...model.review import REPORT_HTML
from ...ordinance.catalog import load_catalog
from ...reviewing.changes import RoundComparison
from ..maps.figure import report_map
from .rendering import render_page
from .report import clause_link

COMPARISON_TITLE = "Changes since the last submittal"
COMPARISON_PAGE = SealedPage("comparison", "<title>Resubmittal: ")


def comparison_html(comparison: RoundComparison, related: Mapping[str, str] | None = None) -> str:
    """The page of what changed between two rounds. `related` are the pages beside it, by their titles."""
    review = comparison.later
    shown = {name: review.layers[name] for name in ("site", "lots", "disturbed") if name in review.layers}
    changes_only = replace(review, findings=(), layers=shown | {"changes": comparison.changes})
    others = {title: to for title, to in (related or {}).items() if title != COMPARISON_TITLE}

    return render_page(
        "comparison.html",
        comparison=comparison,
        review=review,
        map=report_map(changes_only) if comparison.changes else None,
        cite=partial(clause_link, review, page=REPORT_HTML),
        related={"The review": REPORT_HTML, **others},
    )


def comment_line(comment: Comment, was: str = "") -> str:
    """A comment on one line, for a terminal."""
    stale = " The decision on it is stale." if comment.stale else ""
    bullet = f"{comment.number}." if comment.number else "-"
    note = load_catalog().depth_note(comment.clause)
    return f"  {bullet} {comment.title}{comment.cited}{was}: {comment.summary}{stale} {note}".rstrip()


def comparison_lines(comparison: RoundComparison) -> list[str]:
    """What changed between two rounds, for a terminal."""
    headline = comparison.headline
    lines = [row.text if row.change else f"{row.label}: {row.later}, as before" for row in headline]
    lines += [comparison.remark] if comparison.remark else []
    for heading, comments in comparison.standings.items():
        lines.append(f"{heading}: {len(comments) or 'none'}")
        lines += (comment_line(comment, comparison.was(comment)) for comment in comments)
    moved = [row for row in comparison.rows if row.change and row not in headline]
    lines.append("What moved:" if moved else "No measure or finding moved.")
    return lines + [f"  {row.text}" for row in moved]
