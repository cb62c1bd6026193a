"""LandXML surfaces in a review. The site is 500 by 400 ft, and the ground is level at 900 ft."""

import numpy as np
import pytest
import shapely
from landxml_files import CORNER, PAD_CY, landxml, level, pad, rough, square, surface
from plan_forms_gis import frame, gpkg, written
from scipy.interpolate import LinearNDInterpolator
from shapely import affinity
from sites import SITE, box, write_submission

from planreview.core.base.errors import InputError
from planreview.core.dock.pages import figures_page
from planreview.core.gis.tin import build_tin
from planreview.core.jobs.batch.inbox import read_inbox
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.review import ReviewRequest, review_into
from planreview.core.jobs.saved_review import open_review, saved_office
from planreview.core.measures.grading.volumes import volumes_between
from planreview.core.model.findings import Status
from planreview.core.office.settings import parse_office
from planreview.core.reviewing.remeasuring import remeasure_from_layers
from planreview.core.store.folder import load_review
from planreview.core.terrain.elevation.dem import write_dem
from planreview.core.terrain.elevation.gridded_tin import GriddedTin

PAD = box(20, 20, 120, 120)


@pytest.fixture
def review(tmp_path):
    def run(*surfaces, work=PAD, dem_ft=None, facts=None, units=None, **layers):
        plan = write_submission(
            tmp_path / "plan", {"cut_cy": None, "fill_cy": None} | (facts or {}), disturbed=[work]
        )
        (plan / "grading.xml").write_text(landxml(*surfaces, **units or {}))
        if dem_ft:
            write_dem(tmp_path / "dem.tif", np.full((140, 140), dem_ft), CORNER[0] - 100, CORNER[1] + 600, 5)
        office = parse_office({"dem": "dem.tif"} if dem_ft else {}, tmp_path, "test")
        chosen = {role: (name,) for role, name in layers.items()}
        return review_into(tmp_path / "out", ReviewRequest((plan,), office=office, layers=chosen))

    return run


def said(review):
    return " ".join(note.text for note in review.notes if note.prominent)


def test_two_surfaces_need_no_dem_and_are_kept(review, tmp_path):
    found = review(level(), pad())
    assert (found.measures["earthwork_cy"], said(found)) == (PAD_CY, "")
    assert found.finding("erosion_earthwork").status is Status.APPLIES
    assert found.grading.proposed_slopes.over_12_pct_sqft == 100**2 - 76**2
    folder = tmp_path / "out"
    assert f">{PAD_CY}<" in (folder / "report.html").read_text("utf-8")
    assert f">{PAD_CY}<" in figures_page(open_review(folder), 2)
    saved = load_review(folder)
    assert (
        remeasure_from_layers(saved, saved_office(folder, saved)).context.measures["earthwork_cy"] == PAD_CY
    )
    assert verify_record(write_record(folder, tmp_path / "record.zip")).passed


def test_only_the_disturbed_area_counts_and_the_rest_is_pointed_out(review):
    found = review(level(), pad(), work=box(20, 20, 70, 120).difference(box(40, 40, 49, 70)))
    assert found.measures["earthwork_cy"] == pytest.approx(PAD_CY / 2 - 9 * 30 * 3 / 27, abs=0.1)
    assert "Outside the disturbed area" in said(found)


@pytest.mark.parametrize(("margin_ft", "total"), [(0.09, 33.3), (0.1, 33.3), (0.12, None)])
def test_a_grade_that_stops_short_supports_no_no(margin_ft, total, review):
    work = PAD.buffer(margin_ft, join_style="mitre")
    found = review(level(), pad(rise=3 * 33.3 / PAD_CY), work=work)
    assert found.measures["earthwork_cy"] == total
    assert found.finding("erosion_earthwork").status is (Status.DOES_NOT_APPLY if total else Status.UNKNOWN)


def ramp(rise_in_strip_ft):
    """It starts from the ground on the west property line."""
    top = 900 + rise_in_strip_ft * 4
    return surface("FG", [(0, 100, 900), (20, 100, top), (20, 200, top), (0, 200, 900)])


@pytest.mark.parametrize(
    ("rise_ft", "use", "status"),
    [
        *((rise, "other", Status.MET) for rise in (0.09, 0.1)),
        *((rise, "other", Status.FLAG) for rise in (0.11, -0.11)),
        (0.3, "one_two_family", Status.MET),  # half an inch a foot is 0.21 ft, and the tolerance 0.1 ft
        (0.33, "one_two_family", Status.FLAG),
    ],
)
def test_the_grade_at_the_property_line(rise_ft, use, status, review):
    found = review(level(), ramp(rise_ft), work=box(0, 100, 20, 200), facts={"proposed_use": use})
    assert found.finding("strip_grade").status is status
    (grade,) = found.grading.strip
    assert grade.max_rise_ft - grade.max_fall_ft == rise_ft
    assert grade.changed_sqft == round(500 * max(0, 1 - 0.105 / abs(rise_ft)))


