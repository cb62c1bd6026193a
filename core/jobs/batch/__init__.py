"""Reviewing every submission in a folder. `run.run_batch` does the work."""
