from pathlib import Path

import pytest
from dock_driver import delete_pending, type_into, wait_until
from qgis.core import QgsFeedback, QgsLocatorContext
from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QToolButton

from planreview.plugin.dialogs.ordinance_viewer import OrdinanceViewer
from planreview.plugin.locator import ClauseLocatorFilter
from planreview.processing.settings import set_office_file


@pytest.fixture
def viewer():
    viewer = OrdinanceViewer(None)
    yield viewer
    QApplication.clipboard().clear()
    viewer.shut_down()
    viewer.deleteLater()
    delete_pending()


def present(viewer, anchor=""):
    viewer.show_at(anchor)
    wait_until(lambda: viewer.jobs.current is None)


def links_in(page):
    block, links = page.document().begin(), []
    while block.isValid():
        links += [run.format.anchorHref() for run in block.textFormats() if run.format.anchorHref()]
        block = block.next()
    return links


def test_every_clause_is_shown_with_a_link_to_copy_and_every_link_leads_somewhere(viewer):
    links = []
    for section in viewer.catalog.sections:
        viewer.open_clause(section.anchor)
        links += links_in(viewer.page)
    anchors = {clause.anchor for clause in viewer.catalog}
    assert {link.removeprefix("copy:") for link in links if link.startswith("copy:")} == anchors
    assert {link.removeprefix("clause:") for link in links if link.startswith("clause:")} <= anchors


def test_a_clause_deep_in_its_section_is_scrolled_into_view(viewer):
    present(viewer, "def-redevelopment")
    place = viewer.page.cursorRect(viewer.page.document().find('cite as 14.04, "Redevelopment"'))
    assert viewer.page.viewport().rect().contains(place)


@pytest.mark.parametrize(
    ("typed", "anchor"),
    [
        ("s. 14.06 (1)", "s14-06-1"),
        ("redevelopment", "def-redevelopment"),
        ("14.06(1),", "s14-06-1"),
        ("grading near a lot line?", "s14-11-5"),
    ],
)
def test_search_takes_a_number_or_words(viewer, typed, anchor):
    type_into(viewer.search_box, typed)
    assert viewer.clause.anchor == anchor


def results_in(viewer):
    return list(dict.fromkeys(link.removeprefix("clause:") for link in links_in(viewer.page)))


def test_back_returns_to_the_results_and_then_to_the_place_being_read(viewer):
    present(viewer, "s14-11-3-b")
    bar = viewer.page.verticalScrollBar()
    bar.setValue(reading := bar.value() + 111)
    QTest.keyClicks(viewer.search_box, "erosion")
    results = [clause.anchor for clause in viewer.catalog.find("erosion")]
    assert results_in(viewer) == results
    bar.setValue(900)
    viewer.page.anchorClicked.emit(QUrl(f"clause:{results[20]}"))
    assert viewer.clause.anchor == results[20]

    viewer.back_button.click()
    QTest.qWait(50)
    assert (viewer.search_box.text(), results_in(viewer), bar.value()) == ("erosion", results, 900)
    viewer.back_button.click()
    QTest.qWait(50)
    assert (viewer.search_box.text(), viewer.clause.id, bar.value()) == ("", "14.11(3)(b)", reading)


def test_clearing_the_words_returns_to_the_place_being_read(viewer):
    present(viewer, "s14-07-1")
    QTest.keyClicks(viewer.search_box, "zeppelin")
    assert '0 clauses found. Found no "zeppelin".' in viewer.page.toPlainText()
    viewer.search_box.findChild(QToolButton).click()
    assert viewer.clause.id == "14.07(1)"
    viewer.back_button.click()
    assert viewer.clause is None and not viewer.back_button.isEnabled()


def test_a_result_can_be_picked_from_the_keyboard(viewer):
    present(viewer)
    QTest.keyClicks(viewer.search_box, "subdivision")
    for key in (Qt.Key.Key_Tab, Qt.Key.Key_Tab, Qt.Key.Key_Tab, Qt.Key.Key_Return):
        QTest.keyClick(viewer.focusWidget(), key)
    assert viewer.clause.id == "14.07(2)"


def test_a_defined_term_opens_and_back_returns(viewer):
    present(viewer, "s14-07-1")
    term = next(link for link in links_in(viewer.page) if link.startswith("clause:def-"))
    viewer.page.anchorClicked.emit(QUrl(term))
    assert viewer.clause.terms
    viewer.back_button.click()
    assert viewer.clause.id == "14.07(1)"


def test_a_copied_link_opens_the_stand_alone_page_and_can_be_pasted_back(viewer):
    present(viewer, "s14-11-5")
    viewer.copy_link_button.click()
    wait_until(lambda: viewer.jobs.current is None)
    link = QUrl(QApplication.clipboard().text())
    assert f'id="{link.fragment()}"' in Path(link.toLocalFile()).read_text("utf-8")
    viewer.open_clause("s14-15")
    type_into(viewer.search_box, link.toString())
    assert viewer.clause.id == "14.11(5)"


def test_the_offices_text_is_quoted_as_text_and_a_faulty_one_is_reported(viewer, tmp_path):
    (tmp_path / "office.toml").write_text('official_text = "text.csv"')
    set_office_file(tmp_path / "office.toml")
    present(viewer, "s14-06-1")
    assert "is not there" in viewer.banner.message
    viewer.close()
    (tmp_path / "text.csv").write_text("id,text\n14.06(1),Made-up <b>words</b>.\n")
    present(viewer, "s14-06-1")
    assert "Made-up <b>words</b>.\nQuoted" in viewer.page.toPlainText()
    assert not viewer.banner.message


def test_an_unknown_anchor_is_reported(viewer):
    present(viewer)
    viewer.open_clause("s14-99")
    assert "was not found" in viewer.banner.message


@pytest.mark.parametrize(
    "typed", ["14.12(2)(g)", "14.12(2)(g),", "is 90% stay-on required?", "14.12(2)(g)2.a"]
)
def test_the_locator_finds_and_opens_a_clause(typed):
    opened, results = [], []
    clauses = ClauseLocatorFilter(opened.append).clone()
    clauses.resultFetched.connect(lambda result: results.append(type(result)(result)))
    clauses.fetchResults(typed, QgsLocatorContext(), QgsFeedback())
    clauses.triggerResult(results[0])
    assert opened == ["s14-12-2-g"]
    assert ("as deep as 14.12(2)(g)2.a," in results[0].description) == typed.endswith("2.a")
