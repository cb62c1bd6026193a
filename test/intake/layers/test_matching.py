"""Layers, fields and values as people name them."""

import shlex
from datetime import date

import pytest
import shapely
from plan_forms_gis import (
    LOT,
    PARKING_AREA,
    ROOF_AREA,
    at,
    file_per_layer,
    frame,
    gpkg,
    kml_document,
    kml_polygon,
    projected,
    rect,
    renamed,
    shapefiles,
    site,
    under,
)
from plan_forms_reading import area_of, notes_of, roles_of

from planreview.core.base.errors import InputError
from planreview.core.base.parsing import Period
from planreview.core.intake.layers.names import parse_layer_name, suggests_role, surface_kind
from planreview.core.model.plan import Role

NAMES = {
    Role.SITE: "SITE|24-1187_Site|siteboundary|C-PROP-BNDY|Prop_Bndy|site_v2|Oak Drive Site Boundary",
    Role.PARCELS: "Parcel|tax parcels|C-PROP-LINE|V-PROP|Lot Lines|PL|EX P/L",
    Role.DISTURBED: "LOD|smith_lod|LimitsOfDisturbance|LIMITSOFWORK|limit_of_dist|C-GRAD-LIMT|C-EROS-LOD",
    Role.IMPERVIOUS_PROPOSED: "PROPIMP|24_017_Prop_Imp|C-PVMT-N|C-BLDG-OTLN-N|P-BLDG|E Main proposed roofs",
    Role.IMPERVIOUS_EXISTING: "ExImperv|Imperv_Exist|C-PVMT-E|V-BLDG|C-PVMT-D|pavement to be removed",
    Role.DRIVES: "Driveway CL|C-ROAD-CNTR-N",
    Role.CHANNELS: "ditches|C-STRM-DTCH|Waterway",
    Role.DRAINAGE_AREAS: "drainage_areas|catchments",
    Role.LAND_COVER: "landcover|Land Cover",
}
OTHERS = (
    "impervious|C-PVMT|parking_lot|undisturbed|do not disturb|wetland boundary|site_trees|adjacent parcels"
    "|C-PROP-ESMT|C-PVMT-MRKG-N|proposed building setback|proposed_pervious|C-SITE|ex and new pavement"
    "|Flow Path Proposed|Proposed Parking Light|Smith Residence|neighbour parcels|neighbouring parcels"
)


@pytest.mark.parametrize(
    ("name", "role"), [(name, role) for role, names in NAMES.items() for name in names.split("|")]
)
def test_a_name_gives_its_role(name, role):
    assert suggests_role(name)
    assert parse_layer_name(name).role is role


@pytest.mark.parametrize("name", OTHERS.split("|"))
def test_other_names_give_none(name):
    assert not suggests_role(name)


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("ASPHALT", "pavement"),
        ("Concrete sidewalk", "walk"),
        ("gravel drive", "gravel"),
        ("Bldg", "roof"),
        ("porous asphalt", "permeable"),
        ("permeable_approved", "permeable_approved"),
        ("Approved permeable pavers", "permeable_approved"),
        ("permeable, not approved", "permeable"),
        ("permeable approved pending", "permeable"),
        ("permeable approved?", "permeable"),
        ("non-permeable", None),
    ],
)
def test_kinds_of_surface(value, kind):
    assert surface_kind(value) == kind


@pytest.mark.parametrize(
    "project", ["smith", "Mill Road", "New Glarus Lot 4", "County Line Storage", "24-017"]
)
def test_a_projects_name_is_passed_over(project, read):
    layers = renamed(*(f"{project} {name}" for name in ("site", "LOD", "existing impervious")))
    plan = read(gpkg({name: layer[["geometry"]] for name, layer in layers.items()}))
    assert list(roles_of(plan).values()) == [Role.SITE, Role.DISTURBED, Role.IMPERVIOUS_EXISTING]
    assert {surface.kind for surface in plan.existing} == {"unspecified"}


def test_several_layers_share_a_role_and_name_their_surfaces(read):
    layers = renamed("site", "disturbed", "trees")
    plan = read(gpkg(layers | {"Proposed roofs": frame([ROOF_AREA]), "new_asphalt": frame([PARKING_AREA])}))
    assert {surface.kind: surface.shape.area for surface in plan.proposed} == {
        "roof": 14_600,
        "pavement": 8000,
    }
    assert roles_of(plan)["trees"] is None
    assert plan.existing is None


