"""The dialog that records an event, built from its step's declaration."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QGridLayout, QScrollArea, QWidget

from ...core.base.errors import InputError
from ...core.base.formatting import format_date
from ...core.base.parsing import parse_date
from ...core.cases.deadlines import INSPECTION_FIGURE
from ...core.cases.event_checks import complete_event
from ...core.dock.case_view import CaseView
from ...core.model.case_state import Order
from ...core.model.events import Event, Observation, format_moment, parse_dollars, parse_time
from ...core.model.steps import (
    CORRECTION_STEPS,
    FIELDS,
    GUARDED_STEPS,
    FieldKind,
    NoticeMethod,
    Purpose,
    Step,
)
from ..widgets.controls import Label
from ..widgets.layouts import widget_with
from . import entry
from .entry import ChoiceEditor, EntryDialog, Field, FlagEditor, LineEditor, TextEditor, Values
from .entry_forms import SaveEntry, name_field, parse_line, typed_today

_MAX_MESSAGE_LINES = 12
_NO_ORDER_LABELS = {Step.STOP_WORK: "None: this is a new order", Step.APPEAL_DECIDED: "No stop work order"}


class ObservationsEditor(QScrollArea):
    """A row for each practice or condition, and one for anything else."""

    changed = pyqtSignal()

    def __init__(self, subjects: Sequence[str]) -> None:
        super().__init__(widgetResizable=True, minimumHeight=150, maximumHeight=190)
        verdicts = {None: "Not checked", True: "In order", False: "A problem"}
        self._other, grid = LineEditor(hint="Something else"), QGridLayout()
        self._rows = [(name, ChoiceEditor(verdicts), LineEditor(hint="Note")) for name in (*subjects, "")]
        for place, (subject, verdict, note) in enumerate(self._rows):
            for column, widget in enumerate((Label(subject) if subject else self._other, verdict, note)):
                grid.addWidget(widget, place, column)
                grid.setColumnStretch(column, (3, 1, 2)[column])
        for editor in (self._other, *(editor for row in self._rows for editor in row[1:])):
            editor.changed.connect(self.changed)
        self.setWidget(widget_with(grid))

    def tie_to(self, flag: FlagEditor) -> None:
        """Keep the flag checked for as long as any row is marked a problem."""

        def follow() -> None:
            has_problem = any(mark.value() is False for _, mark, _ in self._rows)
            if has_problem == flag.isEnabled():
                flag.setEnabled(not has_problem)
                flag.setChecked(has_problem)

        self.changed.connect(follow)

    def value(self) -> tuple[Observation, ...]:
        other = self._other.text().strip()
        rows = [(name or other, mark.value(), note.text().strip()) for name, mark, note in self._rows]
        for place, (subject, verdict, note) in enumerate(rows, 1):
            if verdict is None and (note or (subject and place == len(rows))):
                raise ValueError(f"Say whether \u201c{subject or note}\u201d is in order or a problem.")
        marked = (row for row in rows if row[1] is not None)
        return tuple(Observation(name or "Other", bool(mark), note) for name, mark, note in marked)


def ask_event(parent: QWidget, step: Step, view: CaseView, save: SaveEntry) -> None:
    """Ask for an event's date and whatever its step takes. `save` gets the keywords of `record_event`."""
    spec = step.spec

    def open_items(values: Values) -> list[str]:
        dates: dict[str, Any] = {key: values.get(key) for key in ("stabilize_by", "expires_on")}
        return view.status.items_blocking(Event(step, values.get("when") or date.today(), "", **dates))

    def is_blocked(values: Values) -> bool:
        return step in GUARDED_STEPS and bool(open_items(values))

    def event_of(values: Values) -> Event:
        return Event(step, **{key: value for key, value in values.items() if key not in ("files", "despite")})

    def refusal(values: Values) -> str:
        try:
            complete_event(event_of(values), view.status.case)
        except InputError as error:
            return error.in_dock
        lacks_reason = values.get("despite") and not values["reason"].strip()
        return "Give your reason for going ahead." if lacks_reason else ""

    def caution(values: Values) -> str:
        is_future, items = values["when"] > date.today(), open_items(values)
        lines = [f"{format_date(values['when'])} has not come yet. Check the date."] if is_future else []
        if items:
            lines += ["Still open on that day:", *(f"• {item}" for item in items)]
        return "\n".join(lines)

    def save_values(**values: Any) -> None:
        save(event=event_of(values), files=values["files"], despite_open_items=values.get("despite", False))

    despite = FlagEditor("Go ahead anyway, and give the reason below")
    fields = [
        Field("when", "&Date", LineEditor(typed_today(), parse=_parse_event_date)),
        *filter(None, (_field(key, step, view) for key in spec.takes)),
        Field("despite", "", despite, required=True, shown_if=is_blocked),
        Field("reason", spec.label_of("reason"), TextEditor(), required="reason" in spec.needs),
        Field("files", "Photos or files", entry.FilesEditor()),
        name_field(),
    ]
    heading, width = f"{spec.label}, {spec.clause}".strip(", "), 720 if "observations" in spec.takes else 520
    lines = min(3 + len(open_items({})), _MAX_MESSAGE_LINES)
    checks: dict[str, Any] = {"refusal": refusal, "caution": caution, "message_lines": lines}
    dialog = EntryDialog(parent, spec.label, fields, save_values, heading, width=width, **checks)
    if "observations" in spec.takes:
        dialog.editors["observations"].tie_to(dialog.editors["found_problems"])
    dialog.focus_on("when")
    dialog.open()


