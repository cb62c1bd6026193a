"""Making a hearing exhibit: straight to a file, or by way of QGIS's layout designer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.core import Qgis, QgsPrintLayout
from qgis.gui import QgisInterface, QgsDateEdit, QgsLayoutDesignerInterface, QgsMapLayerComboBox
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, Qt
from qgis.PyQt.QtWidgets import QAction, QDialogButtonBox, QLineEdit, QWidget
from qgis.utils import OverrideCursor

from ...core.base.errors import InputError
from ...core.model.review import EXHIBITS
from ...core.outputs.exhibit.paper import PaperSize
from ...processing.exhibit import editable_layout
from ...processing.exhibit.options import ExhibitOptions
from ...processing.exhibit.publishing import write_exhibit
from ..preferences import get_preference, set_preference
from ..session import ReviewSession
from ..widgets.controls import ComboBox, Label, OkCancelDialog
from ..widgets.layouts import form_layout

_REVIEW_PROPERTY = "planreview/review"
_SAVE_LABEL = "Save the exhibit"
_ADJUST_PROMPT = f"Adjust the layout, then press {_SAVE_LABEL} in the designer's toolbar."


class ExhibitDialog(OkCancelDialog):
    def __init__(self, parent: QWidget, folder: Path) -> None:
        super().__init__(parent, "Hearing exhibit", "Export")
        self.folder, self.is_for_designer = folder, False
        self.paper_combo = ComboBox(labels={paper.value: paper.label for paper in PaperSize})
        self.paper_combo.select_data(get_preference("paper"))
        self.format_combo = ComboBox(labels={".pdf": "PDF", ".png": "PNG, one for each sheet"})
        self.number_edit, self.preparer_edit = QLineEdit("1"), QLineEdit(get_preference("name"))
        self.hearing_date_edit, self.aerial_combo = QgsDateEdit(), QgsMapLayerComboBox()
        self.hearing_date_edit.setCalendarPopup(True)
        self.hearing_date_edit.setNullRepresentation("Not set")
        self.hearing_date_edit.clear()
        self.aerial_combo.setFilters(Qgis.LayerFilter.RasterLayer)
        self.aerial_combo.setAllowEmptyLayer(True, "None")
        self.aerial_combo.setLayer(None)
        fields = form_layout()
        fields.addRow("Exhibit &number", self.number_edit)
        fields.addRow("&Paper", self.paper_combo)
        fields.addRow("&Hearing date", self.hearing_date_edit)
        fields.addRow("Prepared &by", self.preparer_edit)
        fields.addRow("&Aerial photo", self.aerial_combo)
        fields.addRow("&File", self.format_combo)
        role = QDialogButtonBox.ButtonRole.ActionRole
        self.designer_button = self.button_box.addButton("Adjust in the designer", role)
        self.designer_button.clicked.connect(self._accept_for_designer)
        about = Label(f"It is saved in the review's {EXHIBITS} folder, and so goes in the appeal record.")
        self.lay_out(fields, about)

    def options(self) -> ExhibitOptions:
        hearing = None if self.hearing_date_edit.isNull() else self.hearing_date_edit.date().toPyDate()
        return ExhibitOptions(
            paper=PaperSize(self.paper_combo.currentData()),
            hearing_date=hearing,
            preparer=self.preparer_edit.text().strip(),
            number=self.number_edit.text().strip() or "1",
            imagery=self.aerial_combo.currentLayer(),
        )

    def _accept_for_designer(self) -> None:
        self.is_for_designer = True
        self.accept()


class ExhibitController(QObject):
    """Asks for an exhibit's options, and makes it or opens it in the layout designer."""

    def __init__(
        self, parent: QWidget, iface: QgisInterface, session: ReviewSession, on_saved: Callable[[Path], None]
    ) -> None:
        super().__init__(parent)
        self._iface, self._session, self._on_written = iface, session, on_saved
        iface.layoutDesignerOpened.connect(self._add_save_action)
        session.shutting_down.connect(lambda: iface.layoutDesignerOpened.disconnect(self._add_save_action))

    def ask_for_exhibit(self, folder: Path) -> None:
        dialog = ExhibitDialog(self.parent(), folder)
        dialog.accepted.connect(partial(self._make_exhibit, dialog))
        dialog.open()

    def _make_exhibit(self, dialog: ExhibitDialog) -> None:
        folder, options = dialog.folder, dialog.options()
        set_preference("paper", options.paper.value)
        if dialog.is_for_designer:
            work = partial(editable_layout.prepare_layout, folder, options)
            self._session.write_output("Laying out the exhibit", work, partial(self._open_designer, folder))
        else:
            output = folder / EXHIBITS / f"exhibit{dialog.format_combo.currentData()}"
            self._session.write_output(
                "Making the exhibit",
                lambda progress: write_exhibit([folder], output, options, progress=progress),
                lambda published: self._on_written(published.files[0]),
            )

    def _open_designer(self, folder: Path, prepared: editable_layout.PreparedLayout) -> None:
        if prepared.options.imagery is not None and sip.isdeleted(prepared.options.imagery):
            self._session.show_refusal("The aerial photo has left the project. Press Exhibit again.")
            return
        try:
            with OverrideCursor(Qt.CursorShape.WaitCursor):  # a layout can be built only on the main thread
                layout = editable_layout.add_prepared_layout(prepared)
        except InputError as error:
            self._session.show_refusal(str(error))
            return
        layout.setCustomProperty(_REVIEW_PROPERTY, str(folder))
        self._session.banner.show_message(_ADJUST_PROMPT)
        self._iface.openLayoutDesigner(layout).window().showMaximized()

    def _add_save_action(self, designer: QgsLayoutDesignerInterface) -> None:
        """Give the designer a button that saves our layout as an exhibit.

        Its own export would keep no copy for the record, and write no accessible version.
        """
        layout = designer.layout()
        if layout is not None and layout.customProperty(_REVIEW_PROPERTY):
            action = QAction(_SAVE_LABEL, self)
            action.triggered.connect(lambda: self._save_adjusted(layout, designer))
            designer.layoutToolbar().addAction(action)

    def _save_adjusted(self, layout: QgsPrintLayout, designer: QgsLayoutDesignerInterface) -> None:
        output = Path(layout.customProperty(_REVIEW_PROPERTY), EXHIBITS, "exhibit.pdf")
        try:
            with OverrideCursor(Qt.CursorShape.WaitCursor):
                published = editable_layout.export_layout(layout, output)
        except InputError as error:
            self._session.show_refusal(str(error))
            designer.messageBar().pushWarning("Not saved", "The Plan review panel says why.")
            return
        self._on_written(published.files[0])
        designer.messageBar().pushSuccess("Saved", f"The exhibit is in the review's {EXHIBITS} folder.")
