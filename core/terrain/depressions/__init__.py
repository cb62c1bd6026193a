"""From heights to basins, the depression hierarchy and closed watersheds, a tile at a time."""
