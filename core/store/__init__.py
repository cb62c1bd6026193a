"""A review's folder on disk."""
