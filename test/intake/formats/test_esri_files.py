"""Files from ArcGIS, its map servers and QGIS's own importer."""

import json
import math
import struct
from datetime import date
from itertools import chain

import pandas
import pytest
import shapely
from plan_forms_gis import (
    COURTYARD,
    IMPERVIOUS,
    LIMITS,
    LOT,
    PARKING,
    PARKING_AREA,
    ROOF,
    ROOF_AREA,
    at,
    collect,
    file_per_layer,
    frame,
    gpkg,
    gpkg_altered,
    rect,
    shapefiles,
    site,
    without,
    write_layers,
)
from plan_forms_reading import area_of, notes_of

from planreview.core.base.errors import InputError
from planreview.core.intake.formats.domains import apply_geodatabase_domains
from planreview.core.intake.layers.source import Records, geometry_array

WORDS = {1: "Roof", 2: "Gravel", 3: "Approved permeable pavement"}
KINDS = ["roof", "gravel", "permeable_approved"]
SURFACES = [ROOF_AREA, PARKING_AREA, shapely.Polygon(rect(200, 60, 280, 90))]


def esri(*features, **head):
    rows = [{"geometry": geometry, "attributes": attributes} for geometry, attributes in features]
    return json.dumps({"spatialReference": {"wkid": 8193}, "features": rows} | head).encode()


def rings(*corners):
    return {"rings": [[*ring, ring[0]] for ring in corners]}


ESRI_SITE = {"site.json": esri((rings(LOT[::-1]), {})), "disturbed.json": esri((rings(LIMITS[::-1]), {}))}


@pytest.mark.parametrize("roof", [(ROOF[::-1], COURTYARD), (COURTYARD, ROOF)], ids=["by the rule", "not"])
def test_esri_json_has_holes_however_its_rings_run(roof, read):
    plan = read(ESRI_SITE | {f"{IMPERVIOUS}.json": esri((rings(*roof, PARKING[::-1]), {}))})
    assert (plan.site.area, plan.disturbed.area, area_of(plan.proposed)) == (120_000, 60_000, 22_600)


@pytest.mark.parametrize(
    "curve", [{"c": [at(200, 100), at(150, 150)]}, {"a": [at(200, 100), at(150, 100), 0, 1]}]
)
def test_esri_jsons_arcs(curve, read):
    half_circle = {"curveRings": [[at(100, 100), curve, at(100, 100)]]}
    disturbed = read(ESRI_SITE | {"disturbed.json": esri((half_circle, {}))}).disturbed
    assert disturbed.area == pytest.approx(math.pi * 50**2 / 2, abs=0.01)
    assert disturbed.bounds[3] == pytest.approx(at(150, 150)[1])


@pytest.mark.parametrize(
    "flag", [{"exceededTransferLimit": True}, {"properties": {"exceededTransferLimit": True}}]
)
def test_a_download_cut_at_the_servers_limit_is_refused(flag, read):
    files = file_per_layer(site(), ".geojson")
    page = json.loads(files["disturbed.geojson"])
    with pytest.raises(InputError, match=r"disturbed\.geojson is incomplete"):
        read(files | {"disturbed.geojson": json.dumps(page | flag).encode()})
    whole = json.dumps(page | {"exceededTransferLimit": False}).encode()
    assert read(files | {"disturbed.geojson": whole}).disturbed.area == 60_000


def coded_geopackage():
    return gpkg_altered(
        site(impervious_proposed=frame(SURFACES, surface=[*WORDS])),
        ("CREATE TABLE gpkg_data_columns (table_name, column_name, constraint_name)",),
        ("INSERT INTO gpkg_data_columns VALUES (?, 'surface', 'kinds')", [IMPERVIOUS]),
        ("CREATE TABLE gpkg_data_column_constraints (constraint_name, constraint_type, value, description)",),
        *(
            ("INSERT INTO gpkg_data_column_constraints VALUES ('kinds', 'enum', ?, ?)", row)
            for row in WORDS.items()
        ),
    )


