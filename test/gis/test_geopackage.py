"""Layers that we add as rows of SQL are what GDAL would have written."""

import sqlite3
from contextlib import closing

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from planreview.core.gis import vectors
from planreview.core.gis.geopackage import add_small_layers, read_features, table_names
from planreview.core.gis.units import COUNTY_CRS
from planreview.core.model.review import MapFeature
from planreview.core.store.map_layers import write_layers

pytestmark = pytest.mark.windows

SQUARE = shapely.MultiPolygon([shapely.box(0, 0, 10, 20)])
SHAPES = [SQUARE, shapely.MultiLineString([[(0, 1), (5, 7)]]), shapely.MultiPoint([(3, 4)])]
ROWS = st.lists(
    st.tuples(
        st.none() | st.text(st.characters(min_codepoint=1, exclude_categories=["Cs"])),
        st.none() | st.integers(-(2**40), 2**40),
        st.none() | st.floats(-1e9, 1e9),
        st.none() | st.booleans(),
    ),
    min_size=1,
    max_size=4,
)


def started(path):
    vectors.write_raw(path, "site", [SQUARE], {}, "MultiPolygon", COUNTY_CRS)
    return path


def described(path):
    with closing(sqlite3.connect(path)) as database:
        return [
            database.execute(sql).fetchall()
            for sql in (
                "SELECT * FROM pragma_table_info('added')",
                "SELECT * FROM gpkg_geometry_columns",
                "SELECT data_type, identifier, min_x, min_y, max_x, max_y, srs_id FROM gpkg_contents",
                "SELECT * FROM added",
            )
        ]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(SHAPES), ROWS)
def test_an_added_layer_is_the_one_that_gdal_writes(tmp_path_factory, shape, rows):
    folder, shapes = tmp_path_factory.mktemp("layers"), [shape] * len(rows)
    kinds = {'a "name"': str, "order": int, "area": float, "is_met": bool}
    columns = {
        name: (kind, values)
        for (name, kind), values in zip(kinds.items(), zip(*rows, strict=True), strict=True)
    }
    ours, gdals = started(folder / "ours.gpkg"), started(folder / "gdals.gpkg")
    add_small_layers(ours, {"added": (shapes, columns)}, like="site")
    vectors.write_raw(gdals, "added", shapes, columns, shape.geom_type, COUNTY_CRS)
    assert described(ours) == described(gdals)
    assert vectors.count_features(ours, "added") == len(rows)
    assert [tuple(fields.values()) for _, fields in read_features(ours, ["added"])["added"]] == rows


@pytest.mark.parametrize(("count", "is_indexed"), [(99, False), (100, True), (101, True)])
def test_a_layer_of_a_hundred_shapes_is_indexed(count, is_indexed, tmp_path):
    write_layers(
        tmp_path / "map.gpkg", {"site": [MapFeature(SQUARE, {})], "lots": [MapFeature(SQUARE, {})] * count}
    )
    with closing(sqlite3.connect(tmp_path / "map.gpkg")) as database:
        assert (
            bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'rtree_lots_geom'").fetchone())
            == is_indexed
        )
    assert len(vectors.read_raw(tmp_path / "map.gpkg", "lots").shapes) == count


def test_layers_that_cannot_all_be_added_leave_none(tmp_path):
    path = started(tmp_path / "map.gpkg")
    with pytest.raises(OSError, match="could not be written"):
        add_small_layers(path, {"lots": ([SQUARE], {}), "SITE": ([SQUARE], {})}, like="site")
    assert table_names(path) == {"site"}
