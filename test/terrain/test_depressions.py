"""The tiled flood against plain reference floods, on random grids with ties and no data."""

from itertools import pairwise

import flood_reference as reference
import numpy as np
import pytest
import shapely
from dem_landscape import landscape
from hypothesis import example, given, settings
from hypothesis import strategies as st

from planreview.core.base.progress import SILENT
from planreview.core.terrain.array_cache import ArrayCache
from planreview.core.terrain.criteria import WatershedCriteria
from planreview.core.terrain.depressions.basin_map import FlowSurface, fill_depressions
from planreview.core.terrain.depressions.stitching import NO_CULVERTS, CulvertPasses
from planreview.core.terrain.depressions.watersheds import WatershedFinder
from planreview.core.terrain.grid import Grid, array_reader
from planreview.core.terrain.nodata.coverage import scan_coverage
from planreview.core.terrain.regions.polygons import polygonize
from planreview.core.terrain.regions.runs import encode_runs, runs_to_corners
from planreview.core.terrain.site.flow_paths import FlowRouter
from planreview.core.terrain.tiling import Tiling

seeds = st.integers(0, 2**32)
tilings = st.builds(
    Tiling,
    tile_cells=st.integers(3, 20),
    block_tiles=st.integers(1, 4),
    threads=st.sampled_from([1, 1, 2]),
    memory_bytes=st.sampled_from([0, 10**8]),
    outline_runs=st.sampled_from([1, 10**6]),
)
thorough = settings(max_examples=50)


