"""The Checklist tab: what this application must contain."""

from functools import partial
from itertools import groupby

from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QAbstractItemView, QLineEdit, QWidget

from ..core.dock.pages import checklist_page
from ..core.jobs.decide import mark_items
from ..core.model.review import Mark
from .desk import Desk
from .entry_forms import ask_reviewer_name
from .listing import Listing
from .page import Page, colours_for
from .widgets import button, column, row

_STATES = {mark: mark.label for mark in Mark} | {Mark.NOT_CHECKED: "To check"}  # short, to leave room
_LISTS = {
    "14.10(2)": "Every application",
    "14.11(1)": "Erosion control plan",
    "14.11(2)": "Simplified plan",
    "14.12(1)": "Stormwater plan",
}


class ChecklistTab(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.tree, self.page, self.reason = Listing("Checklist"), Page("The item's clause"), QLineEdit()
        self.tree.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.reason.setPlaceholderText("A remark, such as what is lacking (optional)")
        self.reason.setAccessibleName("Remark")
        self.buttons = {mark: button(mark.label, partial(self._mark, mark)) for mark in Mark}
        layout = column(self.tree, self.page, self.reason, row(*self.buttons.values(), even=True), margin=2)
        layout.setStretch(0, 3)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.tree.itemSelectionChanged.connect(self._describe)
        desk.redraw_when_loaded(self, self._show)
        desk.opened.connect(self.reason.clear)

    def _show(self) -> None:
        items = self._desk.saved.review.checklist if self._desk.saved else ()
        colours = colours_for(self.tree)
        tints = {Mark.PRESENT: colours.clear, Mark.MISSING: colours.attention, Mark.NOT_CHECKED: colours.soft}
        with self.tree.refilling():
            for lead, grouped in groupby(items, lambda item: item.key.rpartition("(")[0]):
                listed = list(grouped)
                parent = self.tree.add_section(f"{lead} {_LISTS.get(lead, 'Items')}", len(listed))
                for item in listed:
                    line = self.tree.add_row(parent, item.key, item.heading, _STATES[item.mark])
                    line.setForeground(1, QColor(tints[item.mark]))
        self._describe()

    def _selected(self) -> list[str]:
        return [key for key in self.tree.selected_keys() if self.tree.items_by_key[key].parent()]

    def _describe(self) -> None:
        saved, keys = self._desk.saved, self._selected()
        self.page.show_page(checklist_page(saved.review, keys) if saved else "")
        for one in self.buttons.values():
            one.setEnabled(bool(keys))

    def _mark(self, mark: Mark) -> None:
        saved, keys = self._desk.saved, self._selected()
        if not (saved and keys and (name := ask_reviewer_name(self))):
            return
        self._desk.enter(
            mark_items, saved.review, dict.fromkeys(keys, mark), name=name, reason=self.reason.text()
        )
        self.reason.clear()
        for key in keys:
            self.tree.items_by_key[key].setText(1, "Saving\u2026")
        below = self.tree.itemBelow(self.tree.items_by_key[keys[-1]])
        if below and not below.parent():
            below = self.tree.itemBelow(below)
        if below:
            self.tree.setCurrentItem(below)
