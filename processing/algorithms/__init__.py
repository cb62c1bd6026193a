"""The algorithms, each a thin class, by subject. The provider finds them here."""
