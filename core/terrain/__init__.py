"""Elevation models in; depressions, watersheds and flow paths out. Nothing here knows the law."""
