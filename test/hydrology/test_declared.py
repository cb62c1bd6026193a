import re
import tomllib
from pathlib import Path

import pytest

from planreview.core.base.errors import InputError
from planreview.core.hydrology.covers import parse_cover, parse_soil_group
from planreview.core.hydrology.declared import name_key, read_declared_runoff


def read(text, *facts):
    return read_declared_runoff(tomllib.loads(text), *facts)


def test_the_manuals_example_is_read():
    manual = (Path(__file__).parents[2] / "docs/runoff.md").read_text("utf-8")
    declared = read_declared_runoff(
        tomllib.loads(re.search("```toml\n(.*?)```", manual, re.DOTALL)[1])["runoff"]
    )
    assert declared.rain_in == {2: 2.84, 100: 6.66}
    channel = pytest.approx(1.49 * 0.5 ** (2 / 3) / 0.035)
    expected = (100, 0.02, 0.24, 0), (300, 0.015, 0, 16.1345), (200, 0.01, 0, channel)
    assert declared.areas["North"].flow_pre == expected


def test_figures_are_read_as_people_type_them():
    declared = read('rain_in = {"2-year" = "2.84", 10yr = 4}\n[areas.East]\n"CN Pre" = "68"\nacres = "n/a"')
    assert declared.rain_in == {2: 2.84, 10: 4}
    assert (declared.areas["East"].cn_pre, declared.areas["East"].acres) == (68, None)


def test_a_full_pipes_hydraulic_radius_is_a_quarter_of_its_diameter():
    declared = read('flow_post = [{type="pipe", length_ft=90, slope=0.01, n=0.013, diameter_in=24}]')
    assert declared.site.flow_post == ((90, 0.01, 0, pytest.approx(1.49 * 0.5 ** (2 / 3) / 0.013)),)


def test_the_fact_wins_with_a_note():
    declared = read("tc_pre_min = 10\ntc_post_min = 6", 20, 6)
    assert declared.site.tc_pre_min == 20
    assert [note.prominent for note in declared.notes] == [True]
    with pytest.raises(InputError, match="tc_pre_min is 0"):
        read("", 0, None)


SHEET = '{type="sheet", surface="paved", slope=0.01, length_ft=150}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cn_pri = 70", "Did you mean 'cn_pre'"),
        ('[[areas]]\nname = "A"\nacre = 1', "Did you mean 'acres'"),
        ("[[areas]]\nacres = 1", "has no name"),
        ('areas = [{name = "DA-1"}, {name = "da 1"}]', "twice"),
        ("areas = 3", "not a table"),
        ("cn_pre = 101", "from 30 to 100"),
        ("cn_pre = true", "not a number"),
        ("peaks_pre_cfs = 4", "which storm"),
        ("peaks_pre_cfs = {big = 4}", "unknown storm"),
        ("peaks_pre_cfs = {2 = -4}", "out of range"),
        ('soil_group = "E"', "A, B, C, D"),
        ('cover_after = "pavement"', "not impervious"),
        ('flow_pre = [{type="shallow", surface="paved", slope=2, length_ft=9}]', r"2% is 0\.02"),
        ('flow_pre = [{type="shallow", slope=0.02, length_ft=9}]', r"flow_pre\[1\]\.surface is missing"),
        ('flow_pre = [{type="shallow", n=0.1}]', "takes no n"),
        ('flow_pre = [{type="sheet", n=0.1, surface="paved"}]', "n is given together with surface"),
        ('flow_pre = [{type="river"}]', "sheet, shallow, channel"),
        (f"flow_pre = [{SHEET}, {SHEET.replace('150', '151')}]", "all the sheet flow is 301"),
    ],
)
def test_bad_input_is_refused_with_a_remedy(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_sheet_flow_may_run_300_ft():
    assert len(read(f"flow_pre = [{SHEET}, {SHEET}]").site.flow_pre) == 2


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("Row Crops", "row crops"),
        ("CROPLAND", "row crops"),
        ("grass", "lawn"),
        (">75% Grass cover, Good", "lawn"),
        ("prairie grass", "meadow"),
        ("Woods/grass comb.", "woods and grass"),
        ("Christmas tree farm", "woods and grass"),
        ("wooded", "woods"),
        ("parking lot", "impervious"),
        ("wet pond", "water"),
        ("lawn and crops", None),
        ("grass parking", None),
        ("permeable pavement", None),
        ("dry pond", None),
        ("artificial turf", None),
        ("forested wetland", None),
        ("agriculture", None),
    ],
)
def test_covers_in_peoples_words(words, name):
    assert getattr(parse_cover(words), "name", None) == name


@pytest.mark.parametrize(
    ("words", "group"), [("B", "B"), (" b/d ", "B"), ("HSG C", "C"), ("D", "D"), ("B/C", None), ("W", None)]
)
def test_a_dual_soil_group_counts_as_drained(words, group):
    assert parse_soil_group(words) == group


def test_names_match_whatever_their_punctuation():
    assert name_key("DA-1") == name_key("da 1") == name_key("DA1")
    assert name_key("1.1") != name_key("11")
