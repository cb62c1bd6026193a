"""The places where the chapter's text does not settle a question, and the two ways to read each."""

from collections.abc import Mapping
from dataclasses import dataclass

from .tables import read_table


@dataclass(frozen=True)
class Reading:
    """A question that the chapter's text leaves open, and its two answers."""

    name: str
    question: str
    clause: str
    choices: Mapping[str, str]  # each choice and what it means, the default first
    changes_findings: bool = True

    @property
    def default(self) -> str:
        return next(iter(self.choices))

    def other_than(self, choice: str) -> str:
        return next(other for other in self.choices if other != choice)


READINGS = {name: Reading(name, **row) for name, row in read_table("readings").items()}
DEFAULT_READINGS = {name: reading.default for name, reading in READINGS.items()}
