"""Packaging, damage, limits, and files that point elsewhere."""

import hashlib
import io
import json
import os
import random
import struct
import sys
import zipfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plan_forms_cad import dxf, outlines
from plan_forms_gis import (
    ROOF_AREA,
    collect,
    file_per_layer,
    frame,
    gpkg,
    gpkg_altered,
    kml,
    kml_document,
    shapefiles,
    site,
    under,
    without,
    write_layers,
    written,
    zipped,
)
from plan_forms_reading import area_of, notes_of, read_path, roles_of

from planreview.core.base.errors import CanceledError, InputError
from planreview.core.base.progress import Progress
from planreview.core.intake import files, limits
from planreview.core.intake.files import received_files
from planreview.core.intake.formats.archives import inflate
from planreview.core.intake.plan_reader import read_plan
from planreview.core.intake.settings import IntakeSettings
from planreview.core.intake.submission import open_submission

SHAPEFILES, GEOPACKAGE = shapefiles(site()), gpkg(site())
GEODATABASE = collect(lambda folder: write_layers(site(), folder / "plan.gdb", "OpenFileGDB"))
SAMPLES = {
    "impervious_proposed.shp": SHAPEFILES,
    "impervious_proposed.dbf": SHAPEFILES,
    "plan.gpkg": GEOPACKAGE,
    "plan.dxf": dxf(*outlines()),
    "plan.kml": {"plan.kml": kml()},
    "impervious_proposed.geojson": file_per_layer(site(), ".geojson"),
    "plan.zip": {"plan.zip": zipped(SHAPEFILES)},
    max(name for name in GEODATABASE if name.endswith(".gdbtable")): GEODATABASE,
}


def test_files_are_hashed_and_left_as_they_were(tmp_path):
    sent = under("GIS #1! 50%/", GEOPACKAGE) | {"cover.pdf": b"%PDF"}
    litter = {
        "out/review.json": b"{}",
        "out/review.gpkg": GEOPACKAGE["plan.gpkg"],
        "out/inputs.zip": b"",
        ".writing-1/a.gpkg": b"",
    }
    folder = written(sent | litter, tmp_path)
    plan = read_path(folder)
    assert {file.name: file.sha256 for file in plan.files} == {
        name: hashlib.sha256(data).hexdigest() for name, data in sent.items()
    }
    assert {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    } == sent | litter


def test_loose_files_bring_their_sidecars(tmp_path):
    folder = written(
        under("smith_", SHAPEFILES) | under("jones_", SHAPEFILES) | {"smith.toml": b"plat = true"}, tmp_path
    )
    assert len(received_files(folder / "smith_site.shp")) == 5
    with open_submission(
        [folder / name for name in ("smith_site.shp", "smith_disturbed.shp", "smith.toml")]
    ) as found:
        assert (found.name, len(found.files), found.application.facts) == ("smith", 11, {"plat": True})
        assert read_plan(found, IntakeSettings()).disturbed.area == 60_000


def test_a_geodatabase_by_itself(tmp_path):
    assert read_path(written(GEODATABASE, tmp_path) / "plan.gdb").disturbed.area == pytest.approx(60_000)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("share", [0, 0.3, 0.6, 0.9])
def test_a_file_cut_short_is_refused(name, share, read, each_engine):
    content = SAMPLES[name][name]
    with pytest.raises(InputError):
        read(SAMPLES[name] | {name: content[: int(share * len(content))]})


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_a_refusal_or_a_valid_plan(name, read):
    chance = random.Random(name)
    for _ in range(25):
        content = bytearray(SAMPLES[name][name])
        for _ in range(2):
            content[chance.randrange(len(content))] = chance.choice(b"\0\xff019-e \n")
        try:
            assert read(SAMPLES[name] | {name: bytes(content)}).disturbed.is_valid
        except InputError as refusal:
            assert str(refusal).endswith(".")


def test_a_geodatabase_that_lost_a_table_is_refused(read, each_engine):
    with pytest.raises(InputError, match="'impervious_proposed' cannot be read"):
        read(without(GEODATABASE, "b.gdbtable", "b.gdbtablx"))


