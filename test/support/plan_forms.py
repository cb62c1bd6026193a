"""One site in 53 forms. Each must be refused with its cause named, or measure in square feet:

site 120,000; disturbed 60,000, of which 600 is in the five-foot strip; roof 14,600 and gravel 8,000.
"""

import io
import json
import struct
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

import shapely
from plan_forms_cad import (
    block,
    dxf,
    entity,
    hatch,
    line,
    moved_outlines,
    mpolygon,
    outlines,
    polyline,
    vertices,
)
from plan_forms_gis import (
    BOWED_LIMITS,
    BULGE,
    COUNTY_FEET,
    COURTYARD,
    DISTURBED,
    IMPERVIOUS,
    LIMITS,
    LOT,
    PARKING,
    PARKING_AREA,
    ROOF,
    ROOF_AREA,
    SITE,
    X0,
    Y0,
    Files,
    at,
    collect,
    esri_wkt,
    file_per_layer,
    frame,
    gpkg,
    gpkg_with_arcs,
    kml,
    project,
    projected,
    rect,
    renamed,
    reshaped,
    shapefiles,
    site,
    under,
    with_prj,
    without,
    write_layers,
    zipped,
)

Build = Callable[[], Files | bytes]  # a folder's files, or a zip's bytes


@dataclass(frozen=True)
class Form:
    """One way of sending the site, and what a reader must make of it."""

    name: str
    odd: str
    build: Build
    tolerance: float | None = None
    cause: str = ""


FORMS: list[Form] = []


def same(odd: str, tolerance: float = 0.1) -> Callable[[Build], Build]:
    """Register a form that must give the reference answer."""

    def register(build: Build) -> Build:
        FORMS.append(Form(build.__name__, odd, build, tolerance=tolerance))
        return build

    return register


def refused(cause: str, odd: str) -> Callable[[Build], Build]:
    """Register a form that must be refused with a message naming the cause."""

    def register(build: Build) -> Build:
        FORMS.append(Form(build.__name__, odd, build, cause=cause))
        return build

    return register


# Formats and packaging


@same("Nothing: one GeoPackage with three layers.")
def gpkg_plain() -> Files:
    return gpkg(site())


@same("Nothing: three shapefiles at the top of a zip.")
def shp_zip() -> bytes:
    return zipped(shapefiles(site()))


@same("A zipped File Geodatabase, which snaps coordinates to its own grid.")
def gdb_zip() -> bytes:
    return zipped(collect(lambda folder: write_layers(site(), folder / "plan.gdb", "OpenFileGDB")))


@same("Longitude and latitude rounded to seven decimals.", tolerance=20)
def geojson_wgs84() -> Files:
    return file_per_layer(projected("EPSG:4326"), ".geojson", RFC7946="YES")


@same("One KML folder for each layer; fiona has the driver switched off.")
def kml_folders() -> Files:
    return {"plan.kml": kml()}


@same("The KML zipped as Google Earth saves it.")
def kmz() -> Files:
    return {"plan.kmz": zipped({"doc.kml": kml()})}


@same("Two folders deep, with a Mac's ._*.shp stubs and a cover note.")
def zip_nested_mac() -> bytes:
    files = shapefiles(site())
    stub = struct.pack(">II16sH", 0x00051607, 0x00020000, b"Mac OS X".ljust(16), 0)
    stubs = under("__MACOSX/Lot 4/GIS/._", dict.fromkeys(files, stub))
    return zipped(under("Lot 4/GIS/", files) | stubs | {"Lot 4/readme.txt": b"See attached.\n"})


@same("Entry names use backslashes, as older PowerShell writes them.")
def zip_backslashes() -> bytes:
    return zipped(under("Submittal\\GIS\\", shapefiles(site())))


@same("A zip holding one zip for each layer.")
def zip_of_zips() -> bytes:
    return zipped({f"{name}.zip": zipped(shapefiles({name: g})) for name, g in site().items()})


@same("Deflate64, which GDAL reads and Python's zipfile does not.")
def zip_deflate64() -> bytes:
    # A level-0 deflate stream is also valid Deflate64, so only the method changes.
    data = bytearray(zipped(shapefiles(site()), level=0))
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        central = archive.start_dir
        for entry in archive.infolist():
            data[entry.header_offset + 8] = data[central + 10] = 9
            central += 46 + len(entry.filename)
    return bytes(data)


@same("No .shx; rebuild it in a copy and check the count against the .dbf.")
def shp_no_shx() -> Files:
    return without(shapefiles(site()), ".shx")