def coded_shapefile():
    return shapefiles(
        site(impervious_proposed=frame(SURFACES, surface=[*WORDS], d_surface=[*WORDS.values()]))
    )


def coded_esri_json():
    domain = {"codedValues": [{"code": code, "name": name} for code, name in WORDS.items()]}
    features = [(rings(shape.exterior.coords[:]), {"SURFACE": n}) for n, shape in enumerate(SURFACES, 1)]
    return ESRI_SITE | {f"{IMPERVIOUS}.json": esri(*features, fields=[{"name": "SURFACE", "domain": domain}])}


@pytest.mark.parametrize("form", [coded_geopackage, coded_shapefile, coded_esri_json])
def test_a_domains_codes_are_read_as_their_words(form, read):
    plan = read(form())
    assert [surface.kind for surface in plan.proposed] == KINDS
    assert "the codes in 'surface'" in notes_of(plan)


def test_a_geodatabase_with_a_domain(read):
    ogr = pytest.importorskip("osgeo.ogr", reason="only GDAL's bindings can write a domain")
    ogr.UseExceptions()

    def write(folder):
        write_layers(
            site(impervious_proposed=frame(SURFACES, surface=[*map(str, WORDS)])),
            folder / "a.gdb",
            "OpenFileGDB",
        )
        with ogr.Open(str(folder / "a.gdb"), update=1) as source:
            layer = source.GetLayerByName(IMPERVIOUS)
            old = layer.GetLayerDefn().GetFieldDefn(0)
            codes = {str(code): name for code, name in WORDS.items()}
            source.AddFieldDomain(ogr.CreateCodedFieldDomain("Kinds", "", old.GetType(), ogr.OFSTNone, codes))
            field = ogr.FieldDefn("surface", old.GetType())
            field.SetDomainName("Kinds")
            layer.AlterFieldDefn(0, field, ogr.ALTER_DOMAIN_FLAG)

    assert [surface.kind for surface in read(collect(write)).proposed] == KINDS


WINGS = [(50, 100, 100, 200), (120, 100, 200, 200), (100, 100, 120, 130), (100, 150, 120, 200)]


def roof_triangles():
    """The roof round its courtyard, a floor under one wing, and a wall."""
    quads = [[(x, y, 930) for x, y in rect(*wing)] for wing in WINGS]
    quads += [[(x, y, 910) for x, y in rect(*WINGS[0])]]
    quads += [[(*at(50, y), z) for y, z in ((100, 910), (200, 910), (200, 930), (100, 930))]]
    return [triangle for a, b, c, d in quads for triangle in ((a, b, c), (a, c, d))]


