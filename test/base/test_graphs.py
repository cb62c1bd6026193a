"""Connected components, against scipy's."""

import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph

from planreview.core.base.graphs import connected_components


@pytest.mark.parametrize(("count", "links"), [(1, 0), (9, 0), (9, 4), (500, 250), (500, 500), (500, 5000)])
def test_groups_are_numbered_as_scipy_numbers_them(count, links):
    pairs = np.random.default_rng(links).integers(count, size=(2, links))
    graph = coo_array((np.ones(links, bool), tuple(pairs)), (count, count))
    expected = csgraph.connected_components(graph, directed=False)[1]
    assert connected_components(count, pairs).tolist() == expected.tolist()


def test_a_long_chain_in_any_order_is_one_group():
    order = np.random.default_rng(0).permutation(100_000)
    assert not connected_components(len(order), np.array([order[:-1], order[1:]])).any()


def test_no_items_make_no_groups():
    assert connected_components(0, np.empty((2, 0), int)).tolist() == []