def test_an_impervious_layer_that_says_neither_is_not_guessed_at(read):
    plan = read(gpkg(renamed("site", "disturbed", "Impervious")))
    assert (plan.proposed, plan.existing) == (None, None)
    assert "--layer impervious_proposed=Impervious" in notes_of(plan, prominent=True)


def test_the_words_in_a_refusal_settle_it(read):
    files = gpkg(site(**{"Limits of Disturbance": frame([shapely.Polygon(rect(0, 0, 10, 10))])}))
    with pytest.raises(InputError, match="more than one") as refusal:
        read(files)
    choice = shlex.split(str(refusal.value).split("--layer ")[2].split(",")[0])[0]
    role, name = choice.split("=")
    assert read(files, layers={role: (name,)}).disturbed.area == 100
    assert read(files, layers={role: (name, "DISTURBED")}).disturbed.area == 60_100


def test_two_versions_of_a_layer_are_not_added_up(read):
    with pytest.raises(InputError, match="more than one layer for impervious_proposed"):
        read(gpkg(site(prop_imperv_v2=frame([ROOF_AREA]))))


def test_the_same_plan_in_two_formats_is_read_once(read):
    plan = read(gpkg(site()) | under("shp/", shapefiles(site())))
    assert len(plan.proposed) == 2
    assert "holds the same" in notes_of(plan)
    assert not notes_of(plan, prominent=True)


@pytest.mark.parametrize("ending", [".geojson", ".shp"])
def test_one_layer_with_a_field_for_the_role(ending, read):
    shapes = [shape for layer in site().values() for shape in layer.geometry]
    whole = frame(shapes, Layer=["Parcel", "LOD", "new roof", "new gravel"])
    plan = read(file_per_layer({"site plan": whole}, ending))
    assert (plan.site.area, plan.disturbed.area, area_of(plan.proposed)) == (120_000, 60_000, 22_600)
    assert "split into layers" in notes_of(plan)


def test_phases_add_up(read):
    layers = {f"LOD phase {n}": frame([shapely.Polygon(rect(10 * n, 0, 10 * n + 10, 10))]) for n in (1, 2)}
    assert read(gpkg({"site": site()["site"]} | layers)).disturbed.area == 200


def test_the_reviewers_choice_beats_the_applicants_and_the_office_adds_names(read):
    files = gpkg(renamed("A", "Erosion", "hard")) | {
        "application.toml": b"[layers]\nsite='A'\nimpervious_existing='hard'"
    }
    plan = read(files, layers={"impervious_existing": ()}, office_names={"disturbed": ("erosion",)})
    assert roles_of(plan) == {"A": Role.SITE, "Erosion": Role.DISTURBED, "hard": None}
    assert plan.existing is None
    with pytest.raises(InputError, match=r"Did you mean 'Erosion'.*Layers found: A, Erosion, hard"):
        read(files, layers={"disturbed": ("Erosoin",)})


def test_a_drive_is_a_line_or_a_surface_by_its_shape(read):
    line = shapely.LineString([at(0, 0), at(0, 130)])
    plan = read(
        gpkg(site(driveway=frame([line]), proposed_driveway=frame([shapely.Polygon(rect(0, 0, 10, 10))])))
    )
    assert ([drive.length for drive in plan.drives], area_of(plan.proposed)) == ([130], 22_700)
    assert read(gpkg(site(proposed_driveway=frame([])))).drives is None
    assert read(gpkg(site(drives=frame([shapely.LineString([*LOT, LOT[0]])])))).drives[0].length == 1400


def test_empty_means_none(read, each_engine):
    plan = read(gpkg(site(impervious_existing=frame([]), drives=frame([]))))
    assert (plan.existing, plan.drives, plan.channels) == ((), (), None)
    nothing = gpkg(site(disturbed=frame([])))
    assert read(nothing, allow_empty_disturbed=True).disturbed.is_empty
    assert read(nothing | {"Application.toml": b"declared_disturbed_sqft = 0"}).disturbed.is_empty


