"""Measuring a PDF sheet, with the mouse on a real canvas."""

import zipfile

import drawn_plans
import made_sheets as made
import pytest
import shapely
from made_sheets import LOT, PLAN, ROOF
from map_driver import AtTheSheet, add_parcels, set_county_parcels
from plan_forms_cad import dxf, polyline
from qgis.core import QgsRectangle
from qgis.PyQt.QtTest import QTest

from planreview.core.intake.takeoff.pdf.takeoff_file import read_takeoff_file
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.model.plan import Role
from planreview.plugin.dock import WIDTH_PX
from planreview.processing.worker import run_in_own_thread

SCALED = PLAN + made.text("1\" = 72'", 450, 350)


@pytest.fixture
def at(user, tmp_path):
    return AtTheSheet(user, tmp_path)


def test_a_dropped_sheet_is_scaled_picked_reviewed_and_replayed(at, user, tmp_path):
    at.drop(made.pdf(PLAN))
    assert not at.picks.isVisible() and at.form.minimumSizeHint().width() < WIDTH_PX - 30
    at.click(102, 98)
    at.click(398, 101)
    at.type(at.form.feet_edit, "150")
    assert at.form.scale_edit.text() == "36" and at.picks.role_buttons[Role.SITE].isChecked()
    at.mouse.move(*at.on_map(150, 150))
    assert at.mouse.tag.startswith("15,000 sq ft. Click to take it.")  # the lot, though the limits are nearer
    at.review()
    assert (user.review.measures["site_sqft"], user.review.measures["disturbed_sqft"]) == (15_000, 1_250)

    record = run_in_own_thread(lambda: write_record(user.session.saved.folder, tmp_path / "record.zip"))
    checked = run_in_own_thread(lambda: verify_record(record))
    assert checked.passed and not checked.differences
    clicks = zipfile.ZipFile(record).extract("takeoff.toml", tmp_path / "out")
    assert read_takeoff_file(tmp_path / clicks, "clicks") == user.review.settings.takeoff

    (tmp_path / "plan.pdf").unlink()
    user.drop(user.session.saved.folder)
    user.dock.tabs.setCurrentWidget(user.dock.plan_tab)
    assert (
        at.picks.amount_labels[Role.DISTURBED].text() == "1,250 sq ft"
        and not user.session.has_unreviewed_changes
    )


def test_a_sheets_parcel_number_offers_the_fit(at, user, tmp_path):
    set_county_parcels(tmp_path, {"061012345678": shapely.box(800_000, 480_000, 800_300, 480_200)})
    at.drop(made.pdf(SCALED + made.text("PARCEL NO. 0610-123-4567-8", 420, 300)))
    (lot,) = user.session.picker.pick_state.source.proposal()[Role.SITE]
    assert lot.sqft == 60_000
    at.take(Role.SITE, 350, 250)
    assert "The county has parcel 0610-123-4567-8" in at.picks.place_form.status_label.text()
    user.press(at.picks.place_form.fit_button)
    assert "fits that parcel 2 ways" in at.picks.place_form.status_label.text()


def test_a_half_size_print_is_caught_by_the_parcel_and_rescaled(at, user):
    at.drop(made.pdf(SCALED))
    assert at.take(Role.SITE, 350, 250) == "60,000 sq ft"
    add_parcels(shapely.box(800_000, 480_000, 800_600, 480_400)).selectAll()
    user.press(at.form.parcel_button)
    at.settle()
    assert "144 ft. This may be a half-size print" in user.dock.plan_tab.size_form.doubt_label.text()
    user.press(at.form.scale_by_lot_button)
    at.settle()
    assert (at.form.scale_edit.text(), at.picks.amount_labels[Role.SITE].text()) == ("144", "240,000 sq ft")
    user.press(at.picks.place_form.fit_button)
    user.press(at.picks.place_form.keep_fit_button)
    at.take(Role.DISTURBED, 150, 150)
    user.run()
    assert user.review.located and user.review.layer_union("site").bounds == pytest.approx(
        (8e5, 48e4, 800_600, 480_400)
    )


