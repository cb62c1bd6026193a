"""The picture of the runoff, as a fence is traced."""

import numpy as np
import pytest
from dock_driver import wait_until
from map_driver import Mouse
from qgis.core import QgsRectangle
from sites import CORNER, SITE, box, line

from planreview.core.model.plan import Role
from planreview.core.terrain.elevation.dem import write_dem
from planreview.processing.settings import set_office_file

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
