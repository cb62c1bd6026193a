"""What the plugin draws on QGIS's map."""
