"""Filling in what a review of the first release did not say of itself."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_SENTENCE_WITH_AN_OPTION = re.compile(r"(?<=\.) (?:(?!\. ).)* --(?:layer|units).*")


def completed(document: dict[str, Any]) -> dict[str, Any]:
    if "rules" in document:
        return document
    then = _then()
    findings = [
        finding
        | {"kind": (rule := then["rules"][finding["rule"]])["kind"]}
        | {"subject": rule.get("subject", finding["title"].lower())}
        | {"declared": [key for key in rule.get("declares", ()) if document["facts"][key] is not None]}
        for finding in document["findings"]
    ]
    notes = [
        note | {"statement": _SENTENCE_WITH_AN_OPTION.sub("", note["text"])} for note in document["notes"]
    ]
    strip = [
        row | {"needs_authorization": row["grade"].endswith("needs authorization")}
        for row in document["strip"]
    ]
    figures = then["figures"] | document["settings"]["office"]["thresholds"]
    return document | {
        "findings": findings,
        "notes": notes,
        "strip": strip,
        "figures": figures,
        "rules": list(then["rules"]),
    }


@cache
def _then() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
