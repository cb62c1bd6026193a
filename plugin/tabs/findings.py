"""The Findings tab: permits and fee, the findings by urgency, and the selected one with its clause."""

from collections.abc import Callable
from functools import partial
from textwrap import fill

from qgis.PyQt.QtWidgets import QTreeWidgetItem, QWidget

from ...core.dock.findings_outline import OutlineSubject, build_outline
from ...core.dock.letters import load_comment_library
from ...core.dock.pages import permits_page, subject_page
from ...core.jobs import decide as entries
from ...core.jobs.comment import save_comment, set_comment_state
from ...core.jobs.decide import possible_actions
from ...core.model.comments import CommentState, ReviewerComment
from ...core.model.findings import PERMIT_TITLES, Action, Finding
from ...core.model.packet import SheetRef
from ...core.reviewing.quick_answers import QuickAnswer, quick_answers
from ...processing.settings import office_file
from ..dialogs import entry_forms
from ..map.pin_tool import Pin
from ..session import ReviewSession
from ..takeoff.size_form import SizeForm
from ..widgets.controls import button, set_button_texts
from ..widgets.html_view import HtmlView, theme_colors
from ..widgets.layouts import SplitPanes, column, row, widget_with
from ..widgets.section_list import SectionList

_HEADLINE_KEY = "permits"
_PIN_RADIUS_FT = 6
_MAX_QUICK_ANSWERS, _BUTTON_CHARS = 2, 40
_ACTION_LABELS = {
    Action.CONFIRM: "Confirm",
    Action.OVERRIDE: "Override…",
    Action.ANSWER: "Answer…",
    Action.ANNOTATE: "Note…",
    Action.WITHDRAW: "Withdraw…",
}
_COMMENT_STATE_LABELS = {
    CommentState.RESOLVED: "Resolve",
    CommentState.WITHDRAWN: "Withdraw",
    CommentState.OPEN: "Reopen",
}


