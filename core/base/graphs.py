"""Grouping linked items, with numpy alone. Loading scipy for it would add a tenth to a review."""

import numpy as np

from .arrays import IntArray

_STRIDE = 61  # comparing every so many items usually shows that two arrays differ


def find_roots(parent: IntArray) -> IntArray:
    """The root of each item of a forest, in which a root is its own parent. Overwrites `parent`."""
    further = np.empty_like(parent)
    while True:  # every jump doubles the distance covered
        parent.take(parent, out=further, mode="wrap")  # the default mode would copy
        if np.array_equal(further[::_STRIDE], parent[::_STRIDE]) and np.array_equal(further, parent):
            return parent
        parent, further = further, parent


def label_trees(parent: IntArray) -> tuple[IntArray, IntArray]:
    """A forest's roots in order, and each item's root as a position among them. Overwrites `parent`."""
    roots = np.flatnonzero(parent == np.arange(len(parent)))
    label = np.empty(len(parent), np.intp)
    label[roots] = np.arange(len(roots))
    return roots, label.take(find_roots(parent))


def connected_components(count: int, pairs: IntArray) -> IntArray:
    """For each of `count` items, the number of its group. Groups are numbered from 0, by their first items.

    Each column of `pairs` links two items, as in the result of `STRtree.query`.
    """
    parent: IntArray = np.arange(count)
    first, second = pairs
    while len(apart := np.flatnonzero(first != second)):
        first, second = first.take(apart), second.take(apart)
        np.minimum.at(parent, np.maximum(first, second), np.minimum(first, second))
        parent = find_roots(parent)
        first, second = parent.take(first), parent.take(second)
    return label_trees(parent)[1]
