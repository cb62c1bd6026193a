"""Where a DEM has no data, and the filling of its voids and seams."""
