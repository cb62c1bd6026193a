"""The Case tab: its stage, what is due, what has happened, and the one thing to do next."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ...core.base.formatting import format_date
from ...core.dock.case_view import CaseView, in_office_register, load_case_view
from ...core.dock.pages import case_page
from ...core.jobs.events import record_event, withdraw_event
from ...core.jobs.join import join_cases, keep_apart, part_round
from ...core.model.steps import Step
from ...core.outputs.letter.permit_documents import document_for
from ...processing.settings import office_file
from ..dialogs.entry_forms import ask_reason
from ..dialogs.event_form import ask_event
from ..dialogs.files import pick_folder
from ..jobs import JobQueue
from ..session import ReviewSession
from ..widgets.controls import button, fill_menu, menu_button, open_externally
from ..widgets.html_view import HtmlView
from ..widgets.layouts import column, row

_SAFE_TO_OPEN = (".jpg", ".jpeg", ".png", ".heic", ".pdf", ".docx", ".txt")
_RECORDED = "Recorded:"
_FILE_GONE = "That file is no longer in the case's folders. Restore it from a backup."


class CaseTab(QWidget):
    link_clicked = pyqtSignal(str, str)

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.view: CaseView | None = None
        self.page = HtmlView("The case")
        self.jobs = JobQueue(self, lambda error: self.page.setPlainText(error.in_dock))
        self.next_action_button = button("", self._take_next_action, bold=True)
        self.record_button = menu_button("Record", (), "Record anything else that has happened")
        top = row(self.next_action_button, self.record_button, even=True)
        top.setStretch(0, 2)
        top.setStretch(1, 1)
        self.setLayout(column(top, self.page, margin=2))
        self.page.link_clicked.connect(self._on_link)
        session.review_loaded.connect(self._load)

    def ask_for_event(self, step: Step) -> None:
        """Open the dialog that records an event of that step."""
        if self.view and self._session.require_current_review():
            ask_event(self, step, self.view, self._saver(record_event))

    def ask_to_withdraw(self, entry: str) -> None:
        """Open the dialog that withdraws the event with that entry name."""
        events = self.view.status.case.events if self.view else []
        for event in (event for name, event, _ in events if name == entry):
            heading = f"{event.step.spec.label}, {format_date(event.when)}"
            about = "The event stays on the record, marked as withdrawn."
            ask_reason(self, "Withdraw", heading, about, self._saver(withdraw_event, entry=entry))

    def _saver(self, job: Callable[..., object], **keywords: object) -> Callable[..., None]:
        return partial(self._session.save_entry, in_office_register, job, office_file(), **keywords)

    def _ask_to_join(self, other: Path | None, description: str = "") -> None:
        if other:
            about = "The two become one case, with the events of both."
            ask_reason(self, "Join", description or other.name, about, self._saver(join_cases, other=other))

    def _fill_record_menu(self, view: CaseView) -> None:
        menu = self.record_button.menu()
        menu.clear()
        for title, steps in view.step_menu.items():
            choices = [(f"{step.spec.label}…", partial(self.ask_for_event, step)) for step in steps]
            fill_menu(menu.addMenu(title), choices)
        pick = partial(pick_folder, self, "The folder of a review in the other case")
        fill_menu(menu, [("Join to another case…", lambda: self._ask_to_join(pick()))])

    def _load(self) -> None:
        """Read the case in the background and show it. Its other rounds may lie on a slow share."""
        saved, file = self._session.saved, office_file()
        self.next_action_button.setEnabled(False)
        self.record_button.setEnabled(False)
        if saved is None or (self.view and Path(self.view.status.case.own_round.folder) != saved.folder):
            self.view = None
            self.page.show_html("")

        def show(view: CaseView) -> None:
            if saved and saved is self._session.saved:
                before, self.view = self.view, view
                self._offer_document(before, view)
                self.page.show_html(case_page(view, saved.review, date.today()))
                action = view.next_action
                self.next_action_button.setText(action.label if action else "Nothing to record now")
                self.next_action_button.setEnabled(action is not None)
                self._fill_record_menu(view)
                self.record_button.setEnabled(True)

        if saved:
            self.jobs.run(lambda: load_case_view(saved.folder, saved.review, file), show)

    def _offer_document(self, before: CaseView | None, after: CaseView) -> None:
        """Offer to write the permit or notice that an event just recorded calls for."""
        banner = self._session.banner
        is_outdated = before and before.case_state.events != after.case_state.events
        if is_outdated and banner.message.startswith(_RECORDED):
            banner.show_message("")
        if not before or before.status.case.round_ids != after.status.case.round_ids:
            return  # what another round brings along was not just recorded
        for name, event, stands in after.status.case.events:
            if stands and event not in before.case_state.events and (kind := document_for(event)):
                write = partial(self.link_clicked.emit, "paper", f"{kind}/{name}")
                offer = (f"Write the {kind.label.lower()}", write)
                banner.show_message(f"{_RECORDED} {event.step.spec.label.lower()}.", offer)

    def _take_next_action(self) -> None:
        if self.view and self.view.next_action:
            self._on_link(self.view.next_action.scheme, self.view.next_action.key)

    def _on_link(self, scheme: str, key: str) -> None:
        case = self.view.status.case if self.view else None
        if scheme == "event":
            self.ask_for_event(Step(key))
        elif scheme == "withdraw":
            self.ask_to_withdraw(key)
        elif scheme == "round" and case:
            self._session.open_folder(Path(case.rounds[int(key)].folder))
        elif scheme == "doubt" and case:
            self._session.open_folder(Path(case.doubts[int(key)][0].folder))
        elif scheme == "join" and case:
            other, _ = case.doubts[int(key)]
            self._ask_to_join(Path(other.folder), other.description)
        elif scheme == "apart" and case:
            about = "They stay separate cases, and you are not asked about them again."
            ask_reason(self, "Keep apart", case.listing.title, about, self._saver(keep_apart))
        elif scheme == "part" and case:
            about = (
                "This round becomes its own case, and keeps what was entered on it. Anything copied between "
                "the two cases moves to a zip in the set-aside folder, and stays out of appeal records."
            )
            ask_reason(self, "Part", case.own_round.title, about, self._saver(part_round))
        elif scheme == "attachment" and case:
            self._open_attachment(case.find_file(key))
        else:
            self.link_clicked.emit(scheme, key)

    def _open_attachment(self, path: Path | None) -> None:
        """Open a photo or document. Any other file might be a program, so only its folder is shown."""
        if path is None:
            self._session.show_refusal(_FILE_GONE)
        else:
            open_externally(path if path.suffix.lower() in _SAFE_TO_OPEN else path.parent)
