"""Asking for one event: its date, and whatever that step takes."""

from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from qgis.PyQt.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from ..core.base.values import parse_date, parse_number
from ..core.base.wording import day, sentence, some_of
from ..core.jobs.events import APPROVALS
from ..core.model.events import Event, Means, Step, parse_time
from .page import colours_for
from .pickers import pick_files
from .preferences import remember, remembered
from .widgets import Label, Question, button, column, form, row

_MOST_LISTED = 8
_FILES = "Photos and documents (*.jpg *.jpeg *.png *.heic *.pdf *.docx);;All files (*)"
_MEANS = {
    Means.POSTED: "Posted on the site",
    Means.PERSONAL: "Told personally",
    Means.CERTIFIED_MAIL: "Sent by certified mail",
    Means.FAX: "Faxed",
    Means.EMAIL: "E-mailed, which starts no clock",
}


def lines_box(hint: str = "") -> QPlainTextEdit:
    box = QPlainTextEdit()
    box.setTabChangesFocus(True)
    box.setPlaceholderText(hint)
    box.setMinimumHeight(3 * box.fontMetrics().lineSpacing() + 12)
    box.setMaximumHeight(5 * box.fontMetrics().lineSpacing() + 12)
    return box


def typed_today() -> str:
    today = date.today()
    return f"{today.month}/{today.day}/{today.year}"


class WithdrawalDialog(Question):
    def __init__(self, parent: QWidget, event: Event) -> None:
        super().__init__(parent, "Withdraw an event", "Withdraw")
        self.reason, self.name = (
            lines_box("The event stays on the record, marked as withdrawn."),
            QLineEdit(remembered("name")),
        )
        fields = form()
        fields.addRow("&Reason", self.reason)
        fields.addRow("Your &name", self.name)
        self.lay_out(Label(f"{event.step.spec.label}, {day(event.when)}", bold=True), fields)
        self.resize(440, self.sizeHint().height())
        for field in (self.reason, self.name):
            field.textChanged.connect(self._check)
        self._check()

    def _check(self) -> None:
        self.ok.setEnabled(bool(self.reason.toPlainText().strip() and self.name.text().strip()))


class EventDialog(Question):
    def __init__(
        self,
        parent: QWidget,
        step: Step,
        left_open: Sequence[str],
        amount: Decimal | None,
        days: tuple[int, int],
    ) -> None:
        """`days` are the interval between inspections as it stands, and the longest allowed."""
        super().__init__(parent, step.spec.label, "Save")
        self._step, self.files = step, list[Path]()
        self._is_blocked = bool(left_open) and step in APPROVALS
        self.when, self.name = (
            QLineEdit(typed_today()),
            QLineEdit(remembered("name")),
        )
        self.at, self.amount, self.party = (
            QLineEdit(),
            QLineEdit(f"{amount:.2f}" if amount else ""),
            QLineEdit(),
        )
        self.at.setPlaceholderText("Such as 2:30 pm")
        self.reason, self.conditions = (
            lines_box(),
            lines_box("One a line. The chapter's own are always included."),
        )
        self.problems, self.despite = (
            QCheckBox("Problems were found"),
            QCheckBox("Go ahead anyway, for the reason below"),
        )
        self.means = {means: QCheckBox(words) for means, words in _MEANS.items()}
        self.means[Means.POSTED].setChecked(True)
        self.every = QSpinBox()
        self.every.setRange(1, days[1])
        self.every.setValue(days[0])
        self.every.setSuffix(" days")
        self._attached, self.fault = Label(), Label()
        self._lay_out(left_open)
        for line in (self.when, self.name, self.at, self.amount, self.reason):
            line.textChanged.connect(self._check)
        for box in (self.despite, *self.means.values()):
            box.toggled.connect(self._check)
        self._check()
        self.when.setFocus()
        self.when.selectAll()

    def entered(self) -> Event:
        """Raises ValueError, which names the field."""
        values: dict[str, Callable[[], Any]] = {
            "amount": lambda: read_line(
                self.amount, "The amount", lambda text: round(Decimal(str(parse_number(text))), 2)
            ),
            "at": lambda: read_line(self.at, "The time", parse_time) or "",
            "party": self.party.text,
            "means": lambda: tuple(means for means, box in self.means.items() if box.isChecked()),
            "found_problems": self.problems.isChecked,
            "conditions": lambda: tuple(self.conditions.toPlainText().splitlines()),
            "inspect_every_days": self.every.value,
        }
        if (when := read_line(self.when, "The date", parse_date)) is None:
            raise ValueError("Give the date.")
        taken = {key: values[key]() for key in self._step.spec.takes}
        return Event(self._step, when, self.name.text(), reason=self.reason.toPlainText(), **taken)

    def attach(self, paths: Sequence[Path]) -> None:
        self.files += [path for path in paths if path not in self.files]
        self._attached.setText(some_of([path.name for path in self.files], 3))

    def accept(self) -> None:
        remember("name", self.name.text().strip())
        super().accept()

    def _lay_out(self, left_open: Sequence[str]) -> None:
        spec, fields = self._step.spec, form()
        rows = {
            "at": ("&Time", self.at),
            "amount": ("&Amount, $", self.amount),
            "party": (spec.party, self.party),
            "means": ("Notice", column(*self.means.values()) if "means" in spec.takes else None),
            "found_problems": ("", self.problems),
            "inspect_every_days": ("&Inspect every", self.every),
            "conditions": ("&Conditions", self.conditions),
        }
        fields.addRow("&Date", self.when)
        for key in (key for key in rows if key in spec.takes):
            fields.addRow(*rows[key])
        if self._is_blocked:
            fields.addRow("", self.despite)
        fields.addRow("Reason" if self._is_blocked else spec.reason, self.reason)
        attach = row(
            button("Attach\u2026", lambda: self.attach(pick_files(self, "Files to keep", _FILES))),
            self._attached,
        )
        attach.setStretch(1, 1)
        fields.addRow("Photos or files", attach)
        fields.addRow("Your &name", self.name)
        more = [f"and {len(left_open) - _MOST_LISTED} more"] if left_open[_MOST_LISTED:] else []
        still = Label("\n\u2022 ".join(["Still open:", *left_open[:_MOST_LISTED], *more]))
        for label in (still, self.fault):
            label.setStyleSheet(f"color: {colours_for(self).attention}")
        heading = Label(", ".join(filter(None, (spec.label, spec.clause))), bold=True)
        self.lay_out(heading, *[still] * bool(left_open), fields, None, self.fault)
        self.resize(520, self.sizeHint().height())

    def _check(self) -> None:
        try:
            event = self.entered()
        except ValueError as fault:
            self.fault.setText(str(fault))
            self.ok.setEnabled(False)
            return
        self.fault.setText(
            f"{day(event.when)} has not come yet. Check the date." if event.when > date.today() else ""
        )
        needs_reason = self._is_blocked or self._step.spec.needs_reason or self._step is Step.STOP_WORK
        lacks = (
            not event.name.strip(),
            needs_reason and not event.reason.strip(),
            self._is_blocked and not self.despite.isChecked(),
            self._step is Step.STOP_WORK and not event.means,
        )
        self.ok.setEnabled(not any(lacks))


def read_line(line: QLineEdit, what: str, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(line.text()) if line.text().strip() else None
    except ArithmeticError:
        raise ValueError(f"{what} is too large.") from None
    except ValueError as fault:
        raise ValueError(sentence(f"{what} is {fault}")) from None
