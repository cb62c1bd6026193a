"""Which layer plays which role, as the dock shows and words it."""

import re
from collections.abc import Mapping, Sequence

from ..intake.inspection import Inspection
from ..model.plan import Role

Choices = Mapping[str, tuple[str, ...]]

ROLE_LABELS = {
    Role.SITE: "Site",
    Role.PARCELS: "Lots",
    Role.DISTURBED: "Disturbed area",
    Role.IMPERVIOUS_PROPOSED: "Proposed impervious",
    Role.IMPERVIOUS_EXISTING: "Existing impervious",
    Role.DRIVES: "New drives",
    Role.CHANNELS: "Open channels",
    Role.PROPOSED_SURFACE: "Finished grade",
    Role.DRAINAGE_AREAS: "Drainage areas",
    Role.LAND_COVER: "Land cover",
}
_NO_LAYER = re.compile(r"Add one named '\w+', or name the one to use with --layer \w+=NAME\.")
_OPTION = re.compile(r'--layer (?:"(\w+)=([^"]*)"|(\w+)=((?:[\w./:-]*\w)?))')


def layers_for(role: Role, inspection: Inspection, chosen: Choices) -> tuple[str, ...]:
    """The reviewer's choice, or else what intake made of the names."""
    if role in chosen:
        return chosen[role]
    return tuple(layer.name for layer in inspection.layers if layer.role is role)


def with_choice(chosen: Choices, role: Role, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    return {**chosen, role.value: tuple(names)}


def choices_that_fit(chosen: Choices, inspection: Inspection) -> dict[str, tuple[str, ...]]:
    """Of an earlier round's choices, those whose layers were sent again.

    A choice of no layer is not carried: the resubmittal may bring the very layer that was asked for.
    """
    sent = {layer.name for layer in inspection.layers}
    return {role: names for role, names in chosen.items() if names and sent.issuperset(names)}


def in_desk_words(message: str) -> str:
    """A message of the core's, with its command-line options put as the dock's own controls."""

    def control(option: re.Match[str]) -> str:
        role, name = option[1] or option[3], option[2] or option[4]
        if role not in tuple(Role):
            return option[0]
        return f"{repr(name) if name else 'no layer'} as {ROLE_LABELS[Role(role)]}"

    message = _NO_LAYER.sub("Choose one under Layers, or ask the applicant for it.", message)
    message = message.partition(" Layers found: ")[0]  # the lists show them
    message = message.replace("give several of those to add", "choose Several layers to add")
    worded = re.sub(r"([Gg]ive|[Cc]hoose with) (?=--layer)", lambda verb: _choose(verb[1]), message)
    worded = re.sub(r"([Gg]ive) --units", lambda verb: _choose(verb[1]) + "the units under Layers", worded)
    return _OPTION.sub(control, worded.replace(" (--no-carry)", ""))


def _choose(verb: str) -> str:
    return "Choose " if verb[0].isupper() else "choose "
