"""The dock's tabs and pages, which show the session."""
