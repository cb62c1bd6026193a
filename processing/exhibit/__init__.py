"""Drawing exhibits with QGIS's layouts. core/outputs/exhibit decides what they say and where things go."""
