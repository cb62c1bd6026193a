"""Writing a comment of the reviewer's own. The map stays usable meanwhile, to pin it."""

from collections.abc import Sequence
from typing import Any

from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QPlainTextEdit, QWidget

from ..core.model.comments import OwnComment
from ..core.office.comments import StockComment
from ..core.ordinance.catalogue import load_catalogue
from .map_pointer import Pointer, Spot
from .preferences import remember, remembered
from .widgets import Combo, Label, button, column, form, row


class CommentDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        canvas: QgsMapCanvas,
        library: Sequence[StockComment],
        edited: OwnComment | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Edit a comment" if edited else "Add a comment")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._library, self._key = library, edited.key if edited else ""
        self._pin = edited.pin if edited else None
        self.stock, self.text = Combo(), QPlainTextEdit()
        self.stock.addItems(["Choose, or write your own\u2026", *(one.title for one in library)])
        self.title, self.clause, self.name = QLineEdit(), QLineEdit(), QLineEdit(remembered("name"))
        self.title.setPlaceholderText("If empty, the clause's heading")
        self.clause.setPlaceholderText("Optional, such as 14.11(1)(o)")
        self.text.setPlaceholderText("What the applicant must do. It goes in the report and the letter.")
        self.text.setTabChangesFocus(True)
        self._heading, self._pinned = Label(), Label()
        self.pointer = Pointer(canvas)
        self.pin, self.unpin = button("Pin on the map", self._start_pinning), button("Remove", self._take_pin)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        self.save = buttons.button(kinds.Save)
        fields = form()
        labels = ("&Library", "&Title", "&Comment", "Cla&use", "", "Your &name")
        for label, field in zip(
            labels, (self.stock, self.title, self.text, self.clause, self._heading, self.name), strict=True
        ):
            fields.addRow(label, field)
        fields.addRow("Place", row(self.pin, self.unpin, self._pinned))
        self.setLayout(column(fields, buttons, margin=12))
        self.resize(480, 380)
        if edited:
            self._fill(edited)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.stock.activated.connect(self._take_stock)
        self.pointer.clicked.connect(self._take_pin)
        self.pointer.escaped.connect(self._stop_pinning)
        self.finished.connect(self.pointer.shut_down)
        for signal in (self.text.textChanged, self.clause.textChanged, self.name.textChanged):
            signal.connect(self._check)
        self._check()

    def entered(self) -> dict[str, Any]:
        """As `save_comment` takes them."""
        typed = {"name": self.name.text(), "title": self.title.text(), "clause": self.clause.text()}
        return {**typed, "text": self.text.toPlainText(), "pin": self._pin, "key": self._key}

    def accept(self) -> None:
        remember("name", self.name.text().strip())
        super().accept()

    def _take_stock(self, index: int) -> None:
        if index:
            self._fill(self._library[index - 1])

    def _fill(self, comment: StockComment | OwnComment) -> None:
        self.title.setText(comment.title)
        self.text.setPlainText(comment.text)
        self.clause.setText(comment.clause)

    def _start_pinning(self) -> None:
        self.pointer.take_up()
        self._pinned.setText("Click the place on the map.")

    def _take_pin(self, spot: Spot | None = None) -> None:
        self._pin = tuple(round(feet, 1) for feet in spot.at) if spot else None
        self._stop_pinning()

    def _stop_pinning(self) -> None:
        self.pointer.put_down()
        self._check()
        self.raise_()

    def _check(self) -> None:
        catalogue, clause = load_catalogue(), self.clause.text().strip()
        is_known = clause in catalogue
        self._heading.setText(
            catalogue[clause].heading if is_known else "Chapter 14 has no such clause." * bool(clause)
        )
        self._pinned.setText("Pinned." if self._pin else "")
        self.unpin.setVisible(bool(self._pin))
        has_words = bool(self.text.toPlainText().strip() and self.name.text().strip())
        self.save.setEnabled(has_words and (is_known or not clause))
