"""Slopes, cut and fill, and change of grade, between rasters or TINs."""
