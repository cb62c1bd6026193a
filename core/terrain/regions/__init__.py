"""Regions of cells as runs and corners, and their polygons."""
