"""A Review becomes files."""
