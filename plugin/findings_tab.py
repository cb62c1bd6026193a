"""The Findings tab: permits and fee, the findings by urgency, and the one in hand with its clause."""

from functools import partial

from qgis.PyQt.QtWidgets import QTreeWidgetItem, QWidget
from shapely import Point

from ..core.base.errors import InputError
from ..core.dock.letters import library_for
from ..core.dock.outline import Subject, outline
from ..core.dock.pages import permits_page, subject_page
from ..core.jobs.comment import save_comment, set_comment_state
from ..core.jobs.decide import decide, possible_actions, withdraw_entry
from ..core.jobs.variance import grant_variance
from ..core.model.comments import CommentState, OwnComment
from ..core.model.findings import PERMIT_TITLES, Action, Finding
from ..processing.settings import office_file
from .desk import Desk
from .entry_forms import ask_comment, ask_decision, ask_reviewer_name, ask_variance
from .listing import Listing
from .page import Page, colours_for
from .widgets import button, column, row, split_panes

PERMITS = "permits"
_PIN_RADIUS_FT = 6
_ACTION_LABELS = {
    Action.CONFIRM: "Confirm\u2026",
    Action.OVERRIDE: "Override\u2026",
    Action.ANSWER: "Answer\u2026",
    Action.ANNOTATE: "Note\u2026",
    Action.WITHDRAW: "Withdraw\u2026",
}
_STATES = {CommentState.RESOLVED: "Resolve", CommentState.WITHDRAWN: "Withdraw", CommentState.OPEN: "Reopen"}


class FindingsTab(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._subjects: dict[str, Subject] = {}
        self.tree, self.page = Listing("Findings"), Page("The finding and its clause")
        self.buttons = {
            action: button(label, partial(self._decide, action)) for action, label in _ACTION_LABELS.items()
        }
        self.comment = button(
            "Comment\u2026", self._write_comment, "Add a comment of your own for the applicant"
        )
        self.edit = button("Edit\u2026", self._edit_comment)
        self.states = {
            state: button(label, partial(self._set_state, state)) for state, label in _STATES.items()
        }
        buttons = row(*self.buttons.values(), self.edit, *self.states.values(), self.comment, even=True)
        self.setLayout(column(split_panes(self.tree, self.page, 55), buttons, margin=2))
        self.tree.currentItemChanged.connect(self._picked)
        self.tree.itemClicked.connect(self._picked)
        self.tree.itemActivated.connect(self._decide_first)
        self.page.followed.connect(self._follow)
        desk.loaded.connect(self._show)
        desk.opened.connect(self._start_afresh)
        self._describe()

    @property
    def finding(self) -> Finding | None:
        subject = self._subjects.get(self.tree.current_key())
        return subject if isinstance(subject, Finding) else None

    @property
    def own(self) -> OwnComment | None:
        subject = self._subjects.get(self.tree.current_key())
        return subject if isinstance(subject, OwnComment) else None

    def _start_afresh(self) -> None:
        self.tree.forget()
        self._show()

    def _show(self) -> None:
        self._subjects = {}
        with self.tree.refilling():
            if self._desk.saved:
                review, colours = self._desk.saved.review, colours_for(self.tree)
                headline = {title: review.permits[key].label for key, title in PERMIT_TITLES.items()}
                for title, state in (headline | {"Fee": review.fee.text}).items():
                    self.tree.add_headline(f"{PERMITS} {title}", title, state)
                for section in outline(review):
                    colour = getattr(colours, section.group.value)
                    parent = self.tree.add_section(
                        section.title, len(section.rows), colour, section.starts_open
                    )
                    for one in section.rows:
                        self._subjects[one.key] = one.subject
                        self.tree.add_row(parent, one.key, one.title, one.state)
        self._describe()

    def _picked(self, item: QTreeWidgetItem | None) -> None:
        self._describe()
        if self._desk.saved and self._desk.map.is_empty:
            self._desk.show_on_map()
        pin = Point(self.own.pin).buffer(_PIN_RADIUS_FT) if self.own and self.own.pin else None
        self._desk.map.point_at(self.finding.shape if self.finding else pin)

    def _describe(self) -> None:
        saved, subject, finding = self._desk.saved, self._subjects.get(self.tree.current_key()), self.finding
        if saved is None:
            self.page.show_page("")
        elif subject is None:
            self.page.show_page(permits_page(saved.review, self._desk.is_traced))
        else:
            notes = saved.journal.notes(finding.rule) if finding else ()
            self.page.show_page(subject_page(saved.review, subject, self._desk.is_traced, notes))
        shown = [
            self.comment,
            *(self.buttons[action] for action in (possible_actions(finding) if finding else ())),
        ]
        if own := self.own:
            is_open = own.state is CommentState.OPEN
            shown += [self.edit] * is_open + [
                one for state, one in self.states.items() if (state is CommentState.OPEN) != is_open
            ]
        # Hiding comes first, or the dock would widen to hold them all.
        for one in sorted((*self.buttons.values(), self.edit, *self.states.values()), key=shown.__contains__):
            one.setVisible(one in shown)

    def _follow(self, scheme: str, key: str) -> None:
        desk = self._desk
        if scheme == "house" and desk.draft:
            desk.amend(facts=desk.draft.facts.as_a_house(key))
            desk.review()
        elif scheme == "vary":
            self.vary()
        elif scheme == "note" and (name := ask_reviewer_name(self)):
            desk.enter(withdraw_entry, key, name=name)

    def vary(self) -> None:
        if finding := self.finding:
            ask_variance(self, finding, partial(self._desk.enter, grant_variance, finding))

    def _write_comment(self, edited: OwnComment | None = None) -> None:
        desk, saved = self._desk, self._desk.saved
        if saved is None:
            return
        try:
            library = library_for(saved, office_file())
        except InputError as refusal:
            desk.refuse(refusal)
            return

        def save(**values: object) -> None:
            if desk.saved and desk.saved.folder == saved.folder:
                desk.enter(save_comment, **values)

        dialog = ask_comment(self, desk.map.canvas, library, edited, save)
        desk.opened.connect(dialog.reject)

    def _edit_comment(self) -> None:
        self._write_comment(self.own)

    def _set_state(self, state: CommentState) -> None:
        if self.own and (name := ask_reviewer_name(self)):
            self._desk.enter(set_comment_state, self.own, state, name=name)

    def _decide_first(self) -> None:
        if self.own:
            self._edit_comment()
        elif self.finding:
            self._decide(possible_actions(self.finding)[0])

    def _decide(self, action: Action) -> None:
        if finding := self.finding:
            ask_decision(self, finding, action, partial(self._desk.enter, decide, finding))
