"""A submission's layers: matched to roles, placed in county feet and cleaned."""
