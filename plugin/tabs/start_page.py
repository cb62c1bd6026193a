"""The dock before anything is open, and the ways to open something."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QMenu, QPushButton, QWidget

from ...core.dock.draft_file import unfinished_drafts
from ...processing.settings import office_file
from ..dialogs.files import pick_folder, pick_new_file, submission_commands
from ..preferences import drafts_folder, recent_reviews
from ..session import ReviewSession
from ..widgets.controls import Commands, Label, as_slot, fill_menu
from ..widgets.layouts import ScrollArea, column, widget_with

_MAX_UNFINISHED = 4
_DROP_HERE = (
    "Drop a submission here\n\nA packet of PDFs, a zip, a folder, a GeoPackage, shapefiles, DXF, DWG or KML"
)
_DROP_STYLE = "QLabel { border: 2px dashed #8a939c; border-radius: 6px; padding: 28px 12px; }"
_NO_OFFICE = (
    "Your office's maps and letterhead are not set up yet. Reviews work without them, but cannot tell about "
    "closed watersheds or trout streams."
)


class StartPage(QWidget):
    def __init__(
        self, session: ReviewSession, show_options: Callable[[str], None], ask_for_inbox: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self.open_commands: Commands = [
            *submission_commands(self, "The submission", session.open_paths),
            ("A saved review…", lambda: session.open_folder(pick_folder(self, "The review's folder"))),
            ("A whole inbox…", ask_for_inbox),
            ("Trace over the map…", self._start_tracing),
            ("The example packet (PDF)", partial(session.open_example, as_sheets=True)),
            ("The example site (GIS)", session.open_example),
        ]
        drop_target = Label(_DROP_HERE)
        drop_target.setAlignment(Qt.AlignmentFlag.AlignCenter)
        drop_target.setStyleSheet(_DROP_STYLE)
        self.office_notice = _section(_NO_OFFICE, [("Set up the office…", partial(show_options, ""))])
        recent = [_section("Recent reviews", choices)] if (choices := self._recent_choices()) else []
        sections = (_section("Or open", self.open_commands), *recent, self.office_notice)
        self.setLayout(column(ScrollArea(column(drop_target, *sections, None, margin=8))))
        self.office_notice.setVisible(office_file() is None)

    def fill_open_menu(self, menu: QMenu) -> None:
        """Fill a menu with the ways to open something, and then the recent reviews."""
        menu.clear()
        fill_menu(menu, self.open_commands)
        menu.addSeparator()
        fill_menu(menu, self._recent_choices())

    def _recent_choices(self) -> Commands:
        session, drafts = self._session, islice(unfinished_drafts(drafts_folder()), _MAX_UNFINISHED)
        return [
            *((f"{name[:28]} (unfinished)", partial(session.open_paths, paths)) for name, paths in drafts),
            *((folder.name[:40], partial(session.open_folder, folder)) for folder in recent_reviews()),
        ]

    def _start_tracing(self) -> None:
        self._session.start_tracing(pick_new_file(self, "Name a folder for the tracing", Path("Traced plan")))


def _section(heading: str, choices: Commands) -> QWidget:
    buttons = (QPushButton(text.replace("&", "&&"), clicked=as_slot(callback)) for text, callback in choices)
    return widget_with(column(Label(heading), *buttons, margin=4))
