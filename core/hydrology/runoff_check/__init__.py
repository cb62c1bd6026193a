"""The independent check of a site's runoff, before and after development."""
