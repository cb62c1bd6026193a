"""One module for each file format.

GDAL sees only checked copies, under our own names, in a scratch folder.
"""
