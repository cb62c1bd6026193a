"""One site in every form, and real plans."""

from functools import cache

import pytest
import shapely
from plan_forms import FORMS
from plan_forms_reading import area_of, notes_of, read_path

from planreview.core.base.errors import InputError


@cache
def content_of(form):
    return form.build()


def strip_sqft(plan):
    lines = shapely.union_all([lot.boundary for lot in plan.lots])
    return plan.disturbed.intersection(plan.site).intersection(lines.buffer(5, quad_segs=64)).area


def test_all_forms_are_registered():
    assert len({form.name for form in FORMS}) == 53


@pytest.mark.parametrize("form", [form for form in FORMS if not form.cause], ids=lambda form: form.name)
def test_a_form_measures_the_same(form, read, each_engine):
    plan = read(content_of(form))
    measured = (plan.site.area, plan.disturbed.area, strip_sqft(plan), area_of(plan.proposed))
    assert measured == pytest.approx((120_000, 60_000, 600, 22_600), abs=form.tolerance)
    assert plan.located == (form.name != "dxf_local_origin")
    shapes = [plan.site, plan.disturbed, *plan.lots, *(surface.shape for surface in plan.proposed)]
    assert all(shape.is_valid and not shape.has_z and "Polygon" in shape.geom_type for shape in shapes)
    if not form.name.startswith(("dxf", "shp_alone")):
        roofs = [surface for surface in plan.proposed if surface.kind == "roof"]
        assert area_of(roofs) == pytest.approx(14_600, abs=form.tolerance)


@pytest.mark.parametrize("form", [form for form in FORMS if form.cause], ids=lambda form: form.name)
def test_a_faulty_form_is_refused_with_its_cause(form, read, each_engine):
    with pytest.raises(InputError, match=form.cause):
        read(content_of(form))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("shp_no_shx", "rebuilt in a copy"),
        ("shp_alone", "without its .dbf"),
        ("prj_missing", "states no coordinate system"),
        ("shp_wrong_winding", "wound the wrong way"),
        ("null_geometry", "1 row with no shape"),
        ("invalid_rings", "repaired"),
        ("shp_lines", "400 sq ft inside other outlines was read as holes"),
        ("dxf_unclosed", "1 gap"),
        ("dxf_clutter", "header, which says inches, was overruled"),
        ("dxf_clutter", "paper space"),
        ("dxf_local_origin", "local coordinates"),
        ("kmz", "about 3 ft"),
    ],
)
def test_each_assumption_is_noted(name, words, read):
    assert words in notes_of(read(content_of(next(form for form in FORMS if form.name == name))))


def test_a_clean_submission_has_no_notes(read):
    assert read(content_of(FORMS[0])).notes == ()


@pytest.mark.parametrize(
    ("name", "layers"),
    [("house_lot", {}), ("house_lot.dxf", {"site": ("boundry",), "disturbed": ("Erosion",)})],
)
def test_the_real_house_lot(name, layers, shared):
    plan = read_path(shared / "data/plans" / name, layers=layers)
    assert (plan.site.area, plan.disturbed.area, strip_sqft(plan)) == pytest.approx(
        (13_779, 11_114, 1_304), abs=2
    )
    assert ("set aside as a copy" in notes_of(plan, prominent=True)) == name.endswith(".dxf")