def test_a_stale_index_is_rebuilt(read):
    earlier = shapefiles(site(impervious_proposed=frame([ROOF_AREA])))["impervious_proposed.shx"]
    assert area_of(read(SHAPEFILES | {"impervious_proposed.shx": earlier}).proposed) == 22_600


def test_a_deleted_row_is_left_out_in_sight(read, each_engine):
    table = bytearray(SHAPEFILES["impervious_proposed.dbf"])
    table[struct.unpack_from("<H", table, 8)[0]] = ord("*")
    plan = read(SHAPEFILES | {"impervious_proposed.dbf": bytes(table)})
    assert area_of(plan.proposed) == 8000
    assert "marked as deleted" in notes_of(plan, prominent=True)


@pytest.mark.parametrize("lost", [(".shp",), (".shp", ".shx")])
def test_a_layer_that_lost_its_shapes_is_refused(lost, read):
    with pytest.raises(InputError, match=r"without its \.shp"):
        read(without(SHAPEFILES, *(f"proposed{ending}" for ending in lost)))


def test_a_damaged_shape_is_not_taken_for_a_blank(read, each_engine):
    with pytest.raises(InputError, match="cannot be read"):
        read(
            gpkg_altered(site(), ("UPDATE impervious_proposed SET geom = substr(geom, 1, 60) WHERE fid = 2",))
        )