def test_one_press_on_the_form_settles_the_scale(at, user):
    at.drop(made.pdf(SCALED))
    at.take(Role.SITE, 350, 250)
    at.settle()
    form = user.dock.plan_tab.size_form
    labels = ["Keep 1 in = 72 ft: a lot of 60,000 sq ft", "Use 1 in = 144 ft: a lot of 240,000 sq ft"]
    assert [choice.text() for choice in form.buttons if choice.isVisible()] == labels
    user.press(form.buttons[1])
    at.settle()
    assert not form.isVisible() and at.picks.amount_labels[Role.SITE].text() == "240,000 sq ft"
    user.press(at.picks.undo_button)
    at.settle()
    assert form.isVisible()


def test_one_press_beside_the_findings_settles_the_scale(at, user):
    at.drop(made.pdf(SCALED))
    at.review()
    form = user.dock.findings_tab.size_form
    assert user.review.finding("takeoff_scale").status == "flag" and form.isVisible()
    user.press(form.buttons[0])
    at.settle()
    assert "takeoff_scale" not in user.review.findings_by_id and not form.isVisible()
    assert user.review.measures["site_sqft"] == 60_000 and not user.session.has_unreviewed_changes


def test_one_press_settles_a_drawings_units(at, user):
    drawing = dxf(polyline("site", drawn_plans.LOT), polyline("lod", drawn_plans.LIMITS), inches=True)
    at.drop(drawing["plan.dxf"], "plan.dxf")
    user.run()
    assert user.review.finding("takeoff_scale").status == "flag"
    user.press(user.dock.findings_tab.size_form.buttons[0])
    at.settle()
    assert user.review.settings.units == "ft" and "takeoff_scale" not in user.review.findings_by_id


def test_a_drag_or_two_clicks_along_the_arrow_set_north(at, user):
    at.drop(made.pdf(SCALED))
    form = user.dock.plan_tab.north_form
    user.press(form.set_button)
    at.click(450, 200)
    at.click(500, 150)
    assert user.session.takeoff.north_degrees == pytest.approx(45, abs=1) and not form.set_button.isChecked()
    user.press(form.set_button)
    at.mouse.drag(at.on_map(450, 200), at.on_map(520, 202))
    at.settle()
    assert form.status_label.text() == "North is to the right."
    at.review()
    assert user.review.strip[0].line == "along the south line"


def test_the_lots_area_can_give_the_scale_before_anything_is_picked(at):
    at.drop(made.pdf(PLAN))
    at.type(at.form.lot_area_edit, "15,000")
    at.user.press(at.form.scale_by_lot_button)
    at.mouse.move(*at.on_map(350, 250))
    assert at.mouse.tag.startswith("Click to take it.")
    at.click(350, 250)
    at.settle()
    assert at.form.scale_edit.text() == "36"


def test_pages_are_shown_and_a_second_is_laid_over_the_first(at, user):
    lot = "0 G 1 w 100 100 m 400 100 l 400 300 l 100 300 l 100 100 l S 400 300 m 420 330 l S "
    at.drop(made.pdf("", SCALED, f"0.6 0 0 0.6 10 20 cm {lot}{ROOF}", f"1 0 0 1 30 0 cm {LOT}{ROOF}"))
    assert at.form.page_chooser.page_list.count() == 4 and at.form.view.sheet_page.number == 2
    at.turn_to(2)
    at.take(Role.SITE, 350, 250)
    at.take(Role.DISTURBED, 150, 150)
    at.turn_to(3)
    assert "does not follow" in at.form.overlay_label.text()
    user.press(at.form.line_up_button)
    for corner, drawn in (((100, -100), (70, 80)), ((400, -300), (250, 200))):
        at.mouse.click(*corner)
        at.click(*drawn)
    at.settle()
    assert "at 1 in = 120 ft. The site's outline follows" in at.form.overlay_label.text()
    assert at.take(Role.IMPERVIOUS_EXISTING, 172, 149) == "1,200 sq ft"
    at.turn_to(2)
    at.take(Role.IMPERVIOUS_PROPOSED, 270, 215)
    user.run()
    assert user.review.measures["impervious_replaced_sqft"] == 1_200
    assert [use.page for use in user.review.taken_off.sheets] == [2, 3]