# Coordinate systems


@same("The older NAD_1983_HARN_Adj_WI_Dane_Feet, which has no EPSG code.")
def prj_adj_wi_dane() -> Files:
    return with_prj(shapefiles(site()), esri_wkt("ESRI:103949"))


@same("Autodesk's DaneWI-F, whose method PROJ lacks (text reconstructed, not a real export).")
def prj_civil3d() -> Files:
    parameters = {
        "false_easting": 811_000.0,
        "false_northing": 0.0,
        "central_meridian": -89.42222222222222,
        "latitude_of_origin": 41.75,
        "standard_parallel_1": 42.90833333333333,
        "standard_parallel_2": 43.23055555555556,
        "Average Geoid Height (meters)": -34.18,
        "Average Elevation (system unit)": 1000.0,
    }
    wkt = (
        'PROJCS["HARN/WI.DaneWI-F",GEOGCS["HARN/WI.LL",DATUM["HARN/WI",'
        'SPHEROID["GRS1980",6378137.000,298.25722210]],PRIMEM["Greenwich",0],'
        'UNIT["Degree",0.017453292519943295]],'
        'PROJECTION["Lambert Conformal Conic, Wisconsin County Variation"],'
        + "".join(f'PARAMETER["{name}",{value}],' for name, value in parameters.items())
        + 'UNIT["Foot_US",0.30480060960122]]'
    )
    return with_prj(shapefiles(site()), wkt)


@same("No .prj, with coordinates plainly in county feet.")
def prj_missing() -> Files:
    return without(shapefiles(site()), ".prj")


@same("County feet in GeoJSON with no crs member, which GDAL labels EPSG:4326.")
def geojson_county_feet() -> Files:
    return {
        f"{name}.geojson": json.dumps(
            {"type": "FeatureCollection", "features": list(layer.iterfeatures(drop_id=True))}
        ).encode()
        for name, layer in site().items()
    }


@same("Wisconsin Transverse Mercator meters; areas there are 0.08% small.")
def crs_wtm() -> Files:
    return shapefiles(projected("EPSG:3071"))


@same("State Plane South feet; areas there are 0.02% small.")
def crs_state_plane() -> Files:
    return shapefiles(projected("EPSG:2289"))


@same("Web Mercator; areas there are 88% large.")
def crs_web_mercator() -> Files:
    return gpkg(projected("EPSG:3857"))


@same("Site on HARN, disturbed on NAD83(2011), impervious in meters; PROJ adds a 3.35 ft shift.")
def crs_mixed_datums() -> Files:
    codes = {SITE: COUNTY_FEET, DISTURBED: "EPSG:7599", IMPERVIOUS: "EPSG:8191"}
    return shapefiles({name: project(layer, codes[name]) for name, layer in site().items()})


# Names and text


@same("Layers Parcel, LOD and PROP_IMPERV; field SURFACE with upper-case values.")
def names_short() -> Files:
    layers = renamed("Parcel", "LOD", "PROP_IMPERV")
    layers["PROP_IMPERV"] = frame([ROOF_AREA, PARKING_AREA], SURFACE=["ROOF", "GRAVEL"])
    return shapefiles(layers)


@same("Layers Property Boundary, Limits of Disturbance and Proposed Impervious.")
def names_spelled_out() -> Files:
    return gpkg(renamed("Property Boundary", "Limits of Disturbance", "Proposed Impervious"))


@same("SITE.SHP beside site.dbf and site.prj, which only Windows and macOS pair up.")
def names_mixed_case() -> Files:
    return {
        name.upper() if name.endswith((".shp", ".shx")) else name: data
        for name, data in shapefiles(site()).items()
    }


@same("Windows-1252 text with no .cpg, and surface_type cut to surface_ty.")
def shp_cp1252() -> Files:
    impervious = frame(
        [ROOF_AREA, PARKING_AREA],
        surface_ty=["roof", "gravel"],
        note=["caf\u00e9 \u2013 2\u2019 eave", "\u00be\u201d stone"],
    )
    return without(shapefiles(site(impervious_proposed=impervious), "cp1252"), ".cpg")


# Geometry


@same("Closed lines instead of polygons; the courtyard is a line inside the roof's.")
def shp_lines() -> Files:
    lines = reshaped(lambda shapes: shapes.boundary)
    return shapefiles({name: layer.explode(ignore_index=True) for name, layer in lines.items()})


