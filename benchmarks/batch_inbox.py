"""Cut an inbox of submissions from a neighborhood's parcels and buildings."""

import csv
import os
from pathlib import Path

import geopandas
import shapely

_WORK_AROUND_FT = 15


def cut_inbox(neighborhood: Path, inbox: Path, count: int) -> list[str]:
    """One GeoPackage a built lot. Its largest building is proposed, and its other surfaces exist."""
    layers = {
        name: geopandas.read_file(neighborhood, layer=name)
        for name in ("parcels", "buildings", "sidewalks_private", "decks_patios")
    }
    surfaces = [
        (kind, shape)
        for name, kind in (("buildings", "roof"), ("sidewalks_private", "walk"), ("decks_patios", "patio"))
        for shape in layers[name].geometry
        if shape is not None and shape.is_valid
    ]
    tree = shapely.STRtree([shape for _, shape in surfaces])
    inbox.mkdir(parents=True)
    os.environ["OGR_SQLITE_SYNCHRONOUS"] = "OFF"
    names: list[str] = []
    for lot in layers["parcels"].geometry:
        if lot is None or not lot.is_valid:
            continue
        on_lot = sorted((surfaces[i] for i in tree.query(lot, "contains")), key=lambda found: -found[1].area)
        if len(on_lot) < 2:
            continue
        names.append(f"lot-{len(names) + 1:04}")
        _write_plan(inbox / f"{names[-1]}.gpkg", lot, on_lot)
        if len(names) == count:
            return names
    raise SystemExit(f"{neighborhood} has only {len(names)} built lots.")


def _write_plan(path: Path, lot: shapely.Geometry, on_lot: list[tuple[str, shapely.Geometry]]) -> None:
    (kind, proposed), *existing = on_lot
    layers = {
        "site": {"geometry": [lot]},
        "disturbed": {"geometry": [proposed.buffer(_WORK_AROUND_FT).intersection(lot)]},
        "impervious_proposed": {"surface": [kind], "geometry": [proposed]},
        "impervious_existing": {
            "surface": [kind for kind, _ in existing],
            "built": ["1995"] * len(existing),
            "geometry": [shape for _, shape in existing],
        },
    }
    for name, columns in layers.items():
        geopandas.GeoDataFrame(columns, crs="EPSG:8193").to_file(path, layer=name, SPATIAL_INDEX="NO")


def write_table(path: Path, names: list[str]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["submission", "existing_use", "proposed_use", "plat", "csm", "cut_cy", "fill_cy"])
        table.writerows([name, "one_two_family", "one_two_family", "No", "No", 120, 80] for name in names)
