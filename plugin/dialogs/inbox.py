"""What a batch asks: where its files are, and what a clerk's own words mean."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from qgis.PyQt.QtWidgets import QWidget

from ...core.dock.draft_facts import USE_LABELS
from ...core.model.facts import LandUse
from ..preferences import get_preference, set_preference
from ..widgets.controls import ComboBox, Label, OkCancelDialog
from ..widgets.layouts import form_layout
from .files import PathEdit, Picker, pick_file, pick_folder

_MAX_WORDS_ASKED = 15  # at one time
_ABOUT = "Each zip, folder or plan file in it is one submission. Running it again redoes only what changed."
_PATH_FIELDS: dict[str, tuple[str, Picker]] = {
    "inbox": ("Folder of submissions", pick_folder),
    "table": ("Table of applications", partial(pick_file, file_filter="Tables (*.csv *.xlsx)")),
    "reviews": ("Folder for the reviews", pick_folder),
}


class InboxDialog(OkCancelDialog):
    def __init__(self, parent: QWidget, register: Path | None) -> None:
        super().__init__(parent, "Review an inbox", "Review")
        self._register = register
        self.path_edits = {key: PathEdit(label, {"": pick}) for key, (label, pick) in _PATH_FIELDS.items()}
        self.path_edits["table"].setPlaceholderText("Optional: a row of facts for each, in CSV or XLSX")
        for key, line in self.path_edits.items():
            line.setText(get_preference(f"batch/{key}"))
        rows = ((line.accessibleName(), line.row) for line in self.path_edits.values())
        self.lay_out(Label(_ABOUT), form_layout(*rows))
        self.resize(600, self.sizeHint().height())
        self.path_edits["inbox"].textChanged.connect(self._validate)
        self._validate()

    def chosen_paths(self) -> tuple[Path, Path, Path | None]:
        """The inbox, the folder for its reviews, and the table of applications if there is one."""
        inbox, table, reviews = (line.path() for line in self.path_edits.values())
        inbox = (inbox or Path()).absolute()
        return inbox, reviews or (self._register or inbox.parent) / f"{inbox.name}_reviews", table

    def accept(self) -> None:
        for key, line in self.path_edits.items():
            set_preference(f"batch/{key}", line.text())
        super().accept()

    def _validate(self) -> None:
        self.ok_button.setEnabled(has_inbox := self.path_edits["inbox"].path() is not None)
        self.path_edits["reviews"].setPlaceholderText(str(self.chosen_paths()[1]) if has_inbox else "")


class UsesDialog(OkCancelDialog):
    """Asks which land use each of a table's unknown words means."""

    def __init__(self, parent: QWidget, words: Sequence[str]) -> None:
        super().__init__(parent, "Land uses in the table", "Review")
        uses = {"": "It varies: leave the use unstated"}
        uses |= {use.value: label for use, label in USE_LABELS.items()}
        self.combos = {word: ComboBox(word, uses) for word in words[:_MAX_WORDS_ASKED]}
        fields = form_layout(*((Label(word), combo) for word, combo in self.combos.items()))
        about = "Which use does the table mean by each of these? The office's settings keep your answer."
        self.lay_out(Label(about), fields)
        self.resize(440, self.sizeHint().height())

    def answers(self) -> dict[str, LandUse]:
        return {word: LandUse(use) for word, combo in self.combos.items() if (use := combo.currentData())}
