"""comparison.html and comparison.gpkg, which stand in the later review's folder."""

from dataclasses import replace

from ...base.ownership import Page
from ...ordinance.catalogue import load_catalogue
from ...reviewing.changes import Comparison
from ...reviewing.comments import Comment
from .pages import render
from .site_map import site_map

COMPARISON_PAGE = Page("comparison", "<title>Resubmittal: ")


def comparison_html(comparison: Comparison) -> str:
    review, catalogue = comparison.later, load_catalogue()
    shown = {name: review.layers[name] for name in ("site", "lots", "disturbed") if name in review.layers}
    drawn = replace(review, findings=(), layers=shown | {"changes": comparison.changes})
    anchors = {clause.anchor for clause in review.clauses}

    def link(citation: str) -> str:
        anchor = catalogue[citation].anchor
        return f"report.html#{anchor}" if anchor in anchors else ""

    return render("comparison.html", comparison=comparison, review=review, map=site_map(drawn), link=link)


def _comment_line(comment: Comment) -> str:
    stale = " The decision on it is stale." if comment.stale else ""
    bullet = f"{comment.number}." if comment.number else "-"
    return f"  {bullet} {comment.title} ({comment.clause}): {comment.text}{stale}"


def comparison_lines(comparison: Comparison) -> list[str]:
    lines = [comparison.remark] if comparison.remark else []
    groups = {"Resolved": comparison.resolved, "Still open": comparison.still_open, "New": comparison.new}
    for heading, comments in groups.items():
        lines.append(f"{heading}: {len(comments) or 'none'}")
        lines += map(_comment_line, comments)
    moved = [row for row in comparison.moved if row.change]
    lines.append("What moved:" if moved else "No permit, fee or measure moved.")
    return lines + [f"  {row.text}" for row in moved]