def test_lots_picked_side_by_side_keep_the_line_between_them(at, user):
    at.drop(made.pdf(SCALED + "0 G 1 w 190 100 m 190 300 l S"))
    at.user.press(at.picks.role_buttons[Role.SITE])
    at.mouse.move(*at.on_map(120, 250))
    while not at.mouse.tag.startswith("18,000"):
        assert "next (1 of" in at.mouse.tag or "next (2 of" in at.mouse.tag
        at.mouse.right_click()
    at.mouse.click()
    at.review()
    assert (user.review.measures["site_sqft"], user.review.measures["strip_interior_sqft"]) == (
        60_000,
        10 * 50,
    )


def test_a_revised_sheet_opens_under_the_earlier_shapes(at, user):
    lot = "0 G 1 w 100 100 m 400 100 l 400 300 l 100 280 l s "
    at.drop(made.pdf(SCALED.replace(LOT, lot)))
    at.take(Role.IMPERVIOUS_PROPOSED, 270, 215)
    at.review()
    smaller = "1 0 0 RG 0.5 w " + made.dashes((122, 120), (202, 120), (202, 170), (122, 170))
    user.dock.tabs.setCurrentWidget(user.dock.rounds_tab)
    at.drop(made.pdf("", f"1 0 0 1 40 -30 cm {lot}{smaller}{ROOF}"), "revised.pdf")
    assert (at.form.view.sheet_page.number, at.form.scale_edit.text()) == (2, "72")
    assert "(disturbed area) did not carry" in user.dock.banner.message
    assert at.picks.amount_labels[Role.IMPERVIOUS_PROPOSED].text() == "1,200 sq ft"
    [dashed] = at.form.earlier_bands.bands[Role.DISTURBED]
    assert dashed.asGeometry().boundingBox().xMinimum() == pytest.approx(at.on_map(142, 90)[0], abs=0.01)
    assert at.take(Role.DISTURBED, 200, 120) == "4,000 sq ft"
    user.run()
    assert user.review.layer_union("site").equals(user.session.saved.comparison.earlier.layer_union("site"))


def test_clicks_that_came_with_the_sheet_can_be_changed(at, user, tmp_path):
    user.drop(made.submission(tmp_path / "sent"))
    at.settle()
    assert at.take(Role.IMPERVIOUS_PROPOSED, 270, 215) == ""
    user.run()
    assert (user.review.measures["disturbed_sqft"], user.review.measures["impervious_new_sqft"]) == (
        5_000,
        None,
    )


def test_the_sheet_is_drawn_sharp_where_it_lies(at, user):
    canvas = user.frame.canvas
    canvas.setRenderFlag(True)
    at.drop(made.pdf(SCALED + "0 G 0.2 w 500 40 m 500 60 l S"))
    canvas.setExtent(QgsRectangle(496, -54, 504, -46))
    canvas.refresh()
    QTest.qWait(300)
    at.settle()
    image, per_ft = canvas.grab().toImage(), 1 / canvas.mapUnitsPerPixel()
    dark = [
        x for x in range(10, image.width() - 10) if image.pixelColor(x, image.height() // 2).lightness() < 60
    ]
    assert len(dark) == pytest.approx(0.2 * per_ft, abs=2)
    assert sum(dark) / len(dark) == pytest.approx(image.width() / 2, abs=2)


def test_the_map_does_not_zoom_to_a_small_shape_that_may_be_no_lot(at, user):
    at.drop(made.pdf("0 G 1 w 100 100 90 60 re S " + made.text("1\" = 72' LOT AREA 5,400 SF", 300, 350)))
    assert at.picks.shapes.shape_list.item(0).text().startswith("5,400 sq ft")
    assert user.frame.canvas.extent().width() > made.WIDTH


def test_a_damaged_pdf_is_refused_with_its_cause(at, user):
    at.drop(made.pdf(PLAN)[:500])
    assert "damaged or incomplete" in user.dock.banner.message and user.dock.plan_tab.trace_button.isVisible()


def test_the_examples_sheet(at, user, example):
    user.drop(example.sheets)
    at.settle()
    assert at.take(Role.SITE, 180, 450) == "24,000 (stated 24,000)"
    assert "is borne out" in at.form.scale_status_label.text()
    at.take(Role.DISTURBED, 360, 400)
    at.turn_to(2)
    assert at.take(Role.IMPERVIOUS_EXISTING, 225, 240) == "480 sq ft"
