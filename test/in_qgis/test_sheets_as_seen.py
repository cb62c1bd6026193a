"""Locked sheets, layers and markups in a stock QGIS, which draws with GDAL and has no `cryptography`.

The files in support/locked are `pdf(ROOF, LOT)` of made_sheets, encrypted by pypdf.
"""

from pathlib import Path

import made_sheets as made
import pytest
from map_driver import AtTheSheet

from planreview.core.base.errors import InputError
from planreview.core.intake.takeoff.pdf.rendering import render_window
from planreview.core.intake.takeoff.pdf.replay import read_sheet
from planreview.core.model.takeoff import Selection, Tool

LOCKED = Path(made.__file__).parent / "locked"


@pytest.mark.parametrize("name", ["aes_128.pdf", "aes_256.pdf"])
def test_a_sheet_locked_against_editing_is_shown_and_can_be_flooded(name):
    sheet = read_sheet(name, LOCKED / name, 2)
    assert sheet.page.pdf_page.size == pytest.approx((600, 400), abs=0.4)
    assert sheet.shape(Selection(1, Tool.FLOOD, ((250, 150),), 0.5)).area == pytest.approx(60_000, rel=0.005)
    assert "password" not in " ".join(sheet.page.omissions)


def test_only_a_sheet_that_needs_a_password_is_said_to():
    with pytest.raises(InputError, match="no password"):
        read_sheet("plan.pdf", LOCKED / "aes_password.pdf", 1)


def test_a_locked_sheet_opens_in_the_dock(user, tmp_path):
    at = AtTheSheet(user, tmp_path)
    at.drop((LOCKED / "aes_256.pdf").read_bytes())
    at.turn_to(2)
    assert "shown as a picture" in at.form.scale_status_label.text()
    assert "password" not in user.dock.banner.message
    (document,) = user.session.inspection.application.packet.documents
    assert (document.pages, "password" in document.problem) == (2, False)


def test_gdal_draws_the_layers_and_markups_that_are_measured(tmp_path):
    content = made.pdf(
        "/OC /A BDC 100 0 m 100 400 l S EMC /OC /M BDC 200 0 m 200 400 l S EMC 300 0 m 300 400 l S",
        page="/Annots[<</Subtype/Line/L[400 0 400 400]/Rect[399 0 401 400]>>]",
        resources="/Properties<</A 3 0 R/M 5 0 R>>",
        objects=[
            "<</Type/OCG/Name(A)/Usage<</View<</ViewState/OFF>>>>>>",
            "<</Type/OCG/Name(B)>>",
            "<</Type/OCMD/OCGs[3 0 R 4 0 R]/VE[/And 3 0 R 4 0 R]>>",
        ],
        catalog="/OCProperties<</OCGs[3 0 R 4 0 R]/D<</AS[<</Event/View/Category[/View]/OCGs[3 0 R]>>]>>>>",
    )
    (tmp_path / "plan.pdf").write_bytes(content)
    page = read_sheet("plan.pdf", tmp_path / "plan.pdf", 1).page
    row = render_window(page.pdf_page, (0, 0, 600, 400), 2)[400]
    inked = [x for x in (100, 200, 300, 400) if row[2 * x - 2 : 2 * x + 2].min() < 200]
    assert inked == [line.bounds[0] for line in page.lines] == [300, 400]
