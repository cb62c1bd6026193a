"""Taking areas off a PDF plan sheet. Places on a page are in points, from its top left as displayed."""
