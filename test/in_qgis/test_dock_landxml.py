"""Choosing LandXML surfaces in the dock."""

from dock_driver import pick
from landxml_files import PAD_CY, landxml, level, pad
from sites import box, write_submission

from planreview.core.model.plan import Role


def test_surfaces_whose_names_do_not_tell_are_chosen_under_layers(user, tmp_path):
    plan = write_submission(tmp_path / "plan", disturbed=[box(20, 20, 120, 120)])
    (plan / "grading.xml").write_text(landxml(level("Corridor surface"), pad("Road")))
    user.drop(plan)
    for role, name in {Role.EXISTING_SURFACE: "Corridor surface", Role.PROPOSED_SURFACE: "Road"}.items():
        pick(user.dock.plan_tab.roles_form.combos[role], name)
        user.wait()
    user.run()
    assert user.review.measures["earthwork_cy"] == PAD_CY
    assert f"Fill\n{PAD_CY}" in user.dock.figures_tab.toPlainText()
