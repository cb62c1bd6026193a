"""One module for each command. Each has `add_to(commands)`, which adds its parser, and `run(arguments)`."""

import argparse
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
