"""Subcatchments, ponds and junctions: reading a model of them, and routing storms through it."""
