"""Hearing exhibits: what each sheet says, and where each thing goes on the page. QGIS draws them."""
