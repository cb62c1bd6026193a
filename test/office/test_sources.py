import zipfile

import geopandas
import pytest
from sites import box, write_layers, write_submission

import planreview
from planreview.core.base.errors import InputError
from planreview.core.jobs.county_layers import layer_statuses, preview_source
from planreview.core.jobs.review import review_again
from planreview.core.office.editing import save_settings
from planreview.core.office.settings import load_office
from planreview.core.office.sources import LayerSource, guess_fields

LOTS = [
    (box(0, 0, 203, 300), {"PARCELNO": "070812345678", "PropertyAddress": "12 Mill Rd", "Owner": "Private"}),
    (
        box(203, 0, 400, 300),
        {"PARCELNO": "070812345679", "PropertyAddress": "14 Mill Rd", "Owner": "Private"},
    ),
    (box(0, 300, 400, 600), {"PARCELNO": "070812345680", "PropertyAddress": None, "Owner": "Private"}),
]
WORK = [box(100, 100, 200, 200)]


@pytest.fixture(params=["pyogrio", "fiona"])
def engine(request, monkeypatch):
    monkeypatch.setenv("PLANREVIEW_ENGINE", request.param)


@pytest.fixture
def basins(tmp_path):
    shapes = [box(-50, -50, 150, 600), box(5000, 0, 6000, 600)]
    frame = geopandas.GeoDataFrame({"STATUS": ["retired", "current"]}, geometry=shapes, crs=8193)
    frame.to_crs(3071).to_file(tmp_path / "IDA_2024.shp")
    return tmp_path / "IDA_2024.shp"


def reviewed(tmp_path, settings, facts=None, **layers):
    (tmp_path / "office.toml").write_text(settings)
    plan = write_submission(tmp_path / "plan", facts, **{"disturbed": WORK} | layers)
    review = planreview.review(plan, tmp_path / "out", office=tmp_path / "office.toml")
    return review | {"found": {finding["rule"]: finding for finding in review["findings"]}}


def with_parcels(tmp_path, facts, lots=LOTS, **layers):
    write_layers(tmp_path / "Tax.gpkg", TaxParcels=lots)
    return reviewed(tmp_path, "[sources.parcels]\npath = 'Tax.gpkg'", facts, **layers)


@pytest.mark.parametrize(
    ("more", "inside"),
    [
        ("", 5000),
        ("where = \"STATUS = 'current'\"", 0),
        ("where = \"STATUS = 'current'\"\npartial = true", None),
    ],
)
def test_a_layer_is_read_under_its_own_name_and_filter(tmp_path, basins, engine, more, inside):
    review = reviewed(tmp_path, f"[sources.closed_watersheds]\npath = 'IDA_2024.shp'\n{more}")
    assert review["measures"]["disturbed_in_closed_watershed_sqft"] == inside


def test_a_zipped_layer_wins_over_the_reference_and_its_coverage(tmp_path, basins):
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        for part in tmp_path.glob("IDA_2024.*"):
            archive.write(part, part.name)
    far = box(9000, 0, 9100, 100)
    write_layers(
        tmp_path / "r.gpkg", closed_watersheds=WORK, coverage=[(far, {"layer": "closed_watersheds"})]
    )
    source = "[sources.closed_watersheds]\npath = 'download.zip'\nwhere = \"STATUS = 'current'\""
    review = reviewed(tmp_path, f"reference = 'r.gpkg'\n{source}")
    assert review["found"]["closed_watershed"]["status"] == "does_not_apply"


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("where = \"STATE = 'current'\"", "cannot be read.*STATUS"),
        ("where = \"STATUS = 'gone'\"", "every site would seem clear"),
        ("layer = 'basins'", "no layer 'basins'.*IDA_2024"),
        ("fields = { name = 'STATS' }", "no field 'STATS'. Did you mean 'STATUS'"),
        ("filter = 'x'", "sources.closed_watersheds has an unknown key, 'filter'"),
    ],
)
def test_a_faulty_source_is_refused_and_never_read_as_empty(tmp_path, basins, engine, more, said):
    with pytest.raises(InputError, match=said):
        reviewed(tmp_path, f"[sources.closed_watersheds]\npath = 'IDA_2024.shp'\n{more}")


@pytest.mark.parametrize("number", ["0708-123-4567-8", "008/0708-123-4567-8", "No. 0708 123 4567 8"])
def test_a_parcel_number_gives_the_site_and_the_strip_names_the_neighbor(tmp_path, engine, number):
    review = with_parcels(tmp_path, {"parcel_number": number}, site=None)
    assert (review["measures"]["site_sqft"], review["measures"]["strip_sqft"]) == (203 * 300, 2 * 100)
    message = review["found"]["five_foot_strip"]["message"]
    assert "070812345679 (14 Mill Rd)" in message
    assert "070812345680" not in message
    assert review["facts"]["site_address"] == "12 Mill Rd"


