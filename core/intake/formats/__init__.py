"""A module for each format. GDAL sees only checked copies, under our own names, in a scratch folder."""
