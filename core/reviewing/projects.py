"""Whether two reviews are of one project, and so may share a folder or a reviewer's decisions."""

from ..base.errors import Advice, AnotherProjectError
from ..base.values import snake
from ..gis.shapes import digest, overlap, sqft
from ..model.review import Review

_MOST = 0.5
_REVISION_WORDS = ("rev", "resub", "amend", "round", "final")
_A_REAL_PART = 0.05  # less is two neighbours' lines, drawn a little apart


def check_same_project(one: Review, other: Review, remedy: Advice) -> None:
    if why := why_another_project(one, other):
        raise AnotherProjectError(
            f"'{other.title}' is taken for another project than '{one.title}': {why}.", remedy
        )


def why_another_project(one: Review, other: Review) -> str:
    """Empty where they are of one project."""
    if _plan_files(one) and _plan_files(one) == _plan_files(other):
        return ""
    same_number = names_agree(one.facts.permit_number, other.facts.permit_number)
    same_name = names_agree(one.facts.project_name, other.facts.project_name)
    if same_number is False:
        return "their permit numbers differ"
    sites = one.ground("site"), other.ground("site")
    if not (one.located and other.located):
        if same_number or same_name:
            return ""
        same_work = sqft(overlap(one.ground("disturbed"), other.ground("disturbed")))
        if same_name is None and same_work and digest(sites[:1]) == digest(sites[1:]):
            return ""
        return "a plan in local coordinates could be anywhere, and they share no permit number or name"
    shared, (smaller, larger) = sqft(overlap(*sites)), sorted(map(sqft, sites))
    if shared <= _A_REAL_PART * smaller:
        return "they are on different ground"
    if same_number:
        return ""
    if same_name is False:
        return "their names differ, and they share no permit number"
    return (
        ""
        if shared >= _MOST * (smaller if same_name else larger)
        else "they share too little of their ground"
    )


def names_agree(one: str | None, other: str | None) -> bool | None:
    """One may be the other with more words, as a revision's name often is."""
    if not (one and other):
        return None
    shorter, longer = sorted((snake(one), snake(other)), key=len)
    return shorter.replace("_", "") == longer.replace("_", "") or (
        longer.startswith(f"{shorter}_") and longer.removeprefix(f"{shorter}_").startswith(_REVISION_WORDS)
    )


def _plan_files(review: Review) -> set[str]:
    return {file.sha256 for file in review.submitted}
