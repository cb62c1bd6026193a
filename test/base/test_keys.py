import pytest

from planreview.core.base.errors import InputError
from planreview.core.base.keys import Dialect, Keys, Range, never_blank, toml_key_namer

DEPTH = Range("a depth in feet", 0, 50)


def keys(table, known=None, **dialect):
    return Keys(table, known, toml_key_namer("a.toml"), dialect=Dialect(**dialect))


def test_a_key_is_read_however_it_is_spelled():
    assert keys({"Depth Ft": "1.5"}, ["depth_ft"]).number("depth_ft", DEPTH) == 1.5


def test_the_dialect_says_what_is_blank_in_every_section():
    table = {"pond": {"name": "N/A"}}
    assert keys(table).section("pond", None).values == {}
    assert keys(table, is_blank=never_blank).section("pond", None).values == {"name": "N/A"}


def test_two_spellings_of_a_key_are_refused_unless_the_last_wins():
    assert keys({"Name": "a", "name": "b"}, last_wins=True).values == {"name": "b"}
    with pytest.raises(InputError, match="gives 'name' twice"):
        keys({"Name": "a", "name": "b"})


@pytest.mark.parametrize(
    ("pond", "message"),
    [
        ({}, "ponds[2].depth_ft is missing. Give a depth in feet."),
        (
            {"depth_ft": 51},
            "ponds[2].depth_ft is 51, which is out of range. Give a depth in feet, from 0 to 50.",
        ),
        ({"Depth": ""}, "ponds[2] has an unknown key, 'Depth'. Did you mean 'depth_ft'?"),
        (
            {"title": "x"},
            "ponds[2] has an unknown key, 'title'. Move it above the first heading in square brackets.",
        ),
    ],
)
def test_a_refusal_names_the_file_the_key_the_cause_and_the_remedy(pond, message):
    top = keys({"ponds": [{"depth_ft": 1}, pond]}, top_keys=["title"])
    with pytest.raises(InputError) as refusal:
        [section.number("depth_ft", DEPTH) for section in top.sections("ponds", ["name", "depth_ft"])]
    assert str(refusal.value) == f"a.toml: {message}"