@pytest.mark.parametrize(
    ("name", "most", "content"),
    [
        ("MAX_FILES", 15, zipped(SHAPEFILES)),
        ("MAX_FILES", 15, SHAPEFILES),
        ("MAX_UNPACKED_BYTES", sum(map(len, SHAPEFILES.values())), zipped(SHAPEFILES)),
        ("MAX_NESTED_ZIPS", 2, zipped({"a.zip": zipped(SHAPEFILES)})),
        ("MAX_NESTED_FOLDERS", 2, under("a/b/", GEOPACKAGE)),
        ("MAX_LAYERS", 3, GEOPACKAGE),
        ("MAX_FEATURES", 2, GEOPACKAGE),
        ("MAX_FEATURES", 2, SHAPEFILES),
        ("MAX_FEATURES", 3, SAMPLES["plan.dxf"]),
        ("MAX_VERTICES", 15, GEOPACKAGE),
        ("MAX_VERTICES", 15, SAMPLES["plan.dxf"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_admits_its_own_figure(name, most, content, read, monkeypatch):
    monkeypatch.setattr(limits, name, most)
    assert read(content).site.area == 120_000
    monkeypatch.setattr(limits, name, most - 1)
    with pytest.raises(InputError, match=f"limit of {most - 1:,}"):
        read(content)


def test_a_zip_that_understates_its_size_is_refused(read):
    content = bytearray(zipped({"a.dxf": bytes(1_000_000)}))
    struct.pack_into("<I", content, content.rindex(b"PK\1\2") + 24, 10)
    with pytest.raises(InputError, match="damaged"):
        read(bytes(content))


def test_a_locked_zip_is_refused(read):
    content = bytearray(zipped(GEOPACKAGE))
    content[zipfile.ZipFile(io.BytesIO(content)).start_dir + 8] |= 1
    with pytest.raises(InputError, match="password"):
        read(bytes(content))


def test_a_zips_names_never_become_paths(read, tmp_path):
    with pytest.raises(InputError, match="leads outside"):
        read(zipped(under("../", GEOPACKAGE)))
    assert read(zipped(under(f"{tmp_path}/", GEOPACKAGE))).site.area == 120_000
    assert not list(tmp_path.iterdir())


@given(
    st.lists(st.sampled_from([b"roof", b"0.125", b"\0\0", b"x", bytes(range(200, 256))]), max_size=300),
    st.integers(0, 9),
)
def test_deflate64_agrees_with_zlib_where_the_formats_do(pieces, level):
    content = b"".join(piece + bytes([index % 251]) for index, piece in enumerate(pieces))  # no match of 258
    assert inflate(zlib.compress(content, level, wbits=-15), len(content)) == content


def test_deflate64s_long_matches_and_distances():
    def extra(value, bits):
        return f"{value:0{bits}b}"[::-1]

    a, b, long_match = (f"{code:08b}" for code in (0x30 + ord("a"), 0x30 + ord("b"), 0b11000101))
    stream = "110" + b + a + long_match + extra(49_997, 16) + "00000"  # 50,000 bytes from 1 back
    stream += long_match + extra(0, 16) + "11111" + extra(50_002 - 49_153, 14) + "0000000"  # 3 from the start
    packed = int(stream[::-1], 2).to_bytes(len(stream) // 8 + 1, "little")
    assert inflate(packed, 50_005) == b"b" + b"a" * 50_001 + b"baa"
    with pytest.raises(ValueError, match="wrong size"):
        inflate(packed, 10)


@pytest.mark.parametrize("ending", [".shp", ".gpkg", ".geojson", ".kml", ".dxf"])
def test_a_disguised_file_cannot_open_another(ending, read, tmp_path):
    other = written(GEOPACKAGE, tmp_path) / "plan.gpkg"
    layer = f'<OGRVRTLayer name="disturbed"><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer>'
    pointer = f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"
    with pytest.raises(InputError, match="is not"):
        read(shapefiles({"site": site()["site"]}) | {f"disturbed{ending}": pointer.encode()})


def test_links_are_not_followed(read, tmp_path):
    other = written({"other.kml": kml()}, tmp_path) / "other.kml"
    link = f"<NetworkLink><Link><href>{other}</href></Link></NetworkLink>"
    with pytest.raises(InputError, match="Links are not followed"):
        read({"plan.kml": kml_document(link)})
    with pytest.raises(InputError, match="XML entities"):
        read({"plan.kml": f'<!DOCTYPE kml [<!ENTITY a SYSTEM "{other}">]><kml>&a;</kml>'.encode()})
    member = {"crs": {"type": "link", "properties": {"href": str(other)}}}
    linked = {
        name: json.dumps(json.loads(data) | member).encode()
        for name, data in file_per_layer(site(), ".geojson").items()
    }
    assert read(linked).site.area == 120_000
    other.with_name("link.kml").symlink_to(other)
    with pytest.raises(InputError, match="is a link"):
        read_path(other.parent)


def test_a_link_within_a_kmz_leaves_nothing_out(read):
    index = kml_document("<NetworkLink><Link><href>layers/plan.kml</href></Link></NetworkLink>")
    plan = read({"plan.kmz": zipped({"doc.kml": index, "layers/plan.kml": kml()})})
    assert (round(plan.site.area), notes_of(plan, prominent=True)) == (120_000, "")


def viewed(query):
    layers = site()
    layers["stored"] = layers.pop("disturbed")
    return gpkg_altered(
        layers,
        (f"CREATE VIEW disturbed AS {query}",),
        ("INSERT INTO gpkg_contents (table_name, data_type, srs_id) VALUES ('disturbed', 'features', 8193)",),
        ("INSERT INTO gpkg_geometry_columns VALUES ('disturbed', 'geom', 'POLYGON', 8193, 0, 0)",),
    )


def test_only_a_plain_view_is_read(read, monkeypatch):
    assert read(viewed("SELECT fid, geom FROM stored")).disturbed.area == 60_000
    monkeypatch.setattr("planreview.core.intake.formats.databases._MAX_SQL_STEPS", 100_000)
    counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
    endless = f"{counting} SELECT i AS fid, geom FROM n, stored"
    slow_column = f"SELECT fid, geom, ({counting} SELECT max(i) FROM n) FROM stored"
    for query in (endless, slow_column, "SELECT fid, geom, ST_Area(geom) AS area FROM stored"):
        with pytest.raises(InputError, match="Export"):
            read(viewed(query))


def test_only_a_geotiff_is_passed_on_and_only_as_a_copy(tmp_path, read):
    folder = written(
        GEOPACKAGE | {"Finished Grade.TIF": b"II*\0", "Finished Grade.TIF.ovr": b"<VRTDataset/>"}, tmp_path
    )
    with open_submission(folder) as submission:
        surface = read_plan(submission, IntakeSettings()).proposed_surface
        assert [path.read_bytes() for path in surface.parent.iterdir()] == [b"II*\0"]
    assert not surface.exists()
    for name in ("proposed_surface.tif", "proposed_surface.vrt"):
        with pytest.raises(InputError, match="not a GeoTIFF"):
            read(GEOPACKAGE | {name: b"<VRTDataset/>"})
    assert roles_of(read(GEOPACKAGE | {"site.tif": b"II*\0"}))["site.tif"] is None


def test_reading_can_be_canceled(tmp_path):
    with (
        pytest.raises(CanceledError),
        open_submission(written(zipped(SHAPEFILES), tmp_path), Progress(is_canceled=lambda: True)),
    ):
        pytest.fail("opened")


def test_a_still_inbox_is_listed_once_and_a_new_sidecar_is_seen(tmp_path, monkeypatch):
    folder = written(without(SHAPEFILES, ".prj"), tmp_path)
    os.utime(folder, (0, 0))
    listings, listdir = [], os.listdir
    monkeypatch.setattr(files.os, "listdir", lambda path: listings.append(path) or listdir(path))
    monkeypatch.setattr(files.time, "time", lambda: 1000.0)
    assert [len(received_files(folder / f"{name}.shp")) for name in site()] == [4, 4, 4]
    assert len(listings) == 1
    (folder / "SITE.Prj").write_bytes(SHAPEFILES["site.prj"])
    assert "SITE.Prj" in received_files(folder / "site.shp")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize(
    ("ending", "content"),
    [(".gpkg", GEOPACKAGE["plan.gpkg"]), (".zip", zipped(SHAPEFILES))],
    ids=["gpkg", "zip"],
)
def test_a_name_that_is_not_utf8_can_be_printed(ending, content, tmp_path):
    path = tmp_path / (os.fsdecode(b"caf\xe9") + ending)
    path.write_bytes(content)
    with open_submission(path) as found:
        assert found.name.encode() == rb"caf\udce9"
        assert read_plan(found, IntakeSettings()).disturbed.area == 60_000


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_geodatabase_whose_name_is_not_utf8(tmp_path):
    folder = (written(GEODATABASE, tmp_path) / "plan.gdb").rename(tmp_path / os.fsdecode(b"caf\xe9.gdb"))
    assert {name.split("/")[0].encode() for name in received_files(folder)} == {rb"caf\udce9.gdb"}


def test_an_index_without_its_shapes_is_refused(read):
    with pytest.raises(InputError, match=r"impervious_proposed\.shx came without its \.shp"):
        read(without(SHAPEFILES, "proposed.shp", "proposed.dbf"))


@pytest.mark.parametrize(
    ("name", "is_prominent"), [("existing_roofs.gml", True), ("LOD.geojsonl", True), ("site.dwg", False)]
)
def test_an_unread_file_named_like_a_missing_layer_is_prominent(name, is_prominent, read):
    plan = read(SHAPEFILES | {name: b"?"})
    assert f"Not read: {name}" in notes_of(plan)
    assert (name in notes_of(plan, prominent=True)) is is_prominent


def test_a_geodatabase_with_m_values_raises_no_warning(tmp_path, recwarn):
    gdal = pytest.importorskip("osgeo.gdal")
    with gdal.ExceptionMgr():
        source = written(GEOPACKAGE, tmp_path) / "plan.gpkg"
        gdal.VectorTranslate(str(tmp_path / "m.gdb"), str(source), format="OpenFileGDB", dim="XYZM")
    assert read_path(tmp_path / "m.gdb").site.area == pytest.approx(120_000, abs=0.5)
    assert not [warning for warning in recwarn if "Measured" in str(warning.message)]
