"""Picking and placing a drawing, with the mouse on a real canvas."""

import pytest
import shapely
import shapely.affinity
from dock_driver import pick, type_into
from drawn_plans import HOUSE, LIMITS, LOT, box, house_plan, on_grid, text
from map_driver import Mouse, add_parcels, set_county_parcels
from plan_forms_cad import dxf, outlines, polyline
from plan_forms_gis import X0, Y0
from qgis.core import QgsCoordinateReferenceSystem, QgsCoordinateTransform, QgsPointXY, QgsProject
from qgis.PyQt.QtCore import QEvent, Qt
from qgis.PyQt.QtWidgets import QApplication

from planreview.core.gis.projection import crs_transform, transform_shapes
from planreview.core.model.plan import Role
from planreview.core.store.folder import load_review
from planreview.plugin.dock import WIDTH_PX
from planreview.plugin.map.backdrop import backdrop_extent, backdrop_layers
from planreview.plugin.takeoff.shape_picker import PickMode
from planreview.processing.worker import run_in_own_thread


def local(x, y):
    return x, y


@pytest.fixture
def drop(user, tmp_path):
    def dropped(files, name="plan.dxf", role=Role.DISTURBED):
        (tmp_path / name).write_bytes(files["plan.dxf"])
        user.drop(tmp_path / name)
        if role:
            user.press(user.dock.plan_tab.pick_form.role_buttons[role])
        return user.dock.plan_tab.pick_form, Mouse(user, user.frame.canvas)

    return dropped


def rows(form):
    return [form.shapes.shape_list.item(index) for index in range(form.shapes.shape_list.count())]


def test_a_drawing_is_shown_picked_reviewed_and_opened_again(user, drop):
    form, mouse = drop(house_plan(), role=None)
    assert {layer.name() for layer in backdrop_layers() if layer.featureCount()} == {
        "Lettering",
        "Lines",
        "Hatches",
    }
    assert user.session.picker.rubber_bands.bands["proposed site"]
    assert form.role_buttons[Role.SITE].isChecked()
    assert form.minimumSizeHint().width() < WIDTH_PX - 30

    user.press(form.role_buttons[Role.DISTURBED])
    mouse.move(*on_grid(130, 90))
    assert mouse.tag.startswith("12,000 sq ft. Click to take it.")
    mouse.click()
    assert form.amount_labels[Role.SITE].text() == "29,250 (stated 29,250)"
    user.press(form.role_buttons[Role.IMPERVIOUS_EXISTING])
    mouse.click(*on_grid(45, 55))
    type_into(form.shapes.built_edit, "1995")
    user.press(form.shapes.removed_box)
    user.press(form.role_buttons[Role.IMPERVIOUS_PROPOSED])
    mouse.click(*on_grid(106, 30))
    pick(form.shapes.surface_combo, "Gravel")
    user.press(form.none_boxes[Role.CHANNELS])
    user.run()

    measures, takeoff = user.review.measures, user.review.settings.takeoff
    assert (measures["disturbed_sqft"], measures["impervious_new_sqft"]) == (12_000, 720)
    assert measures["channel_disturbed_ft"] == 0
    assert [one.argument.partition(":")[2] for one in takeoff.picks[1:3]] == [
        "roof:built=1995:removed",
        "gravel",
    ]
    assert not user.session.picker.rubber_bands.bands
    assert user.frame.canvas.mapTool() is None

    user.drop(user.session.saved.folder)
    user.dock.tabs.setCurrentWidget(user.dock.plan_tab)
    assert form.amount_labels[Role.IMPERVIOUS_EXISTING].text() == "2,000 sq ft"
    assert not user.session.has_unreviewed_changes
    user.press(form.role_buttons[Role.IMPERVIOUS_PROPOSED])
    mouse.click(*on_grid(106, 30))
    assert (form.amount_labels[Role.IMPERVIOUS_PROPOSED].text(), user.session.has_unreviewed_changes) == (
        "",
        True,
    )


def test_the_first_choices_are_shown_together_and_taken_by_one_press(user, drop):
    form, _ = drop(house_plan(), role=None)
    assert {"proposed site", "proposed disturbed"} <= user.session.picker.rubber_bands.bands.keys()
    assert form.amount_labels[Role.DISTURBED].text() == "12,000 sq ft?" and not user.session.takeoff.picks
    user.press(form.proposal_buttons[None])
    assert form.amount_labels[Role.DISTURBED].text() == "12,000 sq ft"
    user.press(form.undo_button)
    user.press(form.proposal_buttons[Role.IMPERVIOUS_PROPOSED])
    assert not any(take.isVisible() for take in form.proposal_buttons.values())
    user.run()
    measures = user.review.measures
    assert (measures["site_sqft"], measures["disturbed_sqft"]) == (29_250, 12_000)
    assert user.review.layer_union("impervious_proposed").contains(shapely.Point(on_grid(106, 30)))


