"""One whole task a file, as the command line and QGIS call it."""
