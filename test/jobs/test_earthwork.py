"""`planreview earthwork`, against solids whose volumes are known and against a fine grid."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from landxml_files import PAD_CY, landxml, level, pad, rough, square, surface
from scipy.interpolate import LinearNDInterpolator

from planreview.cli.main import main
from planreview.core.base.errors import CanceledError, InputError
from planreview.core.base.progress import Progress
from planreview.core.gis import tin
from planreview.core.intake.formats import landxml as reading
from planreview.core.jobs.earthwork import measure_earthwork

METERS = {"units": '<Metric linearUnit="meter"/>'}


@pytest.fixture(scope="module")
def earthwork(tmp_path_factory):
    folder = tmp_path_factory.mktemp("landxml")

    def measure(*contents, existing=None, proposed=None, encoding="utf-8", **options):
        paths = [folder / f"{name}.xml" for name in "ab"[: len(contents)]]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content, encoding)
        return measure_earthwork(paths, existing, proposed, **options)

    return measure


def said(result):
    return " ".join(note.text for note in result.notes if note.prominent)


def test_a_pad_and_a_pit(earthwork):
    filled, dug = (earthwork(landxml(level(), pad(rise=rise))) for rise in (3, -3))
    assert (filled.cut_cy, filled.fill_cy, filled.highest_fill_ft, filled.notes) == (0, PAD_CY, 3, ())
    assert (dug.cut_cy, dug.fill_cy, dug.deepest_cut_ft, dug.overlap_sqft) == (PAD_CY, 0, 3, 10_000)


def test_cut_and_fill_on_one_face_do_not_cancel(earthwork):
    tilted = surface("FG", [(0, 0, 897), (90, 0, 903), (90, 60, 903), (0, 60, 897)])
    result = earthwork(landxml(level(), tilted))
    assert (result.cut_cy, result.fill_cy, result.earthwork_cy) == (150, 150, 300)  # 45 x 60 x 3 / 2


@settings(max_examples=6)
@given(st.integers(0, 1000))
def test_rough_ground_agrees_with_a_fine_grid(earthwork, seed):
    ground, graded = rough("EG", 400, seed), rough("FG", 300, seed + 1)
    x, y = np.meshgrid(*[np.arange(0.5, 500)] * 2)
    before, after = (
        LinearNDInterpolator(points[:, :2], points[:, 2])(x, y) for _, points in (ground, graded)
    )
    result = earthwork(landxml(surface(*ground), surface(*graded)))
    assert result.overlap_sqft == 250_000
    assert result.cut_cy == pytest.approx(np.maximum(before - after, 0).sum() / 27, rel=0.001)
    assert result.fill_cy == pytest.approx(np.maximum(after - before, 0).sum() / 27, rel=0.001)


def test_surfaces_that_share_every_edge_count_the_ground_once(earthwork):
    _, points = rough("EG", 600, 1, side=270)
    result = earthwork(landxml(surface("EG", points), surface("FG", points + np.array([0, 0, 0.5]))))
    assert (result.overlap_sqft, result.cut_cy, result.fill_cy) == (72_900, 0, 1350)


@pytest.mark.parametrize(
    "files",
    [
        [landxml(level(), pad(more='<F i="1">31 38 45</F><F i="1">3 10 17</F>'))],
        [landxml(level(), pad(more="<F>45 38 31</F>"))],
        [landxml(level(corner=(0, 0)), pad(corner=(0, 0)))],
        [landxml(level(), pad()).replace("<", "<x:").replace("<x:/", "</x:").replace("<x:?", "<?")],
        [landxml(level()), landxml(pad(scale=1200 / 3937), **METERS)],
        [landxml(level(scale=12), pad(scale=12), units='<Imperial linearUnit="inch"/>')],
    ],
    ids=["hidden faces", "a face twice", "local", "prefixed", "two files and two units", "inches"],
)
def test_each_way_of_writing_it_gives_the_same(files, earthwork):
    result = earthwork(*files, encoding="utf-16")
    assert (result.cut_cy, result.fill_cy, said(result)) == (0, PAD_CY, "")


def test_surfaces_of_one_name_go_by_their_files(earthwork):
    files = landxml(level("Surface1")), landxml(pad("Surface1"))
    assert earthwork(*files, existing="a", proposed="b.xml:Surface1").fill_cy == PAD_CY
    with pytest.raises(InputError, match=r"More than one.*'a\.xml:Surface1' \(2 faces\)"):
        earthwork(*files, existing="Surface1", proposed="b")


@pytest.mark.parametrize(
    ("finished", "words"),
    [
        (pad(base=900.99), ""),
        (pad(base=901), ""),
        (pad(base=901.01), "never meets it"),
        (pad(base=898.99, rise=-3), "1.01 ft below"),
        (pad(base=1000, rise=0), "never meets it"),
        (pad(base=1000.1, rise=0), "cannot be the same ground"),
        (pad(base=900 * 0.3048), "One seems to be in meters"),
        (pad(rise=0), "not a copy"),
        (pad(west=600), "lies under only 50.0%"),
        (pad().replace('"TIN"', '"TIN" area2DSurf="12000"'), "faces over 10,000 sq ft, but states 12,000"),
        (pad().replace('"TIN"', '"TIN" area2DSurf="10000.01"'), ""),
    ],
    ids=lambda value: value[:30],
)
def test_warnings(finished, words, earthwork):
    warnings = said(earthwork(landxml(level(), finished)))
    assert words in warnings if words else not warnings


WHOLE = landxml(level(), pad())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (WHOLE[:-300], "incomplete or damaged"),
        ("<kml/>", "not LandXML"),
        (WHOLE.replace("<LandXML", "<!DOCTYPE a><LandXML"), "DOCTYPE"),
        (landxml(level(), pad(), units=""), "no unit of length"),
        (landxml(level(), pad(more="<F>3 10 99</F>")), "point 99, which is missing"),
        (WHOLE.replace(" 903.0<", " nan<"), "not a number"),
        (WHOLE.replace(" 903.0<", "<"), "not a northing, an easting and a height"),
        (landxml(level(), surface("FG", square(0, 0, 9, 900), faces=[])), "no triangles"),
        (landxml(level(), pad(corner=(0, 0))), "do not overlap"),
        (landxml(level("Corridor surface"), pad()), "do not tell which is the existing ground"),
        (landxml(level(), pad("FG Subgrade")), "do not tell which is the finished grade"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals(content, words, earthwork):
    with pytest.raises(InputError, match=words):
        earthwork(content)


@pytest.mark.parametrize(("module", "limit", "size"), [(reading, "MAX_FACES", 7), (tin, "MAX_CROSSINGS", 20)])
def test_limits(module, limit, size, earthwork, monkeypatch):
    monkeypatch.setattr(module, limit, size)
    assert earthwork(WHOLE).fill_cy == PAD_CY
    monkeypatch.setattr(module, limit, size - 1)
    with pytest.raises(InputError, match=f"over the limit of {size - 1}"):
        earthwork(WHOLE)


def test_too_many_pairs_are_refused_before_any_is_cut(earthwork, monkeypatch):
    monkeypatch.setattr(tin, "MAX_CROSSINGS", 10_000)  # more than the first chunk has
    monkeypatch.setattr(tin, "intersect_pairs", lambda *_: pytest.fail("a pair was cut"))
    with pytest.raises(InputError, match="over the limit of 10,000 crossing"):
        earthwork(landxml(surface(*rough("EG", 1_500, 0)), surface(*rough("FG", 1_500, 1))))


def test_it_can_be_canceled_in_the_overlay(earthwork):
    words = []
    with pytest.raises(CanceledError):
        earthwork(WHOLE, progress=Progress(lambda _, said: words.append(said), lambda: len(words) > 0))


def test_the_command(tmp_path, capsys):
    (tmp_path / "a.xml").write_text(landxml(level("One"), pad("Two")))
    words = ["earthwork", str(tmp_path / "a.xml"), "--existing", "one", "--proposed"]
    assert main([*words, "Two", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["fill_cy"] == PAD_CY
    assert main([*words, "Two"]) == 0
    assert f"{PAD_CY} cu yd, up to 3.00 ft high" in capsys.readouterr().out
    assert main([*words, "One"]) == 1
    assert "given as both" in capsys.readouterr().err


def test_real_files(shared):
    folder = shared / "data/drawings"
    road = measure_earthwork(
        [folder / "corridor.xml"], "Corridor surface", "Basic_Road_Corridor_Surface_-_(1)"
    )
    assert (road.cut_cy, road.fill_cy, road.notes) == (17_823.9, 11_162.3, ())
    assert "cannot be the same ground" in said(measure_earthwork([folder / "subdivision.xml"], "EG", "FG"))
