"""Reading a packet's documents beside its review, and commenting on a sheet, by the mouse."""

import pypdf
import pytest
from dock_driver import open_dialog, wait_until
from made_packets import page, sheet, write_packet
from made_sheets import DISTURBED, PLAN, SITE, clicks, pdf
from map_driver import Mouse
from qgis.PyQt.QtTest import QTest
from sites import contents


@pytest.fixture
def window(user, tmp_path):
    files = {
        "plan.pdf": pdf(PLAN),
        "takeoff.toml": clicks(SITE, DISTURBED),
        "details.pdf": sheet("C-5", "DETAILS"),
        "letter.pdf": page("Dear reviewer,", "Sincerely,"),
        "broken.pdf": b"%PDF-1.4 and no more",
    }
    write_packet(tmp_path / "packet", files)
    user.run(tmp_path / "packet")
    user.press(user.dock.documents_button)
    user.dock.documents.resize(900, 600)
    return user.dock.documents


def read(window, key):
    window.tree.select(key)
    wait_until(lambda: not (window.jobs.current or window.renderer.jobs.current))
    QTest.qWait(50)


def test_reading_any_document_changes_nothing(user, window):
    before = contents(user.session.saved.folder)
    assert window.tree.items_by_key["details.pdf/1"].text(0) == "C-5 DETAILS"
    read(window, "letter.pdf")
    assert window.page.size == (612, 792)
    assert window.renderer.item.tiles
    read(window, "broken.pdf")
    assert window.page is None
    assert "damaged" in window.status_label.text()
    assert not user.session.has_unreviewed_changes
    assert contents(user.session.saved.folder) == before


def test_a_cloud_drawn_on_a_sheet_goes_back_on_that_sheet(user, window):
    read(window, "details.pdf/1")
    window.pin_tool.buttons["Cloud"].click()
    Mouse(user, window.canvas).drag((600, -400), (1200, -900))
    dialog = open_dialog(user.dock.findings_tab)
    dialog.editors["text"].setPlainText("Dimension the weir.")
    dialog.editors["name"].setText("Plan reviewer")
    user.press(dialog.ok_button)
    (comment,) = user.review.comments
    assert comment.shape.bounds == pytest.approx((600, 400, 1200, 900), abs=5)
    window.hide()
    assert "C-5 DETAILS" in user.read(comment.key)
    read(window, "letter.pdf")
    user.follow(user.dock.findings_tab.page, "Open it")
    assert window.isVisible()
    assert window.sheet == comment.sheet
    user.choose(user.dock.outputs_bar.letter_button, "Marked-up plan")
    (written,) = user.session.saved.folder.glob("letters/*.pdf")
    marks = pypdf.PdfReader(written).pages[1]["/Annots"]
    assert any("Dimension the weir." in mark.get_object()["/Contents"] for mark in marks)