def test_a_multipatch_covers_the_ground_under_it(read, each_engine):
    points = [corner for triangle in roof_triangles() for corner in triangle]
    x, y, z = zip(*points, strict=True)
    box, parts = (min(x), min(y), max(x), max(y)), len(points) // 3
    body = struct.pack(
        f"<i4d2i{2 * parts}i", 31, *box, parts, len(points), *range(0, len(points), 3), *[1] * parts
    )
    body += struct.pack(f"<{3 * len(points) + 2}d", *chain(*zip(x, y, strict=True)), min(z), max(z), *z)
    head = struct.pack(">7i", 9994, *[0] * 5, 54 + len(body) // 2) + struct.pack(
        "<2i8d", 1000, 31, *box, *[0] * 4
    )
    files = without(shapefiles(site(impervious_proposed=frame([ROOF_AREA]))), f"{IMPERVIOUS}.shx")
    plan = read(files | {f"{IMPERVIOUS}.shp": head + struct.pack(">2i", 1, len(body) // 2) + body})
    assert area_of(plan.proposed) == 14_600


@pytest.mark.filterwarnings("ignore:Registering non-standard")
@pytest.mark.parametrize(("driver", "name"), [("OpenFileGDB", "a.gdb"), ("GPKG", "a.gpkg")])
def test_a_database_of_multipatches(driver, name, read):
    ogr = pytest.importorskip("osgeo.ogr", reason="only GDAL's bindings can write a multipatch")
    ogr.UseExceptions()
    rings = (",".join(" ".join(map(str, point)) for point in (*face, face[0])) for face in roof_triangles())

    def write(folder):
        write_layers({title: site()[title] for title in ("site", "disturbed")}, folder / name, driver)
        with ogr.Open(str(folder / name), update=1) as source:
            layer = source.CreateLayer(IMPERVIOUS, source.GetLayer(0).GetSpatialRef(), ogr.wkbTINZ)
            roof = ogr.Feature(layer.GetLayerDefn())
            roof.SetGeometry(
                ogr.CreateGeometryFromWkt(f"TIN Z ({','.join(f'(({ring}))' for ring in rings)})")
            )
            layer.CreateFeature(roof)

    assert area_of(read(collect(write)).proposed) == pytest.approx(14_600, abs=0.1)


def test_a_subtype_has_its_own_name_and_domain():
    domain = (
        "<D><DomainName>Paving</DomainName><CodedValue><Name>Gravel</Name><Code>1</Code></CodedValue></D>"
    )
    table = (
        "<T><Name>paved</Name><SubtypeFieldName>TYPE</SubtypeFieldName><Subtype><SubtypeName>Drive</SubtypeName>"
        "<SubtypeCode>7</SubtypeCode><SubtypeFieldInfo><FieldName>Surface</FieldName>"
        "<DomainName>Paving</DomainName></SubtypeFieldInfo></Subtype></T>"
    )
    rows = [{"type": "7", "surface": "1"}, {"type": "8", "surface": "1"}]
    found = apply_geodatabase_domains(
        Records(geometry_array([None] * 2), rows), "paved", [domain, table], "a.gdb"
    )
    assert found.fields == [{"type": "Drive", "surface": "Gravel"}, {"type": "8", "surface": "1"}]


@pytest.mark.parametrize(
    ("built", "first"),
    [
        *((blank, None) for blank in ("1899-12-30", "12/31/1899", "1900-01-01T00:00:00", "-2208988800000")),
        ("1900-01-02", date(1900, 1, 2)),
        ("1900", date(1900, 1, 1)),
    ],
)
def test_a_databases_blank_is_no_date(built, first, read):
    plan = read(gpkg(site(impervious_existing=frame([PARKING_AREA], built=[built]))))
    assert (plan.existing[0].built and plan.existing[0].built.first) == first
    assert ("placeholder" in notes_of(plan, prominent=True)) == (first is None)


def test_qgiss_import_of_a_drawing_is_read_by_the_drawings_layers(read):
    def ring(corners):
        return shapely.LineString([*corners, corners[0]])

    polylines = [  # the shape, its layer, space, block and width
        (ring(LOT), "site", 0, -1, 1.5),
        (ring(LIMITS), "disturbed", 0, -1, 0),
        (ring(rect(310, 10, 390, 90)), "disturbed", 1, -1, 0),
        (ring(rect(310, 110, 390, 190)), "disturbed", 0, 31, 0),
        (ring(rect(310, 210, 390, 290)), "LOD", 0, -1, 0),
        (shapely.LineString([at(240, 100), at(240, 200)]), IMPERVIOUS, 0, -1, 80),
    ]
    shapes, *columns = zip(*polylines, strict=True)
    tables = {
        "polylines": frame(shapes, **dict(zip(("layer", "space", "block", "width"), columns, strict=True))),
        "hatches": frame([ROOF_AREA], layer=[IMPERVIOUS]),
        "lines": frame([shapely.LineString(LOT[:2])], layer=["C-TOPO"]),
    }

    def write(folder):
        import pyogrio

        write_layers(tables, folder / "plan.gpkg")
        for name, rows in {"drawing": {"path": ["a.dwg"]}, "layers": {"name": ["LOD"], "flags": [1]}}.items():
            pyogrio.write_dataframe(pandas.DataFrame(rows), folder / "plan.gpkg", layer=name)

    plan = read(collect(write))
    assert (plan.site.area, plan.disturbed.area, area_of(plan.proposed)) == (120_000, 60_000, 22_600)