def _field(key: str, step: Step, view: CaseView) -> Field | None:
    """The field for one of an event's keys, filled in as the case suggests. None where there is no choice."""
    spec, label, state = FIELDS[key], step.spec.label_of(key), view.case_state
    match spec.kind:
        case FieldKind.TEXT:
            editor: QWidget = LineEditor(hint=spec.hint)
        case FieldKind.LINES:
            editor = TextEditor(f"{spec.hint}, one a line", lambda text: tuple(text.splitlines()))
        case FieldKind.DATE:
            editor = LineEditor(hint=spec.hint, parse=partial(parse_line, f"\u201c{label}\u201d", parse_date))
        case FieldKind.TIME:
            editor = LineEditor("", spec.hint, lambda text: parse_line("The time", parse_time, text) or "")
        case FieldKind.DOLLARS:
            usual, label = view.suggested_amount(step), f"{label}, $"
            parse = partial(parse_line, "The amount", parse_dollars)
            editor = LineEditor(f"{usual:.2f}" if usual else "", parse=parse)
        case FieldKind.DAYS:
            longest = int(view.status.review.figures[INSPECTION_FIGURE])
            days = state.live_permit and state.live_permit.inspect_every_days
            editor = entry.DaysEditor(days or longest, longest)
        case FieldKind.FLAG:
            editor, label = FlagEditor(label), ""
        case FieldKind.CHOICES:
            follow_ups = [Purpose.FOLLOW_UP for inspection in state.inspections if inspection.needs_follow_up]
            checked = (NoticeMethod.POSTED, *(follow_ups or state.awaited_purposes or [Purpose.ROUTINE])[:1])
            editor = entry.FlagsEditor({each: each.words.capitalize() for each in spec.choices}, checked)
        case FieldKind.OBSERVATIONS:
            editor = ObservationsEditor(view.inspection_subjects)
        case FieldKind.ORDER:
            if not (orders := state.orders if step is Step.APPEALED else state.standing_orders):
                return None
            editor = _order_editor(step, orders, state.decisions[-1])
    return Field(key, label, editor, required=key in step.spec.needs or bool(spec.choices))


def _order_editor(step: Step, orders: Sequence[Order], last_decision: Event) -> ChoiceEditor:
    """A choice among stop work orders. An appeal is taken to be against the office's latest decision."""
    given = (order.given for order in orders)
    labels = {
        one.moment: f"The stop work order of {format_moment(one.moment)}: {one.reason[:40]}" for one in given
    }
    if step in CORRECTION_STEPS and len(orders) == 1:
        return ChoiceEditor(labels)
    none, appealed = _NO_ORDER_LABELS.get(step, "Choose…"), None
    if step is Step.APPEALED:
        appealed = next((order.given.moment for order in orders if last_decision in order.notices), None)
        none = f"The decision of {format_date(last_decision.when)}: {last_decision.step.spec.label.lower()}"
    return ChoiceEditor(labels if appealed else {"": none} | labels, appealed)


def _parse_event_date(text: str) -> date:
    if (when := parse_line("The date", parse_date, text)) is None:
        raise ValueError("Give the date.")
    return when
