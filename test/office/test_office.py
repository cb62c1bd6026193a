"""The office file and the reference layers."""

from pathlib import Path

import geopandas
import pytest
import shapely
from sites import CORNER, box, line, write_layers

from planreview.core.base.errors import InputError
from planreview.core.office.reference import FileReference
from planreview.core.office.settings import load_office, parse_office


def office(tmp_path, text, encoding="utf-8"):
    (tmp_path / "office.toml").write_text(text, encoding)
    return load_office(tmp_path / "office.toml")


def test_paths_start_from_the_files_folder_however_windows_saved_it(tmp_path):
    loaded = office(
        tmp_path, 'Reference = "gis\\reference.gpkg"\r\n[screening]\r\ncold_water_ft = "1,500"', "utf-16"
    )
    assert (loaded.reference, loaded.screening.cold_water_ft) == (tmp_path / "gis/reference.gpkg", 1500)


def test_an_office_survives_being_stored_in_a_review(tmp_path):
    text = """
        dem = 'dem.tif'
        dem_units = 'm'
        jurisdiction = 'City of Verona'
        letterhead = {name = 'Office', address = ['One', 'Two'], logo = 'logo.png'}
        thresholds = {fee_per_disturbed_sqft = 0.0075}
        readings = {base_fees = 'add'}
        layer_names = {disturbed = ['Limits A', 'Limits B']}
    """
    loaded = office(tmp_path, text)
    assert parse_office(loaded.as_table(), Path("elsewhere"), "review.json") == loaded


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("referense = 'a'", "'reference'"),
        ("[thresholds]\nerosion_disturbed = 1", "'erosion_disturbed_sqft'"),
        ("[thresholds]\nfee_erosion = -1", "below zero"),
        ("[thresholds]\nfee_erosion = 'lots'", "not a number"),
        ("[readings]\nbase_fees = 'both'", "readings.base_fees is 'both'. Give one of highest, add"),
        ("[readings]\ndem = 'a.tif'", "Move it above"),
        ("extent_ft = [1, 2]", "west, south, east, north"),
        ("readings = 3", "square brackets"),
    ],
)
def test_a_faulty_setting_is_refused_with_its_remedy(text, words, tmp_path):
    with pytest.raises(InputError, match=words):
        office(tmp_path, text)


def test_a_folder_of_layers_as_the_state_publishes_them(tmp_path):
    stream = line((0, 0), (100, 0))
    fields = {"LOCAL_WATERBODY_NAME": ["Test Creek"], "TROUT_CLASS_CODE": ["CLASS II"]}
    published = geopandas.GeoDataFrame(fields, geometry=[stream], crs=8193).to_crs(3071)
    published.to_file(tmp_path / "Trout Streams.gpkg", layer="export")
    write_layers(tmp_path / "other.gpkg", parks=[box(0, 0, 9, 9)])

    reference = FileReference(tmp_path)

    (found,) = reference.features("trout_streams", box(40, -5, 60, 5).bounds)
    assert (found.fields["name"], found.fields["trout_class"]) == ("Test Creek", "CLASS II")
    assert found.shape.equals_exact(stream, 0.01)
    assert reference.features("trout_streams", box(40, 5, 60, 9).bounds) == []
    assert "parks" in reference.notes[0].text


def test_coverage_adds_up_across_the_files_of_a_folder(tmp_path):
    for name in ("closed_watersheds", "thermal_watersheds"):
        write_layers(
            tmp_path / f"{name}.gpkg",
            **{name: [box(0, 0, 9, 9)]},
            coverage=[(box(0, 0, 99, 99), {"layer": name})],
        )
    rows = FileReference(tmp_path).features("coverage")
    assert [row.fields["layer"] for row in rows] == ["closed_watersheds", "thermal_watersheds"]


def test_a_crossed_outline_keeps_both_its_halves(tmp_path):
    x, y = CORNER
    crossed = shapely.Polygon([(x, y), (x + 10, y + 10), (x + 10, y), (x, y + 10)])
    (found,) = FileReference(write_layers(tmp_path / "r.gpkg", wetlands=[crossed])).features("wetlands")
    assert found.shape.area == 50


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_unusable_reference_data_is_refused(tmp_path):
    geopandas.GeoDataFrame(geometry=[box(0, 0, 9, 9)]).to_file(tmp_path / "wetlands.shp")
    (tmp_path / "broken.gpkg").write_text("words")
    faults = {
        "missing.gpkg": "do not exist",
        "broken.gpkg": "Cannot read",
        "wetlands.shp": "no coordinate system",
        write_layers(tmp_path / "a.gpkg", wetlands=[line((0, 0), (9, 9))]).name: "must hold polygons",
        write_layers(tmp_path / "b.gpkg", parks=[box(0, 0, 9, 9)]).name: "name them",
    }
    for name, words in faults.items():
        with pytest.raises(InputError, match=words):
            FileReference(tmp_path / name).load_into_memory()
