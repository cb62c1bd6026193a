"""Which facts the dock asks for, and the answers that one click gives."""

from collections.abc import Iterable

from ..intake.documents.forms import as_figure, county_forms
from ..model.facts import FACT_SPECS, FactKind
from ..model.packet import Packet
from ..model.review import Review
from ..reviewing.questions import open_questions
from .draft_facts import USE_LABELS, DraftFacts

# A fact's key, the words, each answer's label by its text, and whether another answer can be entered.
Question = tuple[str, str, dict[str, str], bool]
_ANSWERS = {
    FactKind.USE: {use.value: label for use, label in USE_LABELS.items()},
    FactKind.YES_NO: {"yes": "Yes", "no": "No"},
}
# Elsewhere "None" would read as "none was given", and a zero would earn a pass.
_MAY_BE_NONE = ("_cy", "_ft", "_impervious_sqft")


def list_questions(keys: Iterable[str], packet: Packet) -> list[Question]:
    """The question for each fact. Where documents disagree, the answers are what each of them says."""
    doubts, questions = packet.questions(), []
    for key in keys:
        spec = FACT_SPECS[key]
        answers = {"0": "None"} if key.endswith(_MAY_BE_NONE) else _ANSWERS.get(spec.kind, {})
        if key in doubts:
            said = (each.text for each in packet.statements if each.fact == key and not each.problem)
            answers = {as_figure(text, key): text for text in said}
        can_be_typed = key in doubts or spec.kind not in (FactKind.USE, FactKind.YES_NO)
        questions.append((key, doubts.get(key, f"{spec.label}?"), answers, can_be_typed))
    return questions


def facts_to_show(packet: Packet, facts: DraftFacts, review: Review | None) -> set[str]:
    """With a form, the facts that are stated or can change the answer, or to type from it. Otherwise all."""
    if not packet.forms:
        return set(FACT_SPECS)
    keys = {
        *facts.applicant,
        *facts.reviewer,
        *packet.questions(),
        *(open_questions(review) if review else ()),
    }
    if any(form.problem for form in packet.forms):
        keys |= {"simplified_plan", *county_forms()["county_simplified"].facts}
        keys |= {*county_forms()["county_standard"].facts}
    return keys
