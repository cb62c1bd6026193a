"""The TOML files beside this one, which hold the chapter's words and figures."""

import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"), parse_float=Decimal)
