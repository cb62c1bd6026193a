"""The buttons for what is made from a review: report, letter, exhibit and record."""

from functools import partial
from pathlib import Path

from qgis.gui import QgisInterface
from qgis.PyQt.QtWidgets import QWidget

from ...core.base.progress import Progress
from ...core.dock.letters import write_dock_letter, write_dock_markup
from ...core.jobs.record import PRIVATE_NOTES_CAUTION, write_record
from ...core.model.review import REPORT_HTML
from ...core.office.settings import load_office
from ...core.outputs.letter.letter import LetterKind
from ...core.outputs.letter.permit_documents import PermitDocumentKind
from ...processing.settings import office_file
from ..dialogs.entry_forms import ask_reviewer_name
from ..dialogs.exhibit import ExhibitController
from ..dialogs.files import pick_new_file
from ..preferences import get_preference
from ..session import ReviewSession
from ..widgets.controls import Command, Commands, button, menu_button, open_externally
from ..widgets.layouts import row


class OutputsBar(QWidget):
    def __init__(self, session: ReviewSession, iface: QgisInterface) -> None:
        super().__init__()
        self._session = session
        self.exhibit_controller = ExhibitController(self, iface, session, self._open_output)
        open_report = partial(self.open_file, REPORT_HTML)
        self.report_button = button("Report", open_report, "Open the report in a browser")
        kinds = (*LetterKind, *PermitDocumentKind)
        letters: list[Command] = [(kind.label, partial(self.write_letter, kind)) for kind in kinds]
        letters.insert(len(LetterKind), ("Marked-up plan", self.write_markup))
        self.letter_button = menu_button("Letter", letters, "Write a letter, and open it for editing")
        self.exhibit_button = button("Exhibit", self._ask_for_exhibit, "Make a map for a hearing")
        others: Commands = [
            ("Save the appeal record…", self.save_record),
            ("Open the review's folder", partial(self.open_file, "")),
            ("Show the whole site on the map", session.show_on_map),
            ("Change your name…", partial(ask_reviewer_name, self, ask_again=True)),
        ]
        self.more_button = menu_button("More", others)
        buttons = (self.report_button, self.letter_button, self.exhibit_button, self.more_button)
        self.setLayout(row(*buttons, even=True))

    def open_file(self, name: str) -> None:
        """Open one of the review's files, or with an empty name its folder."""
        if (saved := self._session.saved) is None:
            return
        path = saved.folder / name
        if not path.exists():
            missing = f"{name} is missing. Press Review to write it again."
            self._session.show_refusal(saved.missing_files_message() or missing)
        elif not open_externally(path):
            self._session.show_refusal(f"No program here would open {path}. Open it yourself.")

    def _announce(self, path: Path, caution: str = "", offers_folder: bool = True) -> None:
        offers = [("Show the folder", partial(open_externally, path.parent))] if offers_folder else []
        message = f"Saved {Path(path.parent.name, path.name)}. {caution}"
        self._session.banner.show_message(message.strip(), *offers)

    def _open_output(self, path: Path, caution: str = "") -> None:
        self._announce(path, caution, offers_folder=not open_externally(path) or bool(caution))

    def write_letter(self, kind: LetterKind | PermitDocumentKind, of: str = "") -> None:
        if saved := self._session.require_current_review():
            cautions: list[str] = []
            write = partial(write_dock_letter, saved, kind, office_file(), get_preference("name"), of)
            self._session.write_output(
                "Writing the letter",
                lambda _: write(cautions.append),
                lambda path: self._open_output(path, " ".join(cautions)),
            )

    def write_markup(self) -> None:
        if saved := self._session.require_current_review():
            write = partial(write_dock_markup, saved, office_file(), get_preference("name"))
            self._session.write_output("Marking up the plan", write, self._open_output)

    def save_record(self) -> None:
        """Ask where, and save the appeal record as a zip."""
        if not (saved := self._session.require_current_review()):
            return
        suggested = saved.folder.with_name(f"{saved.folder.name}_record.zip")
        if out := pick_new_file(self, "Save the appeal record", suggested, "Zip (*.zip)"):
            file = office_file()

            def work(progress: Progress) -> Path:
                return write_record(saved.folder, out, register=load_office(file).register, progress=progress)

            announce = partial(self._announce, caution=PRIVATE_NOTES_CAUTION)
            self._session.write_output("Packing the record", work, announce)

    def _ask_for_exhibit(self) -> None:
        if saved := self._session.require_current_review():
            self.exhibit_controller.ask_for_exhibit(saved.folder)
