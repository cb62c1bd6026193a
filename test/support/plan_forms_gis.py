"""One simple site, and writers for the GIS formats and zips that it may be sent in."""

import io
import math
import sqlite3
import struct
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

import geopandas as gpd
import shapely
from pyproj import CRS
from shapely.geometry.base import BaseGeometry

XY = tuple[float, float]
Layers = dict[str, gpd.GeoDataFrame]
Files = dict[str, bytes]  # path inside the form -> content

X0, Y0 = 780_000.0, 490_000.0
COUNTY_FEET = "EPSG:8193"
SITE, DISTURBED, IMPERVIOUS = "site", "disturbed", "impervious_proposed"


# The site


def at(x: float, y: float) -> XY:
    """Return county coordinates for an offset from the site's south-west corner."""
    return X0 + x, Y0 + y


def rect(west: float, south: float, east: float, north: float) -> list[XY]:
    """Return four corners, counterclockwise from the south-west."""
    return [at(west, south), at(east, south), at(east, north), at(west, north)]


LOT = rect(0, 0, 400, 300)
LIMITS = rect(2, 50, 302, 250)
ROOF = rect(50, 100, 200, 200)
COURTYARD = rect(100, 130, 120, 150)
PARKING = rect(200, 100, 280, 200)
ROOF_AREA = shapely.Polygon(ROOF, [COURTYARD])
PARKING_AREA = shapely.Polygon(PARKING)

# For the arc forms, the east edge of the disturbed area moves in and bows out
# again by the same area, so every total stays as it was.
BULGE = 0.015
SWEEP = 4 * math.atan(BULGE)
ARC_AREA = (100 / math.sin(SWEEP / 2)) ** 2 * (SWEEP - math.sin(SWEEP)) / 2
BOWED_LIMITS = rect(2, 50, 302 - ARC_AREA / 200, 250)


def frame(shapes: Sequence[BaseGeometry | None], **fields: list[str]) -> gpd.GeoDataFrame:
    """Return a layer in county feet."""
    return gpd.GeoDataFrame(fields, geometry=list(shapes), crs=COUNTY_FEET)


def site(**replaced: gpd.GeoDataFrame) -> Layers:
    """Return the three layers, with any given here replaced or added."""
    return {
        SITE: frame([shapely.Polygon(LOT)]),
        DISTURBED: frame([shapely.Polygon(LIMITS)]),
        IMPERVIOUS: frame([ROOF_AREA, PARKING_AREA], surface=["roof", "gravel"]),
    } | replaced


def renamed(*names: str) -> Layers:
    """Return the site, disturbed and impervious layers under other names."""
    return dict(zip(names, site().values(), strict=True))


def project(layer: gpd.GeoDataFrame, code: str) -> gpd.GeoDataFrame:
    """Change projection while keeping latitude and longitude as they are."""
    target = CRS(code)
    degrees = layer.to_crs(layer.crs.geodetic_crs)
    return degrees.set_crs(target.geodetic_crs, allow_override=True).to_crs(target)


def projected(code: str) -> Layers:
    """Return every layer in another projection."""
    return {name: project(layer, code) for name, layer in site().items()}


def reshaped(change: Callable[[gpd.GeoSeries], gpd.GeoSeries]) -> Layers:
    """Return every layer with its geometry changed."""
    return {name: layer.set_geometry(change(layer.geometry)) for name, layer in site().items()}


# GIS writers


