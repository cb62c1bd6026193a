"""Files from map servers, ArcGIS and Google Earth that a plain reading gets wrong."""

import pytest
import shapely
from plan_forms_gis import frame, kml, project, rect
from plan_forms_reading import area_of, notes_of

from planreview.core.base.errors import InputError

HIDDEN = b"<visibility>0</visibility>"


def with_placemark(visibility):
    """A second parking lot of 3,200 sq ft, in the last folder, which is the impervious one."""
    outline = project(frame([shapely.Polygon(rect(200, 205, 280, 245))]), "EPSG:4326").geometry[0]
    ring = " ".join(f"{x},{y}" for x, y in outline.exterior.coords)
    placemark = (
        f"<Placemark><name>Parking B</name><visibility>{visibility}</visibility><Polygon><outerBoundaryIs>"
        f"<LinearRing><coordinates>{ring}</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>"
    )
    head, end, tail = kml().rpartition(b"</Folder>")
    return {"plan.kml": head + placemark.encode() + end + tail}


@pytest.mark.parametrize(("visibility", "sqft"), [("0", 22_600), ("false", 22_600), ("1", 25_800)])
def test_a_hidden_placemark_is_set_aside(read, visibility, sqft):
    plan = read(with_placemark(visibility))
    assert area_of(plan.proposed) == pytest.approx(sqft, abs=0.1)
    assert ("set aside: 'Parking B'" in notes_of(plan, prominent=True)) == (sqft == 22_600)


def test_a_hidden_folder_is_used_only_if_it_is_named(read):
    head, start, tail = kml().rpartition(b"<Folder>")
    files = {"plan.kml": head + start + HIDDEN + tail}
    plan = read(files)
    assert plan.proposed is None
    assert "switched off" in notes_of(plan, prominent=True)
    named = read(files, layers={"impervious_proposed": ("impervious_proposed",)})
    assert area_of(named.proposed) == pytest.approx(22_600, abs=0.1)


def test_a_file_that_was_saved_unchecked_is_read_whole(read):
    plan = read({"plan.kml": kml().replace(b"<Document>", b"<Document>" + HIDDEN)})
    assert area_of(plan.proposed) == pytest.approx(22_600, abs=0.1)
    assert "Everything in plan.kml is hidden" in notes_of(plan, prominent=True)


def test_a_prefix_that_is_never_declared_does_no_harm(read):
    plan = read({"plan.kml": kml().replace(b"<Document>", b'<Document xsi:schemaLocation="a b"><gx:Tour/>')})
    assert plan.site.area == pytest.approx(120_000, abs=0.1)


def test_a_doctype_is_refused(read):
    with pytest.raises(InputError, match="DOCTYPE"):
        read({"plan.kml": kml().replace(b"<kml", b"<!DOCTYPE kml><kml", 1)})
