"""Measures and findings become the one Review, with its comments, checklist, dates and changes."""
