"""Where the runoff from disturbed ground goes, and what stops it."""