def random_ground(seed, ties=True):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1 if seed % 10 == 0 else 8, 26, 2)
    if not ties:
        return rng.permutation(shape.prod()).reshape(shape).astype("f4") / 8
    heights = rng.integers(-2, rng.integers(1, 12), shape).astype("f4")
    if rng.random() < 0.6:  # a bowl, so that ponds nest
        row, column = np.ogrid[: shape[0], : shape[1]]
        heights += (np.hypot(row - shape[0] / 2, column - shape[1] / 2) ** 2 // 12).astype("f4")
    heights[rng.random(shape) < rng.choice([0, 0, 0.02, 0.1])] = np.nan
    heights[0, 0] = 0
    return heights


def by_size(min_cells=0, min_depth=1):
    return WatershedCriteria(min_cells, min_depth, 2.84, 68, np.inf, min_depth)


def some_criteria(seed):
    """Both tests at work, with enough runoff for a pond to fail where one nested in it passes."""
    rng = np.random.default_rng(seed)
    return WatershedCriteria(
        rng.choice([5, 20, 60, 1000]), rng.integers(1, 4), rng.choice([3, 12, 24]), 100, 2, 1
    )


def grid_of(heights):
    return Grid(0, 0, 1, 1, *heights.shape, "")


def flooded(heights, criteria, tiling, culverts=NO_CULVERTS):
    """The watersheds by id, on cells of 1 ft, and the runoff. Voids drain, as in the reference."""
    grid, read = grid_of(heights), array_reader(heights)
    with ArrayCache(tiling) as cache:
        found = WatershedFinder(
            FlowSurface(read, grid.full_window, (1, 1), culverts), criteria, tiling, cache, SILENT
        )
        batches = found.delineate(grid, scan_coverage(read, grid, (1, 1), tiling), SILENT)
        return {one.depression.id: one for batch in batches for one in batch}, FlowRouter(found)


def cells_of(shape, heights):
    row, column = np.indices(heights.shape)
    return shapely.contains_xy(shape, column + 0.5, -row - 0.5)


def random_culverts(heights, seed):
    known = np.flatnonzero(~np.isnan(heights))
    ends = np.random.default_rng(seed).choice(known, (3, 2))
    ends = np.take_along_axis(ends, np.argsort(heights.ravel()[ends]), axis=1)
    pairs = [tuple(divmod(int(end), heights.shape[1]) for end in pair) for pair in ends]
    return CulvertPasses(ends[:, 1], ends[:, 0], heights.ravel()[ends[:, 1]]), pairs


@thorough
@given(seeds, tilings)
def test_the_fill_is_the_priority_floods(seed, tiling):
    heights = random_ground(seed)
    np.testing.assert_array_equal(fill_depressions(heights, tiling), reference.fill(heights))


def test_the_fill_of_rough_ground_is_the_priority_floods():
    heights = landscape(200)
    np.testing.assert_array_equal(fill_depressions(heights, Tiling(64, 2)), reference.fill(heights))


@thorough
@given(seeds, tilings, st.integers(1, 4))
def test_outermost_ponds_are_the_references(seed, tiling, min_depth):
    heights = random_ground(seed)
    expected = [
        (np.flatnonzero(pond).tolist(), heights[pond].min(), outlet, (outlet - heights[pond]).sum())
        for pond, outlet in reference.outermost_ponds(heights)
        if outlet - heights[pond].min() >= min_depth
    ]
    found = [
        (
            np.flatnonzero(cells_of(one.inundation, heights)).tolist(),
            its.invert_ft,
            its.outlet_ft,
            its.storage_cuft,
        )
        for one in flooded(heights, by_size(0, min_depth), tiling)[0].values()
        if (its := one.depression).parent is None
    ]
    assert sorted(found) == sorted(expected)


@thorough
@given(seeds, tilings, st.integers(1, 4), st.booleans())
def test_every_deep_pit_has_its_pond_and_every_pond_is_true(seed, tiling, min_depth, ties):
    heights = random_ground(seed, ties)
    watersheds = flooded(heights, by_size(0, min_depth), tiling)[0].values()
    found = {
        (one.depression.invert_ft, one.depression.outlet_ft, one.depression.pond_sqft) for one in watersheds
    }
    for invert, outlet, cells in reference.pond_of_each_pit(heights, min_depth):
        assert any(pond == pytest.approx((invert, outlet, cells), abs=0.006) for pond in found)
    for one in watersheds:
        pond = cells_of(one.inundation, heights)
        labels, count = reference.ndimage.label(pond, reference.EIGHT)
        shore = reference.ndimage.binary_dilation(labels, reference.EIGHT) & ~pond
        assert count == 1
        assert heights[shore].min() == pytest.approx(one.depression.outlet_ft, abs=0.006)
        assert heights[pond].max() < heights[shore].min()


@thorough
@given(seeds, tilings, st.integers(1, 3), st.sampled_from([0, 10, 40]))
@example(187837, Tiling(), 1, 10)  # an open pond's only way out is through a closed one at its level
def test_watersheds_lie_within_what_any_routing_allows(seed, tiling, min_depth, min_cells):
    heights = random_ground(seed)
    watersheds = flooded(heights, by_size(min_cells, min_depth), tiling)[0].values()
    outermost = [one for one in watersheds if one.depression.parent is None]
    ponds = [cells_of(one.inundation, heights) for one in outermost]
    for one, pond in zip(outermost, ponds, strict=True):
        must, may = reference.watershed_bounds(heights, pond, np.any(ponds, axis=0) & ~pond)
        land = cells_of(one.shape, heights)
        assert not (must & ~land).any()
        assert not (land & ~may).any()


@given(seeds, tilings)
def test_without_ties_land_drains_by_the_steepest_way(seed, tiling):
    heights = random_ground(seed, ties=False)
    runoff = flooded(heights, by_size(0, 0.1), tiling)[1]
    for cell, pit in reference.steepest_pits(heights).items() if min(heights.shape) > 1 else ():
        assert runoff.drains_to[runoff.cell_at(*cell)] == runoff.drains_to[runoff.cell_at(*pit)]


@thorough
@given(seeds, tilings)
def test_shapes_agree_with_figures_and_no_tiling_changes_either(seed, tiling):
    heights, criteria = random_ground(seed), some_criteria(seed)
    culverts = random_culverts(heights, seed)[0] if seed % 2 else NO_CULVERTS
    found = flooded(heights, criteria, tiling, culverts)[0]
    assert found == flooded(heights, criteria, Tiling(), culverts)[0]
    for one in found.values():
        assert shapely.is_valid([one.shape, one.inundation]).all()
        assert (one.shape.area, one.inundation.area) == (
            one.depression.watershed_sqft,
            one.depression.pond_sqft,
        )
        assert one.shape.covers(one.inundation)
        assert found[one.depression.parent or one.depression.id].shape.covers(one.shape)


@thorough
@given(seeds, tilings)
def test_culverts_are_passes(seed, tiling):
    heights = random_ground(seed)
    culverts, pairs = random_culverts(heights, seed)
    depth = np.zeros(heights.shape)
    for one in flooded(heights, by_size(), tiling, culverts)[0].values():
        depth = np.fmax(depth, cells_of(one.inundation, heights) * (one.depression.outlet_ft - heights))
    np.testing.assert_array_equal(heights + depth, reference.fill(heights, pairs))


@thorough
@given(seeds)
def test_runoff_never_climbs_and_ends_in_a_pond_or_at_the_edge(seed):
    heights = random_ground(seed)
    culverts, pairs = random_culverts(heights, seed) if seed % 2 else (NO_CULVERTS, [])
    watersheds, runoff = flooded(heights, some_criteria(seed), Tiling(), culverts)
    ends = {0: reference.outlets(heights)} | {
        n: cells_of(w.inundation, heights) for n, w in watersheds.items()
    }
    for path in runoff.paths(runoff.cell_at(*np.nonzero(~np.isnan(heights)))):
        cells = list(zip(*runoff.row_and_column(path), strict=True))
        assert (np.diff(runoff.level[path]) <= 0).all()
        assert all(after in reference.neighbors(before, heights, pairs) for before, after in pairwise(cells))
        assert ends[runoff.drains_to[path[-1]]][cells[-1]]


@thorough
@given(seeds)
@example(972873)  # a hole in a shell of eight cells
def test_outlines_are_valid_and_are_the_union_of_their_cells(seed):
    rng = np.random.default_rng(seed)
    owners = rng.choice(3, rng.integers(1, 20, 2), p=rng.dirichlet([2, 4, 1]))
    if seed % 3 == 0:  # rings within rings
        row, column = np.ogrid[-9:10, -9:10]
        owners = np.maximum(abs(row), abs(column)) % 2 ^ (rng.random((19, 19)) < 0.02)
    shapes = polygonize(runs_to_corners(encode_runs(owners, grid_of(owners).full_window)), grid_of(owners))
    assert set(shapes) == set(owners[owners > 0].tolist())
    for owner, shape in shapes.items():
        row, column = np.nonzero(owners == owner)
        assert shape.is_valid
        assert shape.equals(shapely.union_all(shapely.box(column, -row - 1, column + 1, -row)))
