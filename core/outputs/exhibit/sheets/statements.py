"""How a finding, a reviewer's decision and an area are put on a sheet."""

import textwrap

from ....base.formatting import format_amount
from ....model.findings import Action, Finding, RuleTopic
from ....model.review import MapFeature
from ....reviewing.lookup import sheet_findings
from ..content import Block, Callout, Paragraph, ParagraphStyle, TextKind, heading
from ..scene import ExhibitScene

_NOTE_LETTERS = 12


def area_note(name: str, feature: MapFeature) -> Callout:
    """A label with a feature's name and area. It is narrow, so that it finds room close by."""
    narrow = textwrap.fill(name, max(_NOTE_LETTERS, 2 * len(name) // 3))
    words = f"{narrow}\n{format_amount(feature.fields['area_sqft'], 'sq ft')}"
    return Callout(TextKind.NOTE, words, feature.shape)


def decision_texts(finding: Finding) -> tuple[str, ...]:
    """The text of each of the reviewer's decisions and notes on a finding."""
    return tuple(
        f"Reviewer's {'note' if remark.action is Action.ANNOTATE else 'decision'}. {remark.text}"
        for remark in finding.remarks
    )


def explain(finding: Finding) -> str:
    """The finding's reason. One that the reviewer overturned is marked, and a question answered has none."""
    if finding.status is finding.computed_status:
        return finding.message
    return "" if finding.judgment else f"As computed: {finding.message}"


def finding_paragraphs(scene: ExhibitScene, topic: RuleTopic) -> list[Block]:
    """The findings on a sheet's topic, each with its result, its reason and any decision."""
    paragraphs: list[Block] = []
    for finding in sheet_findings(scene.review, topic, scene.brief):
        paragraphs.append(heading(f"{finding.title}, {finding.clause}: {finding.status_text}"))
        paragraphs += [Paragraph(words)] if (words := explain(finding)) else []
        paragraphs += [Paragraph(words, ParagraphStyle.DECISION) for words in decision_texts(finding)]
    return paragraphs