@pytest.mark.parametrize("write", [gpkg, shapefiles])
def test_fields_in_other_spellings(write, read, each_engine):
    existing = frame(
        [ROOF_AREA] * 3,
        Material=["Asphalt", None, "Brick"],
        YR_BUILT=[1995, None, 0],
        Demo=["Y", "no", "partly"],
        Connected=[True, False, True],
    )
    plan = read(write(site(impervious_existing=existing)))
    assert [(one.kind, one.built, one.removed, one.connected) for one in plan.existing] == [
        ("pavement", Period(date(1995, 1, 1), date(1995, 12, 31)), True, True),
        ("unspecified", None, False, False),
        ("brick", None, False, True),
    ]
    assert "'partly'" in notes_of(plan, prominent=True)
    assert "'yr_built' could not be read in 1 row" in notes_of(plan, prominent=True)


def test_a_date_field(read, each_engine):
    existing = frame([ROOF_AREA] * 2, built=[date(2001, 8, 21), None]).astype({"built": "datetime64[ms]"})
    built = [surface.built for surface in read(gpkg(site(impervious_existing=existing))).existing]
    assert built == [Period(date(2001, 8, 21), date(2001, 8, 21)), None]


def test_drainage_areas_keep_their_overlaps_and_fields(read):
    plan = read(gpkg(site(post_catchments=frame([ROOF_AREA] * 2, BasinName=["A", None]))))
    assert [area.fields for area in plan.drainage_areas] == [
        {"phase": "after", "basin_name": "A"},
        {"phase": "after"},
    ]


def test_placemarks_named_in_google_earth(read):
    lot, limits, impervious = (list(layer.geometry) for layer in projected("EPSG:4326").values())
    lot, limits, roof, parking = (
        f"<Placemark><name>{name}</name>{kml_polygon(shape)}</Placemark>"
        for name, shape in zip(
            ["Property line", "LOD", "Roof", "Gravel"], lot + limits + impervious, strict=True
        )
    )
    plan = read(
        {
            "smith site.kml": kml_document(
                f"{lot}{limits}<Folder><name>Proposed</name>{roof}{parking}</Folder>"
            )
        }
    )
    assert (plan.site.area, plan.disturbed.area) == pytest.approx((120_000, 60_000))
    assert {one.kind: round(one.shape.area) for one in plan.proposed} == {"roof": 14_600, "gravel": 8000}


@pytest.mark.parametrize(
    ("name", "role"),
    [
        *(
            (name, Role.IMPERVIOUS_PROPOSED)
            for name in (
                "Proposed Shed",
                "New Addition",
                "Proposed Bldg Addition",
                "C-N-PVMT",
                "C-PVMT-N-HATCH",
            )
        ),
        ("L.O.D.", Role.DISTURBED),
        ("Existing Barn", Role.IMPERVIOUS_EXISTING),
        ("C-E-BLDG", Role.IMPERVIOUS_EXISTING),
        ("Smith Residence Lot Lines", Role.PARCELS),
    ],
)
def test_buildings_and_status_letters(name, role):
    assert parse_layer_name(name).role is role


@pytest.mark.parametrize(
    "names",
    [("Proposed Heavy Duty Asphalt", "Proposed Light Duty Asphalt"), ("New Bldg North", "New Bldg South")],
)
def test_parts_of_one_surface_add_up(names, read):
    layers = {name: frame([shape]) for name, shape in zip(names, (ROOF_AREA, PARKING_AREA), strict=True)}
    assert area_of(read(gpkg(renamed("site", "disturbed", "trees") | layers)).proposed) == 22_600


def test_a_layer_that_is_often_paved_is_pointed_out(read):
    plan = read(gpkg(renamed("site", "disturbed", "Proposed Pool")))
    assert plan.proposed is None
    assert "'Proposed Pool' looks impervious" in notes_of(plan, prominent=True)


def test_disturbance_on_and_off_the_site_adds_up(read):
    beside = {"LOD Off-Site": frame([shapely.Polygon(rect(-20, 50, -10, 60))])}
    assert read(gpkg(renamed("site", "LOD_onsite", "trees") | beside)).disturbed.area == 60_100


def test_a_geojson_file_that_names_no_role_goes_by_its_layers_name(read):
    files = file_per_layer(site(), ".geojson")
    files["export1.geojson"] = files.pop("site.geojson")
    assert read(files).site.area == 120_000


def test_a_coded_surface_is_pointed_out(read):
    plan = read(gpkg(site(impervious_proposed=frame([ROOF_AREA], surface=[2]))))
    assert plan.proposed[0].kind == "unspecified"
    assert "field 'surface' could not be read in 1 row ('2')" in notes_of(plan, prominent=True)