def collect(write: Callable[[Path], object]) -> Files:
    """Run a writer in a scratch folder and return the files it left."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write(folder)
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_layers(layers: Layers, path: Path, driver: str = "GPKG") -> None:
    """Write layers into one multi-layer data source."""
    for name, layer in layers.items():
        layer.to_file(path, layer=name, driver=driver, engine="pyogrio")


def gpkg(layers: Layers) -> Files:
    """Return a GeoPackage."""
    return collect(lambda folder: write_layers(layers, folder / "plan.gpkg"))


def file_per_layer(layers: Layers, suffix: str, **options: str) -> Files:
    """Return one file, or set of files, for each layer."""

    def write(folder: Path) -> None:
        for name, layer in layers.items():
            layer.to_file(folder / f"{name}{suffix}", engine="pyogrio", **options)

    return collect(write)


def shapefiles(layers: Layers, encoding: str = "UTF-8") -> Files:
    """Return one shapefile for each layer."""
    return file_per_layer(layers, ".shp", encoding=encoding, DBF_DATE_LAST_UPDATE="2024-01-01")


def kml_polygon(polygon: shapely.Polygon) -> str:
    """Return a polygon in degrees as KML."""

    def ring(side: str, line: BaseGeometry) -> str:
        points = " ".join(f"{x},{y},0" for x, y in line.coords)
        return f"<{side}><LinearRing><coordinates>{points}</coordinates></LinearRing></{side}>"

    holes = "".join(ring("innerBoundaryIs", hole) for hole in polygon.interiors)
    return f"<Polygon>{ring('outerBoundaryIs', polygon.exterior)}{holes}</Polygon>"


def kml_document(body: str) -> bytes:
    """Return folders or placemarks as a whole file."""
    opening = '<?xml version="1.0" encoding="utf-8"?><kml xmlns="http://www.opengis.net/kml/2.2">'
    return f"{opening}<Document>{body}</Document></kml>".encode()


def kml() -> bytes:
    """Return a KML document with one folder for each layer."""

    def placemark(row: dict) -> str:
        shape = kml_polygon(row.pop("geometry"))
        data = "".join(f'<SimpleData name="{name}">{value}</SimpleData>' for name, value in row.items())
        return f"<Placemark><ExtendedData><SchemaData>{data}</SchemaData></ExtendedData>{shape}</Placemark>"

    return kml_document(
        "".join(
            f"<Folder><name>{name}</name>{''.join(map(placemark, layer.to_dict('records')))}</Folder>"
            for name, layer in projected("EPSG:4326").items()
        )
    )


def gpkg_altered(layers: Layers, *statements: tuple) -> Files:
    """Return a GeoPackage after SQL has been run on it. It has no spatial index to keep up."""

    def write(folder: Path) -> None:
        for name, layer in layers.items():
            layer.to_file(folder / "plan.gpkg", layer=name, engine="pyogrio", SPATIAL_INDEX="NO")
        with closing(sqlite3.connect(folder / "plan.gpkg")) as database, database:
            for statement in statements:
                database.execute(*statement)

    return collect(write)


def gpkg_with_arcs(*pieces: Sequence[XY]) -> Files:
    """Return the site with a CurvePolygon disturbed: straight runs and arcs, by turns."""
    runs = [
        struct.pack(f"<BII{2 * len(points)}d", 1, 8 if index % 2 else 2, len(points), *chain(*points))
        for index, points in enumerate(pieces)
        if points
    ]
    shape = struct.pack("<2sBBi" + "BII" * 2, b"GP", 0, 1, 8193, 1, 10, 1, 1, 9, len(runs)) + b"".join(runs)
    return gpkg_altered(
        site(),
        ("UPDATE disturbed SET geom = ?", [shape]),
        (
            "UPDATE gpkg_geometry_columns SET geometry_type_name = 'CURVEPOLYGON' WHERE table_name = ?",
            [DISTURBED],
        ),
    )


def written(content: Files | bytes, folder: Path) -> Path:
    """Write a folder's files, or a zip's bytes, and return the submission's path."""
    if isinstance(content, bytes):
        return written({"plan.zip": content}, folder) / "plan.zip"
    for name, data in content.items():
        (folder / "plan" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "plan" / name).write_bytes(data)
    return folder / "plan"


def without(files: Files, *suffixes: str) -> Files:
    """Leave out files whose names end in any of the suffixes."""
    return {name: data for name, data in files.items() if not name.endswith(suffixes)}


def under(prefix: str, files: Files) -> Files:
    """Put files inside a folder."""
    return {prefix + name: data for name, data in files.items()}


def with_prj(files: Files, wkt: str) -> Files:
    """Replace the text of every .prj, leaving the coordinates alone."""
    return files | {name: wkt.encode() for name in files if name.endswith(".prj")}


def esri_wkt(code: str) -> str:
    """Return a CRS as ArcGIS writes it."""
    return str(CRS(code).to_wkt("WKT1_ESRI"))


def zipped(files: Files, level: int = 6) -> bytes:
    """Return a zip with fixed timestamps."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(date_time=(2024, 1, 1, 0, 0, 0))
            entry.filename = name  # set afterward so that Windows keeps backslashes
            entry.create_system = 0
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, level)
    return buffer.getvalue()
