"""The commands, by subject. Each is a function under `options.command`.

It imports the core inside itself, so that no command waits for another's libraries.
"""
