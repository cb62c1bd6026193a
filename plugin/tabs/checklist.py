"""The Checklist tab: what this application must contain."""

from functools import partial
from itertools import groupby

from qgis.PyQt.QtWidgets import QAbstractItemView, QWidget

from ...core.dock.pages import checklist_page
from ...core.jobs.decide import mark_checklist
from ...core.model.review import CheckMark
from ..dialogs.entry_forms import ask_reviewer_name
from ..session import ReviewSession
from ..widgets.controls import button, line_edit
from ..widgets.html_view import HtmlView, theme_colors
from ..widgets.layouts import SplitPanes, column, row, widget_with
from ..widgets.section_list import SectionList

_SECTION_TITLES = {
    "14.10(2)": "Every application",
    "14.11(1)": "Erosion control plan",
    "14.11(2)": "Simplified plan",
    "14.12(1)": "Stormwater plan",
}


class ChecklistTab(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.tree, self.page = SectionList("Checklist"), HtmlView("The item's clause")
        self.tree.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.remark_edit = line_edit("Remark", "A remark, such as what is lacking (optional)")
        self.mark_buttons = {mark: button(mark.label, partial(self._save_mark, mark)) for mark in CheckMark}
        buttons = row(*self.mark_buttons.values(), even=True)
        self.foot = widget_with(column(self.remark_edit, buttons))
        self.setLayout(column(SplitPanes(self.tree, self.page, 62), margin=2))
        self.tree.itemSelectionChanged.connect(self._show_details)
        session.redraw_when_loaded(self, self._refresh)
        session.plan_opened.connect(self.remark_edit.clear)

    def _refresh(self) -> None:
        items = self._session.saved.review.checklist if self._session.saved else ()
        colors = theme_colors(self.tree)
        with self.tree.refilling():
            for clause, grouped in groupby(items, lambda item: item.key.rpartition("(")[0]):
                section_items = list(grouped)
                title = f"{clause} {_SECTION_TITLES.get(clause, 'Items')}"
                parent = self.tree.add_section(title, len(section_items))
                for item in section_items:
                    state = "" if item.mark is CheckMark.NOT_CHECKED else item.mark.label
                    color = colors.attention if item.mark is CheckMark.MISSING else colors.clear
                    self.tree.add_row(parent, item.key, item.heading, state, color)
        self._show_details()

    def _selected_keys(self) -> list[str]:
        return [key for key in self.tree.selected_keys() if self.tree.items_by_key[key].parent()]

    def _show_details(self) -> None:
        saved, keys = self._session.saved, self._selected_keys()
        self.page.show_html(checklist_page(saved.review, keys) if saved else "")
        for mark_button in self.mark_buttons.values():
            mark_button.setEnabled(bool(keys))

    def _save_mark(self, mark: CheckMark) -> None:
        saved, keys = self._session.saved, self._selected_keys()
        if not (saved and keys and (name := ask_reviewer_name(self))):
            return
        marks, remark = dict.fromkeys(keys, mark), self.remark_edit.text()
        self._session.save_entry(mark_checklist, saved.review, marks, name=name, reason=remark)
        self.remark_edit.clear()
        for key in keys:
            self.tree.items_by_key[key].setText(1, "Saving…")
        below = self.tree.itemBelow(self.tree.items_by_key[keys[-1]])
        if below and not below.parent():
            below = self.tree.itemBelow(below)
        if below:
            self.tree.setCurrentItem(below)