@same("PolygonZ, with a vertical system in the .prj so that to_epsg() gives None.")
def shp_z() -> Files:
    files = shapefiles(reshaped(lambda shapes: shapes.force_3d(912.5)))
    return with_prj(files, esri_wkt("EPSG:8193+6360"))


@same("Disturbance drawn as two overlapping phases, and the parking pasted twice.")
def duplicates_overlaps() -> Files:
    phases = [shapely.Polygon(rect(2, 50, 200, 250)), shapely.Polygon(rect(150, 50, 302, 250))]
    impervious = frame([ROOF_AREA, PARKING_AREA, PARKING_AREA], surface=["roof", "gravel", "gravel"])
    return gpkg(site(disturbed=frame(phases), impervious_proposed=impervious))


@same("A row with a true null shape; compare shp_truncated, which reads much the same.")
def null_geometry() -> Files:
    impervious = frame([ROOF_AREA, None, PARKING_AREA], surface=["roof", "", "gravel"])
    return shapefiles(site(impervious_proposed=impervious))


@same("An impervious_existing layer with no rows, which here means none.")
def empty_existing() -> Files:
    return shapefiles(site(impervious_existing=frame([])))


@same("The courtyard is wound like an outer ring, so GDAL adds it instead of cutting it out.")
def shp_wrong_winding() -> Files:
    files = shapefiles(site())
    data = bytearray(files[f"{IMPERVIOUS}.shp"])
    start = 100 + 8 + 44 + 2 * 4 + 5 * 16  # headers, two part offsets, the roof's five points
    points = [data[offset : offset + 16] for offset in range(start, start + 5 * 16, 16)]
    data[start : start + 5 * 16] = b"".join(reversed(points))
    return files | {f"{IMPERVIOUS}.shp": bytes(data)}


@same("The roof is one ring slit through to the courtyard; the limits have a spike and a repeat.")
def invalid_rings() -> Files:
    inside = [COURTYARD[0], *reversed(COURTYARD)]
    roof = shapely.Polygon([*ROOF, ROOF[0], *inside])
    limits = shapely.Polygon([*LIMITS[:2], at(330, 50), LIMITS[1], LIMITS[1], *LIMITS[2:]])
    impervious = frame([roof, PARKING_AREA], surface=["roof", "gravel"])
    return gpkg(site(disturbed=frame([limits]), impervious_proposed=impervious))


@same("A CurvePolygon whose east edge is a shallow arc enclosing the same area.", tolerance=2)
def gpkg_curves() -> Files:
    crown = (BOWED_LIMITS[1][0] + 100 * BULGE, Y0 + 150)
    sw, se, ne, nw = BOWED_LIMITS
    return gpkg_with_arcs([sw, se], [se, crown, ne], [ne, nw, sw])


# Drawings


@same("Closed polylines, which arrive as lines with no CRS.")
def dxf_polylines() -> Files:
    return dxf(*outlines())


@same("Hatches drawn over their own outlines, so each area is there twice.")
def dxf_hatches() -> Files:
    return dxf(*outlines(), hatch(IMPERVIOUS, ROOF, COURTYARD), hatch(IMPERVIOUS, PARKING))


@same("The lot is four separate lines; the limits stop 0.01 ft short of closing.", tolerance=2)
def dxf_unclosed() -> Files:
    sides = [line(SITE, a, b) for a, b in zip(LOT, LOT[1:] + LOT[:1], strict=True)]
    limits = polyline(DISTURBED, [*LIMITS, at(2, 50.01)], closed=False)
    return dxf(*sides, limits, *outlines(LOT, LIMITS))


@same("The east edge of the limits is a shallow bulge enclosing the same area.", tolerance=2)
def dxf_shallow_arc() -> Files:
    return dxf(polyline(DISTURBED, BOWED_LIMITS, bulges={1: BULGE}), *outlines(LIMITS))


@same("The roof is in a block inserted on layer 0; the parking has a flipped OCS.")
def dxf_block_mirrored() -> Files:
    rings = [[(x - X0, y - Y0) for x, y in ring] for ring in (ROOF, COURTYARD)]
    building = block("BLDG", *(polyline(IMPERVIOUS, ring) for ring in rings))
    insert = [*entity("INSERT", "0", "AcDbBlockReference"), (2, "BLDG"), *vertices([at(0, 0)])]
    parking = polyline(IMPERVIOUS, PARKING, mirrored=True)
    return dxf(*outlines(ROOF, COURTYARD, PARKING), insert, parking, blocks=building)


