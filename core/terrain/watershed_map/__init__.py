"""Mapping all of a DEM's closed watersheds into a GeoPackage."""
