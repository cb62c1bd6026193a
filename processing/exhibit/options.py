"""The choices that an exhibit is made with."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from qgis.core import QgsMapLayer

from ...core.outputs.exhibit.paper import PaperSize


@dataclass(frozen=True)
class ExhibitOptions:
    paper: PaperSize = PaperSize.LETTER
    hearing_date: date | None = None
    preparer: str = ""
    number: str = "1"
    imagery: QgsMapLayer | None = None
    template: Path | None = None  # None takes the office's, or else ours
    office: Path | None = None  # None takes the one in QGIS's options, or else the review's own settings

    def parameters(self) -> dict[str, object]:
        """The same choices, for the `exhibit` and `packet` algorithms."""
        return {
            "PAPER": PaperSize(self.paper).value,
            "HEARING_DATE": self.hearing_date.isoformat() if self.hearing_date else None,
            "PREPARER": self.preparer,
            "NUMBER": self.number,
            "IMAGERY": self.imagery,
            "TEMPLATE": str(self.template) if self.template else None,
            "OFFICE": str(self.office) if self.office else None,
        }
