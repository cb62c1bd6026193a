"""The review itself, free of QGIS and of printing."""