class FindingsTab(QWidget):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self._subjects: dict[str, OutlineSubject | None] = {}
        self._shows_permits = False  # whose page keeps its place as its questions are answered
        self.tree, self.page = SectionList("Findings"), HtmlView("The finding and its clause")
        self.action_buttons = {
            action: button(label, partial(self._decide, action)) for action, label in _ACTION_LABELS.items()
        }
        tooltip = "Add a comment of your own for the applicant"
        self.comment_button = button("Comment…", self.write_comment, tooltip)
        self.edit_button = button("Edit…", lambda: self.write_comment(self._selected_comment))
        self.state_buttons = {
            state: button(label, partial(self._set_comment_state, state))
            for state, label in _COMMENT_STATE_LABELS.items()
        }
        self._row_buttons = (*self.action_buttons.values(), self.edit_button, *self.state_buttons.values())
        buttons = row(*self._row_buttons, self.comment_button, even=True)
        self.size_form = SizeForm(session, reviews=True)
        self._answers: list[QuickAnswer] = []
        self.answer_buttons = [button("", partial(self._give_answer, n)) for n in range(_MAX_QUICK_ANSWERS)]
        answers = (row(answer_button, even=True) for answer_button in self.answer_buttons)
        self._buttons = widget_with(column(*answers, buttons))
        self.foot = widget_with(column(self.size_form, self._buttons))
        self.setLayout(column(SplitPanes(self.tree, self.page, 50), margin=2))
        self.tree.currentItemChanged.connect(self._on_selected)
        self.tree.itemClicked.connect(self._on_selected)
        self.tree.itemActivated.connect(self._on_activated)
        self.page.link_clicked.connect(self._on_link)
        session.review_loaded.connect(self._refresh)
        session.plan_opened.connect(self._reset)
        session.jobs.idle.connect(partial(self._buttons.setEnabled, True))
        self._show_details()

    @property
    def selected_finding(self) -> Finding | None:
        """The selected row, if it is a finding."""
        subject = self._subjects.get(self.tree.current_key())
        return subject if isinstance(subject, Finding) else None

    @property
    def _selected_comment(self) -> ReviewerComment | None:
        subject = self._subjects.get(self.tree.current_key())
        return subject if isinstance(subject, ReviewerComment) else None

    def _reset(self) -> None:
        self.tree.clear_rows()
        self._shows_permits = False
        self._refresh()

    def _refresh(self) -> None:
        self._subjects = {}
        with self.tree.refilling():
            if self._session.saved:
                review, colors = self._session.saved.review, theme_colors(self.tree)
                headline = {title: review.permits[key].label for key, title in PERMIT_TITLES.items()}
                if review.shoreland_notice:
                    state = "Applied for" if review.facts.seeks_shoreland_permit else "May be needed"
                    headline = {"Shoreland permit": state} | headline
                for title, state in (headline | {"Fee": review.fee.text}).items():
                    self.tree.add_headline(f"{_HEADLINE_KEY} {title}", title, state)
                for section in build_outline(review):
                    color, count = getattr(colors, section.group.name.lower()), len(section.rows)
                    parent = self.tree.add_section(section.title, count, color, section.starts_open)
                    for item in section.rows:
                        self._subjects[item.key] = item.subject
                        self.tree.add_row(parent, item.key, item.title, item.state)
        self._show_details()

    def _on_selected(self, item: QTreeWidgetItem | None) -> None:
        self._show_details()
        if self._session.saved and self._session.map.is_empty:
            self._session.show_on_map()
        finding, comment = self.selected_finding, self._selected_comment
        if comment and comment.shape and not comment.sheet:
            self._session.map.highlight_shape(comment.shape.buffer(_PIN_RADIUS_FT))
        else:
            self._session.map.highlight_shape(finding.shape if finding else None)

    def _show_details(self) -> None:
        saved = self._session.saved
        subject = self._subjects.get(self.tree.current_key())
        finding = self.selected_finding
        if saved is None:
            self.page.show_html("")
        elif subject is None:
            self.page.show_html(permits_page(saved.review, self._session.is_traced), self._shows_permits)
        else:
            notes = saved.journal.notes_on(finding.rule) if finding else ()
            self.page.show_html(subject_page(saved.review, subject, self._session.is_traced, notes))
        self._shows_permits = subject is None
        self._answers = quick_answers(saved.review, finding.rule) if saved and finding else []
        set_button_texts(self.answer_buttons, [fill(answer.label, _BUTTON_CHARS) for answer in self._answers])
        decision = finding.decision if finding else None
        is_confirmed = decision and decision.action is Action.CONFIRM and not decision.stale
        self.action_buttons[Action.CONFIRM].setEnabled(not is_confirmed)
        shown = [self.action_buttons[action] for action in possible_actions(finding)] if finding else []
        if comment := self._selected_comment:
            is_open = comment.state is CommentState.OPEN
            states = (CommentState.RESOLVED, CommentState.WITHDRAWN) if is_open else (CommentState.OPEN,)
            shown = [self.state_buttons[state] for state in states] + ([self.edit_button] if is_open else [])
        # Hiding comes first, or the dock would widen to hold them all.
        for tool_button in sorted(self._row_buttons, key=shown.__contains__):
            tool_button.setVisible(tool_button in shown)

    def _on_link(self, scheme: str, key: str) -> None:
        session = self._session
        if scheme == "house" and session.draft:
            session.update_draft(facts=session.draft.facts.with_house_facts(key))
            session.review(announces=False)
        elif scheme == "vary" and (finding := self.selected_finding):
            entry_forms.ask_variance(self, finding, self._saver(entries.grant_variance))
        elif scheme == "limit" and (finding := self.selected_finding):
            entry_forms.ask_variance_limit(self, finding, self._saver(entries.settle_variance_limit))
        elif scheme == "note":
            self._save_at_once(entries.withdraw_entry, key)

    def write_comment(
        self, edited: ReviewerComment | None = None, pin: Pin | None = None, sheet: SheetRef | None = None
    ) -> None:
        session, saved = self._session, self._session.saved
        if saved is None:
            return

        def save(**values: object) -> None:
            if session.saved and session.saved.folder == saved.folder:
                session.save_entry(save_comment, **values)

        with session.showing_refusal():
            library = load_comment_library(saved, office_file())
            dialog = entry_forms.ask_comment(self, session.map.canvas, library, edited, save, (pin, sheet))
            session.plan_opened.connect(dialog.reject)

    def _save_at_once(self, job: Callable[..., object], *args: object, **kwargs: object) -> None:
        """Make an entry that needs only the reviewer's name. A double click makes it once."""
        if name := entry_forms.ask_reviewer_name(self):
            self._buttons.setEnabled(False)
            self._session.save_entry(job, *args, **kwargs, name=name)

    def _set_comment_state(self, state: CommentState) -> None:
        self._save_at_once(set_comment_state, self._selected_comment, state)

    def _give_answer(self, index: int) -> None:
        self._save_at_once(entries.give_quick_answer, self._answers[index])

    def _on_activated(self) -> None:
        if self._selected_comment:
            self.write_comment(self._selected_comment)
        elif finding := self.selected_finding:
            entry_forms.ask_decision(self, finding, possible_actions(finding)[0], self._saver(entries.decide))

    def _decide(self, action: Action) -> None:
        if action is Action.CONFIRM:
            self._save_at_once(entries.decide, self.selected_finding, action, reason="")
        elif finding := self.selected_finding:
            entry_forms.ask_decision(self, finding, action, self._saver(entries.decide))

    def _saver(self, job: Callable[..., object]) -> Callable[..., None]:
        return partial(self._session.save_entry, job, self.selected_finding)