def test_surfaces_that_cannot_be_the_same_ground_give_no_volume(review):
    found = review(level(), pad(base=1900))
    assert found.measures["earthwork_cy"] is None
    assert "cannot be the same ground" in said(found)


def test_a_finished_grade_alone_is_set_against_the_dem(review):
    assert review(pad(), dem_ft=900).measures["earthwork_cy"] == pytest.approx(PAD_CY, rel=0.002)
    assert "was not used: that needs the existing ground" in said(review(pad()))


@pytest.mark.parametrize(("dem_ft", "is_noted"), [(900.9, False), (901, False), (901.1, True)])
def test_the_plans_ground_wins_and_is_checked_against_the_dem(dem_ft, is_noted, review):
    found = review(level(), pad(), dem_ft=dem_ft)
    assert (found.measures["earthwork_cy"], "from the office's DEM" in said(found)) == (PAD_CY, is_noted)


def test_names_that_do_not_tell_are_not_guessed(review):
    surfaces = level("Corridor surface"), pad("Road")
    unaided = review(*surfaces)
    assert unaided.measures["earthwork_cy"] is None
    assert "--layer proposed_surface=Road" in said(unaided)
    chosen = review(*surfaces, existing_surface="Corridor surface", proposed_surface="Road")
    assert chosen.measures["earthwork_cy"] == PAD_CY
    assert "'FG pond' was not used" in said(review(level(), pad(), pad("FG pond")))


def test_meters_on_the_county_grid(review):
    meters = {"scale": 1200 / 3937}
    found = review(level(**meters), pad(**meters), units={"units": '<Metric linearUnit="meter"/>'})
    assert found.measures["earthwork_cy"] == PAD_CY


def test_local_surfaces_fit_only_a_local_plan(review, tmp_path):
    local = level(corner=(0, 0)), pad(corner=(0, 0))
    assert "'FG' is not in the site's coordinates" in said(review(*local))
    with pytest.raises(InputError, match="not in the site's coordinates"):
        review(*local, proposed_surface="FG")
    shapes = {"site": SITE, "disturbed": PAD}
    layers = {name: frame([affinity.translate(shape, *-np.array(CORNER))]) for name, shape in shapes.items()}
    with pytest.warns(UserWarning, match="crs"):
        files = gpkg({name: layer.set_crs(None, allow_override=True) for name, layer in layers.items()})
    plan = written(files | {"a.xml": landxml(*local).encode()}, tmp_path / "local")
    assert review_into(tmp_path / "local/out", ReviewRequest((plan,))).measures["earthwork_cy"] == PAD_CY


def test_in_a_batch_it_goes_with_the_loose_layers_that_it_is_named_after(tmp_path):
    (tmp_path / "in").mkdir()
    for name, shape in {"oak_site": SITE, "oak_lod": PAD}.items():
        frame([shape]).to_file(tmp_path / f"in/{name}.shp")
    (tmp_path / "in/oak_surfaces.xml").write_text(landxml(level(), pad()))
    (arrival,), _ = read_inbox(tmp_path / "in", tmp_path / "out", (), {})
    assert "oak_surfaces.xml" in [path.name for path in arrival.paths]


def triangulated(points):
    ground = LinearNDInterpolator(points[:, :2], points[:, 2])
    return build_tin("ground", points[ground.tri.simplices]), ground


def test_rough_ground_inside_a_jagged_outline_agrees_with_a_fine_grid():
    (before, ground), (after, graded) = (triangulated(rough("", 700, seed, side=200)[1]) for seed in (1, 3))
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    star = (60 + 30 * (np.arange(60) % 2)) * np.array([np.cos(angles), np.sin(angles)]) + 100
    shape = shapely.Polygon(star.T, [np.array(square(90, 90, 7, 0))[:, :2]])
    x, y = np.meshgrid(*[np.arange(0.125, 200, 0.25)] * 2)
    change = (graded(x, y) - ground(x, y))[shapely.contains_xy(shape, x, y)]
    volumes = volumes_between(before, after, shape)
    assert volumes.sqft == pytest.approx(shape.area)
    assert (volumes.cut_cuft, volumes.fill_cuft) == pytest.approx(
        (-change[change < 0].sum() / 16, change[change > 0].sum() / 16), rel=0.001
    )


def test_a_surface_read_as_cells_has_its_own_heights_and_no_gaps():
    tin, ground = triangulated(rough("", 200, 3, side=100)[1])
    cells = GriddedTin(tin, 100)
    x, y = cells.grid.to_map(*np.meshgrid(*[np.arange(-1.5, 202)] * 2))
    np.testing.assert_allclose(cells.read(cells.grid.full_window.padded(2)), ground(x, y), atol=0.001)
