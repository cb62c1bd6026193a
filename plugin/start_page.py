"""The dock before anything is open, and the ways to open something."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QMenu, QPushButton, QScrollArea

from ..processing.settings import office_file
from .desk import Desk
from .pickers import pick_files, pick_folder, pick_new_file
from .preferences import recent_reviews
from .widgets import Choices, Label, column, fill_menu, scrolling

_NO_OFFICE = (
    "Your office's maps and letterhead are not set up yet. Reviews work without them, but cannot tell about "
    "closed watersheds or trout streams."
)


class StartPage(QScrollArea):
    def __init__(self, desk: Desk, show_options: Callable[[str], None], inbox: Callable[[], None]) -> None:
        super().__init__()
        self._desk = desk
        self.ways_in: Choices = [
            ("A zip or files\u2026", lambda: desk.open_paths(pick_files(self, "The submission"))),
            ("A folder\u2026", self._pick_folder),
            ("A saved review\u2026", lambda: desk.open_folder(pick_folder(self, "The review's folder"))),
            ("A whole inbox\u2026", inbox),
            ("Trace over the map\u2026", self._trace),
            ("The example", desk.open_example),
            ("The example PDF sheet", desk.open_example_sheets),
        ]
        target = Label(
            "Drop a submission here\n\nA PDF, a zip, a folder, a GeoPackage, shapefiles, DXF, DWG or KML"
        )
        target.setAlignment(Qt.AlignmentFlag.AlignCenter)
        target.setStyleSheet("QLabel { border: 2px dashed #8a939c; border-radius: 6px; padding: 28px 12px; }")
        layout = column(target, Label("Or open"), *_buttons(self.ways_in), margin=8)
        sections: list[tuple[str, Choices]] = [("Recent reviews", self._recent())]
        if office_file() is None:
            sections.append((_NO_OFFICE, [("Set up the office\u2026", partial(show_options, ""))]))
        for heading, choices in sections:
            if choices:
                layout.addSpacing(14)
                layout.addLayout(column(Label(heading), *_buttons(choices)))
        layout.addStretch()
        scrolling(self, layout)

    def list_recent(self, menu: QMenu) -> None:
        menu.clear()
        fill_menu(menu, self.ways_in)
        menu.addSeparator()
        fill_menu(menu, self._recent())

    def _recent(self) -> Choices:
        return [(folder.name[:40], partial(self._desk.open_folder, folder)) for folder in recent_reviews()]

    def _pick_folder(self) -> None:
        if folder := pick_folder(self, "The submission's folder"):
            self._desk.open_paths([folder])

    def _trace(self) -> None:
        self._desk.start_tracing(pick_new_file(self, "Name a folder for the tracing", Path("Traced plan")))


def _buttons(choices: Choices) -> list[QPushButton]:
    buttons = []
    for text, act in choices:
        buttons.append(QPushButton(text.replace("&", "&&")))
        buttons[-1].clicked.connect(lambda _=False, act=act: act())
    return buttons
