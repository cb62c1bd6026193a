"""The office's settings and the county's layers."""