def test_one_press_clips_a_pick_to_the_site(user, drop):
    form, mouse = drop(house_plan(local), role=Role.SITE)
    user.press(form.proposal_buttons[None])
    user.press(form.role_buttons[Role.IMPERVIOUS_EXISTING])
    user.press(form.mode_buttons[PickMode.TRACE])
    for corner in ((100, -20), (112, -20), (112, 60), (100, 60)):
        mouse.click(*corner)
    mouse.right_click()
    assert form.amount_labels[Role.IMPERVIOUS_EXISTING].text() == "960 sq ft"
    user.press(form.shapes.clip_button)
    assert rows(form)[0].text() == "720 sq ft, clipped to the site" and form.shapes.clip_button.isChecked()
    user.run()
    assert user.review.layer_union("impervious_existing").area == pytest.approx(720)


def test_take_all_takes_a_labeled_roof_and_names_the_paving_that_it_left(user, drop):
    edges = [polyline("0", [on_grid(x, 0), on_grid(x, 45)], closed=False) for x in (160, 172)]
    labels = [text("DRIVEWAY", on_grid(161, 20), 1), text("SIDEWALK", on_grid(20, -30))]  # one is off the lot
    form, mouse = drop(house_plan(more=[*edges, *labels]), role=None)
    user.press(form.proposal_buttons[Role.IMPERVIOUS_PROPOSED])
    assert form.amount_labels[Role.IMPERVIOUS_PROPOSED].text() == "2,720 sq ft"
    assert form.instructions_label.text() == 'Not counted yet: "DRIVEWAY". Click or trace each.'
    assert 'not counted as impervious: "DRIVEWAY".' in user.dock.plan_tab.cautions_label.text()
    user.press(form.mode_buttons[PickMode.TRACE])
    for corner in box(160, 0, 172, 45):
        mouse.click(*on_grid(*corner))
    mouse.right_click()
    assert "DRIVEWAY" not in user.dock.plan_tab.cautions_label.text()


def test_a_pick_is_clipped_to_a_site_that_is_known_by_its_layer(user, drop):
    rings = {"site": LOT, "disturbed": LIMITS, "L9": box(100, -20, 112, 60)}
    drawn = (polyline(layer, [on_grid(*at) for at in ring]) for layer, ring in rings.items())
    form, mouse = drop(dxf(*drawn), role=Role.IMPERVIOUS_EXISTING)
    user.press(form.mode_buttons[PickMode.TRACE])
    user.frame.canvas.zoomByFactor(2)
    for corner in rings["L9"]:
        mouse.click(*on_grid(*corner))
    mouse.right_click()
    user.press(form.shapes.clip_button)
    user.run()
    assert user.review.layer_union("impervious_existing").area == pytest.approx(12 * 60)


def test_another_shape_the_list_cutting_and_undo(user, drop):
    form, mouse = drop(house_plan())
    amount = form.amount_labels[Role.DISTURBED]
    mouse.move(*on_grid(45, 55))
    while not mouse.tag.startswith("2,000"):
        mouse.right_click()
    mouse.click()
    assert amount.text() == "2,000 sq ft"
    mouse.key(Qt.Key.Key_Backspace)
    rows(form)[0].setCheckState(Qt.CheckState.Checked)
    user.wait()
    user.wait()
    assert amount.text() == "12,000 sq ft"
    user.press(form.cut_button)
    mouse.click(*on_grid(145, 130))
    assert "nothing to cut" in user.dock.banner.message
    mouse.click(*on_grid(45, 55))
    assert (amount.text(), user.session.inspection.disturbed_sqft) == ("10,000 sq ft", 10_000)


