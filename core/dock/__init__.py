"""The logic of the reviewer's dock, with no Qt in it."""
