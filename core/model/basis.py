"""A finding's basis: a fingerprint of each input that it rests on, which tells a stale decision."""

from collections.abc import Mapping

VERSION_KEY = "way_of_fingerprinting"
RESULT_KEY = "computed_result"
ROUND_KEY = "round"  # the whole submission, on which only a variance rests
STANDARDS_KEY = "standards_that_apply"  # their ids. An answer on a design outlasts one that stops applying
DERIVED_KEYS = (RESULT_KEY, STANDARDS_KEY)  # from findings, and so moved by a decision
_FIRST_VERSION = "1"


def changed_since(then: Mapping[str, str], now: Mapping[str, str]) -> tuple[str, ...]:
    """The keys whose fingerprints differ. One that only one basis has does not count."""
    if then.get(VERSION_KEY, _FIRST_VERSION) != now.get(VERSION_KEY, _FIRST_VERSION):
        return (VERSION_KEY,)
    if RESULT_KEY in then and " " not in now.get(RESULT_KEY, " "):  # it no longer rests on its value
        then = {**then, RESULT_KEY: then[RESULT_KEY].partition(" ")[0]}
    if set(now.get(STANDARDS_KEY, "").split()) <= set(then.get(STANDARDS_KEY, "").split()):
        then = {key: was for key, was in then.items() if key != STANDARDS_KEY}
    return tuple(key for key, was in then.items() if now.get(key, was) != was)