def test_tracing_snaps_and_a_corner_can_be_moved(user, drop):
    form, mouse = drop(house_plan(local))
    user.press(form.mode_buttons[PickMode.TRACE])
    for x, y in [*HOUSE[:2], (130, 130)]:
        mouse.click(x + 1, y + 1)
    mouse.key(Qt.Key.Key_Backspace)
    mouse.click(*HOUSE[2])
    mouse.right_click()
    assert form.amount_labels[Role.DISTURBED].text() == "1,000 sq ft"
    user.press(form.mode_buttons[PickMode.EDIT])
    mouse.drag((65, 70), HOUSE[3])
    assert form.amount_labels[Role.DISTURBED].text() == "2,000 sq ft"
    user.press(form.role_buttons[Role.DRIVES])
    for corner in LIMITS[:3]:
        mouse.click(*corner)
    mouse.right_click()
    user.run()
    assert (user.review.measures["longest_drive_ft"], user.review.located) == (220, False)


def test_a_half_traced_outline_outlasts_another_tool_and_a_refusal(user, drop):
    form, mouse = drop(house_plan(local))
    user.press(form.mode_buttons[PickMode.TRACE])
    for corner in HOUSE[:2]:
        mouse.click(*corner)
    user.frame.canvas.unsetMapTool(user.frame.canvas.mapTool())
    user.press(form.role_buttons[Role.DISTURBED])
    for corner in (HOUSE[3], HOUSE[2]):
        mouse.click(*corner)
    mouse.right_click()
    assert "must not cross itself" in user.dock.banner.message
    mouse.key(Qt.Key.Key_Backspace)
    mouse.right_click()
    assert form.amount_labels[Role.DISTURBED].text() == "1,000 sq ft"


def test_a_row_stays_under_the_pointer_as_it_is_checked(user, drop):
    form, _ = drop(house_plan(), role=Role.IMPERVIOUS_PROPOSED)
    form.shapes.shape_list.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    size = rows(form)[1].text().partition(":")[0]
    rows(form)[1].setCheckState(Qt.CheckState.Checked)
    user.wait()
    user.wait()
    assert rows(form)[1].text().startswith(size) and rows(form)[1].checkState() == Qt.CheckState.Checked
    form.shapes.shape_list.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    QApplication.sendEvent(form.shapes.shape_list, QEvent(QEvent.Type.Leave))
    user.wait()
    assert rows(form)[0].text().startswith(size)


def test_picking_works_in_a_project_with_another_coordinate_system(user, drop, project):
    add_parcels(shapely.box(X0, Y0, X0 + 9, Y0 + 9))
    user.wait()
    project.setCrs(web := QgsCoordinateReferenceSystem("EPSG:3857"))
    form, mouse = drop(house_plan())
    there = QgsCoordinateTransform(QgsCoordinateReferenceSystem("EPSG:8193"), web, project)
    mouse.click(*there.transform(QgsPointXY(*on_grid(130, 90))))
    assert (form.amount_labels[Role.DISTURBED].text(), project.crs()) == ("12,000 sq ft", web)


def test_a_title_block_at_the_origin_does_not_hide_the_plan(drop):
    drop(house_plan(more=[polyline("border", box(0, 0, 36, 24))]))
    assert backdrop_extent().contains(QgsPointXY(*on_grid(60, 70)))
    assert backdrop_extent().width() < 1_000


def turned(ring, degrees):
    return shapely.affinity.translate(shapely.affinity.rotate(shapely.Polygon(ring), degrees, (0, 0)), X0, Y0)


def site_of(user):
    return run_in_own_thread(lambda: load_review(user.session.saved.folder).layers["site"][0].shape)


def test_a_lot_is_fitted_to_the_parcel_that_is_clicked(user, drop):
    parcel = turned(LOT, 30)
    add_parcels(parcel, parcel.buffer(500))
    form, mouse = drop(house_plan(local))
    assert form.place_form.status_label.text().startswith("Not placed")
    mouse.click(130, 90)
    user.press(form.place_form.fit_button)
    mouse.click(*parcel.centroid.coords[0])
    assert "turned 30\u00b0 counterclockwise, with a misfit of 0.0 ft" in form.place_form.status_label.text()
    user.run()
    assert user.review.located
    assert shapely.hausdorff_distance(site_of(user), parcel) < 0.01


def test_a_lettered_parcel_number_is_looked_up_and_its_fit_offered(user, drop, tmp_path):
    parcels = {"061012345678": turned(LOT, 30), "061012345689": turned(box(0, -300, 300, -100), 30)}
    set_county_parcels(tmp_path, parcels)
    numbers = [text("PARCEL 0610-123-4568-9", (50, -40)), text("PARCEL 0610-123-4567-8", (50, 120))]
    form, mouse = drop(house_plan(local, more=numbers))
    mouse.click(130, 90)
    assert "The county has parcel 0610-123-4567-8" in form.place_form.status_label.text()
    user.press(form.place_form.fit_button)
    user.run()
    assert shapely.hausdorff_distance(site_of(user), parcels["061012345678"]) < 0.01


