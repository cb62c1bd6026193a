"""Widgets that know nothing of a review."""
