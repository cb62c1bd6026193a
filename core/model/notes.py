"""What was assumed, repaired or left out on the way to a review."""

from dataclasses import dataclass

from ..base.errors import Remedy


@dataclass(frozen=True)
class Note:
    text: str
    prominent: bool = False  # could change an answer, so it is shown with the findings
    area_changed_sqft: float | None = None
    statement: str = ""  # the text without its advice, where it has any
    dock_advice: str = ""

    @classmethod
    def with_advice(cls, statement: str, advice: Remedy, prominent: bool) -> "Note":
        """A note whose advice differs between the command line and the dock."""
        return cls(f"{statement} {advice.on_command_line}", prominent, None, statement, advice.in_dock)

    @property
    def dock_text(self) -> str:
        """Its text, with the advice for the dock."""
        return f"{self.statement} {self.dock_advice}" if self.dock_advice else self.text

    @property
    def public_text(self) -> str:
        """Its text without the advice, which is for whoever runs the review and not for a committee."""
        return self.statement or self.text
