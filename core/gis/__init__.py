"""Vector files, projection and shapes."""
