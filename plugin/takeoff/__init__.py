"""Picking, tracing and placing shapes on a drawing or a sheet."""
