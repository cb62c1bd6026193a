"""Reference layers as FEMA, the USGS and the state publish them."""

import json

import geopandas
import pytest
import shapely
from sites import FAR, box, line, write_layers, write_submission

from planreview.core.jobs.review import ReviewRequest, review_into
from planreview.core.model.findings import Status
from planreview.core.office.reference import FileReference
from planreview.core.office.settings import parse_office

HERE = box(-2000, -2000, 2000, 2000)


@pytest.fixture
def review(tmp_path):
    """The review of a small plan against whatever is in tmp_path/gis."""
    office = parse_office({"reference": "gis"}, tmp_path, "test")
    return lambda: review_into(
        tmp_path / "out", ReviewRequest((write_submission(tmp_path / "plan"),), office=office)
    )


def shoreland(review, folder, **layers):
    distant = {name: [FAR] for name in ("streams", "lakes", "wetlands", "floodplain")}
    write_layers(folder / "gis/reference.gpkg", **distant | layers)
    return next(
        item for item in review().guidance if "shoreland" in item.message or "floodplain" in item.message
    )


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"FLD_ZONE": "AE"}, "in a mapped floodplain"),
        ({"FLD_ZONE": "X"}, "outside the floodplain"),
        ({"SFHA_TF": "F"}, "outside the floodplain"),
        ({"FLD_ZONE": "D"}, "no map of floodplain"),
        ({"FLD_ZONE": "AREA NOT INCLUDED"}, "no map of floodplain"),
    ],
)
def test_femas_zones(fields, words, review, tmp_path):
    assert words in shoreland(review, tmp_path, floodplain=[(HERE, fields)]).message


@pytest.mark.parametrize(
    ("fields", "is_lake"),
    [
        ({"FType": 390}, True),
        ({"FType": 466}, False),
        ({"fcode": 46600}, False),
        ({"FTYPE": "SwampMarsh"}, False),
    ],
)
def test_a_marsh_is_no_lake(fields, is_lake, review, tmp_path):
    found = shoreland(review, tmp_path, lakes=[(box(600, 0, 700, 100), fields)])
    assert (found.status is Status.FLAG) is is_lake


def test_a_small_wetland_is_a_point(review, tmp_path):
    point = shapely.Point(box(250, 30, 251, 31).bounds[:2])  # 30 ft east of the work
    assert "30 ft from a mapped wetland" in shoreland(review, tmp_path, wetland_points=[point]).message


def test_field_names_cut_to_ten_letters(tmp_path):
    fields = {"LOCAL_WATE": ["Test Creek"], "TROUT_CLAS": ["CLASS II"]}
    streams = geopandas.GeoDataFrame(fields, geometry=[line((0, 0), (9, 9))], crs=8193)
    streams.to_file(tmp_path / "trout_streams.shp")
    (found,) = FileReference(tmp_path).features("trout_streams")
    assert (found.fields["name"], found.fields["trout_class"]) == ("Test Creek", "CLASS II")


@pytest.mark.parametrize(
    ("shape", "is_cut", "status"),
    [(FAR, False, Status.DOES_NOT_APPLY), (FAR, True, Status.UNKNOWN), (HERE, True, Status.FLAG)],
)
def test_a_download_cut_short_supports_only_a_yes(shape, is_cut, status, review, tmp_path):
    page = json.loads(geopandas.GeoDataFrame(geometry=[shape], crs=8193).to_json(to_wgs84=True))
    (tmp_path / "gis").mkdir()
    (tmp_path / "gis/closed_watersheds.geojson").write_text(
        json.dumps(page | {"exceededTransferLimit": is_cut})
    )
    found = review()
    assert found.finding("closed_watershed").status is status
    assert any("incomplete" in note.text for note in found.notes) is is_cut
