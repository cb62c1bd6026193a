"""The picture of the runoff, as a fence is traced."""

from functools import partial

import numpy as np
import pytest
from dock_driver import wait_until
from map_driver import Mouse
from qgis.core import QgsRectangle
from qgis.PyQt.QtCore import Qt
from sites import CORNER, SITE, box, line

from planreview.cli.main import main
from planreview.core.gis.units import COUNTY_CRS
from planreview.core.gis.vectors import write_raw
from planreview.core.model.plan import PRACTICE_ROLES, Role
from planreview.core.terrain.elevation.dem import write_dem
from planreview.plugin.preferences import set_preference
from planreview.processing.settings import set_office_file
from planreview.processing.worker import run_in_own_thread

WORK, FENCE = box(100, 100, 300, 240), line((90, 90), (250, 90))


@pytest.fixture
def dem(tmp_path):
    """A plane that falls 4% to the south."""
    heights = np.tile(900 + 0.04 * np.arange(498, -100, -4)[:, None], 175)
    write_dem(tmp_path / "dem.tif", heights, CORNER[0] - 100, CORNER[1] + 500, 4)
    return tmp_path / "dem.tif"


def test_the_picture_follows_a_fence_as_it_is_traced(user, dem, tmp_path):
    (tmp_path / "office.toml").write_text("dem = 'dem.tif'\n")
    set_office_file(tmp_path / "office.toml")
    form, mouse = user.dock.plan_tab.pick_form, Mouse(user, user.frame.canvas)

    def trace(button, shape):
        user.press(button)
        user.frame.canvas.setExtent(QgsRectangle(*SITE.bounds).scaled(1.2))
        for corner in shape.coords:
            mouse.click(*corner)

    def uncaught_sqft():
        wait_until(lambda: not form.runoff_preview.jobs.current)
        return sum(band.asGeometry().area() for band in form.runoff_preview.bands.bands.get("uncaught", ()))

    user.session.start_tracing(tmp_path / "traced")
    user.wait()
    trace(form.role_buttons[Role.SITE], SITE.exterior)
    trace(form.role_buttons[Role.DISTURBED], WORK.exterior)
    assert form.role_buttons[Role.SEDIMENT_BARRIERS].isHidden()
    trace(form.practices_button, FENCE)
    assert uncaught_sqft() == pytest.approx(28_000, rel=0.05)
    mouse.right_click()
    assert uncaught_sqft() == pytest.approx(7_000, rel=0.1)
    user.run()
    assert user.state_of("unprotected_runoff") == "Flag"
    user.dock.tabs.setCurrentWidget(user.dock.plan_tab)
    user.press(form.role_buttons[Role.SITE])
    assert uncaught_sqft() == 0


def send_layers(path, **practices):
    for name, shape in {"site": SITE, "disturbed": WORK, **practices}.items():
        write_raw(path, name, [shape], {}, "Unknown", COUNTY_CRS)
    return path


@pytest.mark.parametrize(
    ("sent", "before_sqft", "after_sqft"), [({"silt_fence": FENCE}, 7_000, 0), ({}, 28_000, 19_600)]
)
def test_a_traced_fence_adds_to_gis_layers(user, dem, tmp_path, capsys, sent, before_sqft, after_sqft):
    (tmp_path / "office.toml").write_text("dem = 'dem.tif'\n")
    set_office_file(tmp_path / "office.toml")
    tab, picker, mouse = user.dock.plan_tab, user.session.picker, Mouse(user, user.frame.canvas)
    form = tab.pick_form

    def uncaught_sqft():
        wait_until(lambda: not form.runoff_preview.jobs.current)
        return sum(band.asGeometry().area() for band in form.runoff_preview.bands.bands.get("uncaught", ()))

    user.drop(run_in_own_thread(lambda: send_layers(tmp_path / "plan.gpkg", **sent)))
    assert tab.practices_button.isVisible() and not (form.isVisible() or picker.rubber_bands.bands)
    user.press(tab.practices_button)
    assert [role for role, one in form.role_buttons.items() if one.isVisible()] == list(PRACTICE_ROLES)
    assert user.frame.canvas.extent().contains(QgsRectangle(*WORK.bounds))
    assert user.frame.canvas.extent().width() < 5_000
    assert uncaught_sqft() == pytest.approx(before_sqft, rel=0.1)
    for corner in line((240, 90), (310, 90)).coords:
        mouse.click(*corner)
    mouse.right_click()
    assert uncaught_sqft() == pytest.approx(after_sqft, rel=0.1)
    user.run()
    assert (user.state_of("unprotected_runoff") == "Flag") == bool(after_sqft)
    assert any("the reviewer added 70" in note.text and note.prominent for note in user.review.notes)

    folder = user.session.saved.folder
    for words in (
        ["again", folder],
        ["record", folder, "--out", tmp_path / "r.zip"],
        ["verify", tmp_path / "r.zip"],
    ):
        assert run_in_own_thread(partial(main, list(map(str, words)))) == 0
    printed = capsys.readouterr().out
    assert "no permit, fee, measure or finding changed" in printed and "again gives the same" in printed

    user.drop(folder)
    user.dock.tabs.setCurrentWidget(tab)
    assert form.amount_labels[Role.SEDIMENT_BARRIERS].text().endswith("ft added")
    assert not user.session.has_unreviewed_changes
    form.shapes.shape_list.item(0).setCheckState(Qt.CheckState.Unchecked)
    user.wait()
    user.wait()
    assert uncaught_sqft() == pytest.approx(before_sqft, rel=0.1)

    user.press(form.undo_button)
    revised = run_in_own_thread(lambda: send_layers(tmp_path / "revised.gpkg", silt_sock=FENCE))
    user.session.open_resubmittal([revised])
    user.wait()
    assert "did not carry" in user.dock.banner.message and not user.session.takeoff.picks
    assert form.isHidden() and not tab.practices_button.isHidden()


def test_a_trap_and_a_pad_are_traced_over_the_example(user, tmp_path):
    set_preference("example", tmp_path / "example")
    user.session.open_example()
    user.wait()
    user.run()
    tab, mouse, before = user.dock.plan_tab, Mouse(user, user.frame.canvas), user.session.inspection.shapes
    user.dock.tabs.setCurrentWidget(tab)
    user.press(tab.practices_button)
    x, y = before[Role.DISTURBED][0].representative_point().coords[0]
    for role in (Role.SEDIMENT_TRAPS, Role.TRACKING_PADS):
        user.press(tab.pick_form.role_buttons[role])
        for corner in ((x, y), (x + 60, y), (x + 60, y + 60)):
            mouse.click(*corner)
        mouse.right_click()
        x -= 100
    user.run()
    after = user.session.inspection.shapes
    assert after[Role.SEDIMENT_BARRIERS] == before[Role.SEDIMENT_BARRIERS]
    for role in (Role.SEDIMENT_TRAPS, Role.TRACKING_PADS):
        added_sqft = user.review.layer_union(role).area - sum(shape.area for shape in before.get(role, ()))
        assert added_sqft == pytest.approx(1_800, rel=0.1)
