"""Reading DEMs: their files, tiles, units and cells."""
