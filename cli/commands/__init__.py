"""One module for each command, named as it is.

Each has its `HELP`, `add_arguments(parser)` and `run(args)`, and may have a longer `DESCRIPTION`. It imports
the core inside `run`, so that no command waits for another's libraries.
"""