def test_a_lot_that_fits_two_ways_waits_for_a_choice(user, drop):
    lot = box(0, 0, 200, 120)
    in_meters = run_in_own_thread(
        lambda: transform_shapes(turned(lot, 170), crs_transform("EPSG:8193", "EPSG:3071"))
    )
    add_parcels(in_meters, crs="EPSG:3071").selectAll()
    form, _ = drop(dxf(polyline("site", lot), polyline("lod", LIMITS)))
    user.press(form.place_form.fit_button)
    assert "fits that parcel 2 ways" in form.place_form.status_label.text()
    assert user.session.draft.takeoff.placement is None
    pick(form.place_form.fits_combo, "Turned 170\u00b0 counterclockwise; misfit 0.0 ft")
    user.press(form.place_form.keep_fit_button)
    user.run()
    disturbed = user.review.layers["disturbed"][0].shape
    assert shapely.hausdorff_distance(disturbed, turned(LIMITS, 170)) < 0.01


def test_two_points_are_clicked_or_typed(user, drop):
    add_parcels(turned(LOT, 90))
    form, mouse = drop(house_plan(local))
    placing = form.place_form
    user.press(placing.two_points_button)
    mouse.click(1, 1)
    mouse.click(199, 1)
    mouse.click(X0 - 1, Y0 + 1)
    type_into(placing.known_point_edits[1], f"{X0:,}, {Y0 + 300:,}")
    assert "200.0 ft apart on it and 300.0 ft on the map" in user.dock.banner.message
    type_into(placing.known_point_edits[1], f"{X0} {Y0 + 201}")
    user.wait()
    assert (
        "by two points, turned 90\u00b0 counterclockwise, with a misfit of 0.5 ft"
        in placing.status_label.text()
    )
    mouse_at_house = X0 - 70, Y0 + 130
    user.press(form.role_buttons[Role.DISTURBED])
    mouse.click(*mouse_at_house)
    assert form.amount_labels[Role.DISTURBED].text() == "12,000 sq ft"
    user.press(placing.unplace_button)
    assert placing.status_label.text().startswith("Not placed")


def test_picks_carry_to_a_resubmittal_where_the_shape_is_still_there(user, drop):
    form, mouse = drop(house_plan())
    mouse.click(*on_grid(130, 90))
    user.press(form.role_buttons[Role.IMPERVIOUS_PROPOSED])
    mouse.click(*on_grid(45, 55))
    mouse.click(*on_grid(106, 30))
    user.run()
    user.dock.tabs.setCurrentWidget(user.dock.rounds_tab)
    drop(house_plan(house=box(40, 50, 95, 90)), "revised.dxf")
    assert "1 pick of the last round (proposed impervious) did not carry" in user.dock.banner.message
    assert [form.amount_labels[role].text() for role in (Role.DISTURBED, Role.IMPERVIOUS_PROPOSED)] == [
        "12,000 sq ft",
        "720 sq ft",
    ]


def test_a_drawing_that_names_settle_needs_no_picks_and_its_words_stay_text(user, drop, tmp_path):
    words = "<b>[% 1/0 %]</b> 'x'"
    form, _ = drop(dxf(*outlines(), text(words, on_grid(9, 9))), role=None)
    assert (form.amount_labels[Role.SITE].text(), user.session.picker.is_picking) == ("120,000 sq ft", False)
    lettering = QgsProject.instance().mapLayersByName("Lettering")[0]
    assert [feature["words"] for feature in lettering.getFeatures()] == [words]
    (tmp_path / "empty.zip").write_bytes(b"")
    user.drop(tmp_path / "empty.zip")
    assert (backdrop_layers(), form.isVisible()) == ([], False)


def test_a_click_on_a_drawn_line_takes_it_as_a_fence(user, drop):
    fence = polyline("7", [on_grid(*at) for at in ((175, 70), (175, 130), (135, 130))], closed=False)
    form, mouse = drop(house_plan(more=[fence]), role=None)
    user.press(form.practices_button)
    mouse.move(*on_grid(175, 100))
    assert mouse.tag.startswith("100 ft. Click to take it.")
    mouse.click()
    assert form.amount_labels[Role.SEDIMENT_BARRIERS].text() == "100.0 ft"
