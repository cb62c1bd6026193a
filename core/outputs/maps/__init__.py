"""Maps: one table of styles and one scene, drawn as SVG, as a picture, or by QGIS (processing/symbols.py)."""
