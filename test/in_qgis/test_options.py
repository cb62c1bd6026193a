import pytest
from dock_driver import delete_pending, pick, wait_until

from planreview.core.office.settings import load_office
from planreview.plugin.dialogs.options_page import OptionsPage
from planreview.processing.settings import office_file, set_office_file

WRITTEN = """\
# Ours.
reference = 'maps/county.gpkg'  # on the share
extent_ft = [1, 2, 3, 4]

[letterhead]
address = ["1 Example Street", "Example"]

[screening]
stream_ft = 250
"""


@pytest.fixture
def page_for(tmp_path):
    pages = []

    def opened(text):
        if text is not None:
            (tmp_path / "office.toml").write_text(text)
            set_office_file(tmp_path / "office.toml")
        pages.append(OptionsPage(None))
        wait_until(lambda: pages[-1].jobs.current is None)
        return pages[-1]

    yield opened
    for page in pages:
        page.deleteLater()
    delete_pending()


def test_ok_without_an_edit_writes_nothing(page_for):
    page_for(None).apply()
    assert office_file() is None
    page_for(WRITTEN).apply()
    assert office_file().read_text() == WRITTEN


def test_a_first_setting_makes_an_office_file(page_for):
    page = page_for(None)
    page.fields["letterhead.name"].setText("Land & Water")
    assert page.isValid()
    page.apply()
    assert load_office(office_file()).letterhead.name == "Land & Water"
    office_file().unlink()


def test_edits_reach_the_file_that_the_command_line_reads(page_for, tmp_path):
    page = page_for(WRITTEN)
    assert page.fields["reference"].text() == "maps/county.gpkg"
    assert page.fields["letterhead.address"].toPlainText() == "1 Example Street\nExample"
    (tmp_path / "tiles").mkdir()
    page.fields["dem"].setText("tiles")
    page.fields["screening.stream_ft"].clear()
    page.fields["screening.lake_ft"].setText("1,500")
    page.fields["layer_names.disturbed"].setText("C-LOD*, Work area")
    pick(page.fields["readings.base_fees"], "The base fees are added")
    page.apply()
    office = load_office(office_file())
    assert (office.dem, office.extent_ft, office.readings["base_fees"]) == (
        tmp_path / "tiles",
        (1, 2, 3, 4),
        "add",
    )
    assert (office.screening.stream_ft, office.screening.lake_ft) == (300, 1500)
    assert office.layer_names == {"disturbed": ("C-LOD*", "Work area")}
    assert office_file().read_text().startswith("# Ours.\nreference = 'maps/county.gpkg'  # on the share\n")


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [("screening.lake_ft", "far", "not a number"), ("dem", "gone.tif", "nothing at")],
)
def test_a_faulty_entry_keeps_the_dialog_open_and_the_file_as_it_was(page_for, key, text, message):
    page = page_for(WRITTEN)
    page.fields[key].setText(text)
    assert not page.isValid()
    assert message in page.banner.message
    assert (page.fields[key].text(), office_file().read_text()) == (text, WRITTEN)


def test_an_unreadable_file_is_reported_and_does_not_block_the_other_options(page_for):
    page = page_for('name = "open')
    assert "line 1" in page.banner.message
    assert page.isValid()
    page.apply()
    assert office_file().read_text() == 'name = "open'
