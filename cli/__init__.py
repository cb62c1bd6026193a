"""The command line: arguments in, one job called, and an exit code out."""