@same("A paper-space legend swatch, a label, a contour, and a header that wrongly says inches.")
def dxf_clutter() -> Files:
    swatch = polyline(IMPERVIOUS, [(1, 1), (5, 1), (5, 3), (1, 3)], paper=True)
    label = [*entity("TEXT", DISTURBED, "AcDbText"), *vertices([at(20, 60)]), (40, 4.0)]
    label += [(1, "LIMITS OF DISTURBANCE"), (100, "AcDbText")]
    contour = polyline("C-TOPO-MAJR", [at(-20, 40), at(420, 90)], closed=False)
    return dxf(*outlines(), label, contour, swatch, inches=True)


@same("County coordinates really in inches, as the header says.")
def dxf_inches() -> Files:
    return dxf(*moved_outlines(lambda x, y: (12 * x, 12 * y)), inches=True)


# Near misses: most must be refused


@refused("truncated", "The .shp stops inside the parking, which then reads as a null shape.")
def shp_truncated() -> Files:
    files = shapefiles(site())
    return files | {f"{IMPERVIOUS}.shp": files[f"{IMPERVIOUS}.shp"][:-60]}


@refused(".dbf", "The .dbf is from an earlier export with one row, so the parking is skipped.")
def shp_stale_dbf() -> Files:
    earlier = shapefiles({IMPERVIOUS: frame([ROOF_AREA], surface=["roof"])})
    return shapefiles(site()) | {f"{IMPERVIOUS}.dbf": earlier[f"{IMPERVIOUS}.dbf"]}


@same("Only .shp files: measure them, and say that fields and the CRS were missing.")
def shp_alone() -> Files:
    return without(shapefiles(site()), ".shx", ".dbf", ".prj", ".cpg")


@refused("incomplete", "The upload stopped two-thirds of the way through.")
def zip_truncated() -> bytes:
    data = zipped(shapefiles(site()))
    return data[: len(data) * 2 // 3]


@refused("outside Dane County", "County feet labeled as county meters: it lands in Ontario.")
def prj_wrong_units() -> Files:
    return with_prj(shapefiles(site()), esri_wkt("EPSG:8191"))


@refused("outside Dane County", "County feet labeled WTM: Lake Michigan, inside Wisconsin's box.")
def prj_wrong_wtm() -> Files:
    return with_prj(shapefiles(site()), esri_wkt("EPSG:3071"))


@refused("empty", "The disturbed layer has no rows.")
def empty_disturbed() -> Files:
    return shapefiles(site(disturbed=frame([])))


@refused("disturbed", "There is no disturbed layer.")
def missing_disturbed() -> Files:
    return gpkg({name: layer for name, layer in site().items() if name != DISTURBED})


@refused("more than one", "Both disturbed and LOD are present, and they differ.")
def two_candidates() -> Files:
    return gpkg(site(LOD=frame([shapely.Polygon(rect(10, 50, 200, 150))])))


@refused("crosses itself", "Two corners of the limits are swapped; a repair halves the area.")
def bow_tie() -> Files:
    crossed = shapely.Polygon([LIMITS[0], LIMITS[1], LIMITS[3], LIMITS[2]])
    return gpkg(site(disturbed=frame([crossed])))


@same("Drawn from 0,0: measure it, and leave whatever needs a location unknown.")
def dxf_local_origin() -> Files:
    return dxf(*moved_outlines(lambda x, y: (x - X0, y - Y0)))


@refused("not closed", "The limits are left open for a 25 ft construction entrance.")
def dxf_open_outline() -> Files:
    return dxf(polyline(DISTURBED, [*LIMITS, at(2, 75)], closed=False), *outlines(LIMITS))


@same("The parking is an MPOLYGON, which GDAL drops.")
def dxf_mpolygon() -> Files:
    return dxf(*outlines(PARKING), mpolygon(IMPERVIOUS, PARKING))


@refused("DWG", "Only a DWG (a stand-in with the 2018 signature, not a real drawing).")
def dwg_only() -> Files:
    return {"plan.dwg": b"AC1032".ljust(256, b"\0")}


@refused("PDF", "Only a PDF of the plan sheet.")
def pdf_only() -> Files:
    drawing = b"100 200 400 300 re 102 250 300 200 re S"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R>>",
        b"<</Length %d>>\nstream\n%s\nendstream" % (len(drawing), drawing),
    ]
    body, index = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        index += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    trailer = b"trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(body)
    return {"plan.pdf": body + index + trailer}