def test_numbers_that_lost_their_zeros_match_and_the_review_stands_alone(tmp_path):
    lots = [(shape, {"PIN": int(fields["PARCELNO"])}) for shape, fields in LOTS]
    with_parcels(tmp_path, {"parcel_number": "0708-123-4567-8 and 0708-123-4567-9"}, lots, site=None)
    (tmp_path / "Tax.gpkg").unlink()
    assert review_again(tmp_path / "out").measures["site_sqft"] == 400 * 300


def test_an_unknown_number_is_refused_rather_than_left_out(tmp_path):
    with pytest.raises(InputError, match="no number '0708-1'"):
        with_parcels(tmp_path, {"parcel_number": "070812345678, 0708-1"}, site=None)


def test_a_site_gives_its_parcels_and_no_owner_is_kept(tmp_path):
    review = with_parcels(tmp_path, {}, site=[box(0, 0, 400, 303)])  # 3 ft over the third, by another survey
    assert review["facts"]["parcel_number"] == "070812345678, 070812345679"
    assert b"Private" not in (tmp_path / "out/review.gpkg").read_bytes()


def test_a_number_that_the_map_contradicts_stays_with_a_warning(tmp_path):
    review = with_parcels(tmp_path, {"parcel_number": "070812345680"}, site=[box(0, 0, 203, 300)])
    assert review["facts"]["parcel_number"] == "070812345680"
    assert any(
        "put the site on 070812345678" in note["text"] for note in review["notes"] if note["prominent"]
    )


def test_fields_are_guessed_as_a_shapefile_cuts_them():
    assert guess_fields("parcels", ["OBJECTID", "PARCELNO", "PropertyAd"]) == {
        "parcel_number": "PARCELNO",
        "site_address": "PropertyAd",
    }


def test_a_preview_counts_and_warns_of_a_small_layer(basins, engine):
    seen = preview_source("closed_watersheds", LayerSource(basins, where="STATUS = 'current'"))
    assert (seen.summary, [row["status"] for row in seen.sample]) == ("1 of 2 shapes.", ["current"])
    assert "only part" in seen.cautions[0]
    assert "must hold polygons" not in preview_source("closed_watersheds", LayerSource(basins)).problem


def test_one_faulty_layer_hides_no_other(tmp_path, basins):
    held = {
        one.name: one
        for one in layer_statuses(
            None, {"lakes": LayerSource(tmp_path / "gone.shp"), "wetlands": LayerSource(basins)}
        )
    }
    assert "nothing at" in held["lakes"].problem
    assert held["wetlands"].description == "2 shapes in IDA_2024.shp."
    assert held["trout_streams"].text == "Missing. The distance to cold water is unknown."


def test_sources_are_written_changed_and_removed_around_the_offices_own_lines(tmp_path):
    path = tmp_path / "office.toml"
    path.write_text(
        "# Ours.\n[sources.lakes]\npath = 'a.shp'  # from the county\nwhere = 'X = "
        "1'\n\n[letterhead]\nname = 'N'\n"
    )
    parcels = {"path": "p.gpkg", "fields": {"parcel_number": "PIN"}}
    save_settings(
        path,
        {"sources.lakes": {"path": "a.shp", "partial": True}, "sources.parcels": parcels, "register": "r"},
    )
    assert load_office(path).sources == {
        "lakes": LayerSource(tmp_path / "a.shp", partial=True),
        "parcels": LayerSource(tmp_path / "p.gpkg", fields={"parcel_number": "PIN"}),
    }
    assert "path = 'a.shp'  # from the county" in path.read_text()
    save_settings(path, {"sources.lakes": None, "sources.parcels": None})
    assert (load_office(path).sources, load_office(path).letterhead.name) == ({}, "N")


def test_the_countys_own_files(shared, tmp_path):
    folder = shared / "data/dane/as_published"
    lakes = preview_source("lakes", LayerSource(folder / "YaharaLakes_DaneCty.shp"))
    assert (lakes.summary, lakes.source.fields, lakes.problem) == ("8 shapes.", {"name": "NAME"}, "")
    assert (
        preview_source("closed_watersheds", LayerSource(folder / "Yahara_intBasins.shp")).summary
        == "29 shapes."
    )
    city = f"path = '{folder / 'City_Limit.shp'}'\nvalues = {{ name = 'City of Madison' }}"
    assert reviewed(tmp_path, f"[sources.municipalities]\n{city}")["municipality"] == "City of Madison"
