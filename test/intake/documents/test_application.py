"""Values, facts and TOML as people type them."""

import re
from datetime import date, datetime

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from planreview.core.base import parsing
from planreview.core.base.errors import InputError
from planreview.core.base.parsing import Period
from planreview.core.base.text import MAX_TOML_BYTES, detect_text, read_toml
from planreview.core.intake.documents.application import merge_facts, parse_application, read_application
from planreview.core.model.facts import Exemption, LandUse


@pytest.mark.parametrize(
    ("word", "meaning"),
    [("Yes", True), (" y ", True), ("TRUE", True), (1, True), ("N", False), (0.0, False), (False, False)],
)
def test_yes_and_no(word, meaning):
    assert parsing.parse_yes_no(word) is meaning


@pytest.mark.parametrize(
    ("text", "number"),
    [("$1,234.50", 1234.5), ("1\u00a0234", 1234), (".5", 0.5), ("1.2E+3", 1200), ("007", 7), (3, 3)],
)
def test_numbers(text, number):
    assert parsing.parse_number(text) == number


@pytest.mark.parametrize(
    "text", ["1.234,5", "12,5", "0,123", "1,23,456", "nan", "inf", "1e999", True, "about 4", ""]
)
def test_a_doubtful_number_is_refused(text):
    with pytest.raises(ValueError, match=r"ambiguous|number"):
        parsing.parse_number(text)


@pytest.mark.parametrize(
    "text",
    [
        "2001-08-22",
        "8/22/2001",
        "08/22/01",
        "22/08/2001",
        "Aug. 22nd, 2001",
        "22-Aug-01",
        "20010822",
        37125,
        "2001/08/22 00:00:00",
        "2001-08-22T10:30:00Z",
        "Wednesday, August 22, 2001",
        datetime(2001, 8, 22, 9),
    ],
)
def test_dates(text):
    assert parsing.parse_date(text) == date(2001, 8, 22)


@pytest.mark.parametrize("text", ["04.03.2025", "2/30/2020", "2001", "soon", "1899-12-30"])
def test_a_doubtful_date_is_refused(text):
    with pytest.raises(ValueError, match="date"):
        parsing.parse_date(text)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        (2001.0, date(2001, 1, 1), date(2001, 12, 31)),
        ("Feb 2000", date(2000, 2, 1), date(2000, 2, 29)),
        ("2001-08", date(2001, 8, 1), date(2001, 8, 31)),
        ("Jan-80", date(1980, 1, 1), date(1980, 1, 31)),
        ("998438400000", date(2001, 8, 22), date(2001, 8, 22)),
        ("-86400000", date(1969, 12, 31), date(1969, 12, 31)),
        ("Wed, 22 Aug 2001 00:00:00 GMT", date(2001, 8, 22), date(2001, 8, 22)),
        ("1990s", date(1990, 1, 1), date(1999, 12, 31)),
        ("1998-2003", date(1998, 1, 1), date(2003, 12, 31)),
        ("pre-2001", date.min, date(2000, 12, 31)),
        ("after 2001", date(2002, 1, 1), date.max),
    ],
)
def test_periods(text, first, last):
    assert parsing.parse_period(text) == Period(first, last)


@given(st.floats(0, 1e9), st.dates(date(1800, 1, 1), date(2099, 1, 1)))
def test_what_is_printed_reads_back(number, day):
    assert parsing.parse_number(f"${number:,.2f}") == round(number, 2)
    assert parsing.parse_date(f"{day.month}/{day.day}/{day.year}") == day


@given(st.text(max_size=30) | st.text("0123456789-/.,:e ", max_size=14))
def test_parsers_raise_nothing_but_value_errors(text):
    for parse in (parsing.parse_yes_no, parsing.parse_number, parsing.parse_date, parsing.parse_period):
        try:
            assert parse(text) is not None
        except ValueError as error:
            assert len(str(error)) < 70


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_application_as_typed(encoding, tmp_path):
    typed = (
        "Project Name = Caf\u00e9 Lot #4\r\nplat = Yes\r\ncsm: False\r\n"
        "cut_cy = 1,200 cy  # about\r\nfill_cy =\r\n"
        "application_date = 3/4/2025\r\npermit_number = 00123\r\nexisting_use = \u201cSingle-family\u201d\r\n"
        'exemptions = [crops]\r\n[layers]\r\nsite = "a"\r\ndrives = ""\r\nchannels = ["b", "c"]\r\n'
    )
    (tmp_path / "a.toml").write_bytes(typed.encode(encoding))
    application = read_application(tmp_path / "a.toml")
    assert application.facts == {
        "project_name": "Caf\u00e9 Lot #4",
        "plat": True,
        "csm": False,
        "cut_cy": 1200,
        "application_date": date(2025, 3, 4),
        "permit_number": "00123",
        "existing_use": LandUse.ONE_TWO_FAMILY,
        "exemptions": (Exemption.CROPS,),
    }
    assert application.layers == {"site": ("a",), "drives": (), "channels": ("b", "c")}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r'"C:\new\trout.gpkg"', r"C:\new\trout.gpkg"),
        (r'"C:\\data\\a.gpkg"', r"C:\data\a.gpkg"),
        (r'"\\server\gis\a.gpkg"', r"\\server\gis\a.gpkg"),
        (r'"data\reference.gpkg"', r"data\reference.gpkg"),
        (r'"Two\nlines"', "Two\nlines"),
        (r'"\"Oaks\" plat"', '"Oaks" plat'),
    ],
)
def test_backslashes_mean_what_the_writer_meant(typed, meant, tmp_path):
    (tmp_path / "a.toml").write_text(f"key = {typed}")
    assert read_toml(tmp_path / "a.toml") == {"key": meant}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("plat = true\nplat = false", "line 2.*twice"),
        ('plat = true\napplicant = "Smith', "a.toml, line 2"),
        ("cut_yd = 4", "Did you mean 'cut_cy'"),
        ("cut_cy = -4", "below zero"),
        ("cut_cy = nan\nfill_cy = inf", "fill_cy"),
        ("declared_disturbed_sqft = '45.000'", "ambiguous"),
        ("plat = 'maybe'", "not yes or no"),
        ("[layers]\nplat = true", "Move it above"),
        ("[layers]\ndisturb = 'x'", "Did you mean 'disturbed'"),
        ("a = " + "[" * 5000, "a.toml"),
        ("#" * (MAX_TOML_BYTES + 1), "limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_application_names_its_fault(text, words, tmp_path):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        read_application(tmp_path / "a.toml")


@pytest.mark.parametrize("value", ["Lot # 4 Smith", "Smith # B", "# 4", "12 Oak St # 4"])
def test_a_number_sign_that_could_start_a_comment_is_refused(value, tmp_path):
    (tmp_path / "a.toml").write_text(f"plat = no\nproject_name = {value}\n")
    with pytest.raises(InputError, match=f'line 2.*project_name = "{value}"'):
        read_application(tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("project_name = Smith Farm  # per the cover sheet", "Smith Farm"),
        ('project_name = "Lot # 4" # per the cover sheet', "Lot # 4"),
        ("existing_use = commercial # was a store", "commercial"),
        ("permit_number = 24.10", "24.10"),
        ("permit_number = 2024_017  # revised", "2024_017"),
        ("permit_number = 12E3", "12E3"),
        (r'applicant = "Jo Smith\njo@smith.test"', "Jo Smith\njo@smith.test"),
        (r'project_name = "Lot 4\5.west"', r"Lot 4\5.west"),
    ],
)
def test_words_are_read_as_typed(line, meant, tmp_path):
    (tmp_path / "a.toml").write_text(line)
    assert list(read_application(tmp_path / "a.toml").facts.values()) == [meant]


@given(
    st.text("ab #\n\u00e9\u00bd\u2122\u2019\u20ac\u00a7", max_size=12),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_text_comes_back_from_each_usual_encoding(text, encoding):
    assume(encoding != "cp1252" or not re.search("\u00e9[^ab #\n\u00e9]{2}", text))  # also valid as UTF-8
    assert str(detect_text(f"a{text}".encode(encoding), "a.txt")) == f"a{text}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["Jos\u00e9 Mu\u00f1oz", "\u201cOak\u201d \u2013 Smith\u2019s", "45\u00b0", "\u00bd", "Geo\u2122", ""],
)
def test_a_few_letters_are_enough_to_tell_the_encoding(text, encoding):
    assert str(detect_text(text.encode(encoding), "a.txt")) == text


@pytest.mark.parametrize(
    "content",
    [b"name = LOT \x81 4", "plat = no".encode("utf-16-le"), "plat = no".encode("utf-32")],
    ids=["a DOS code page", "UTF-16 with no mark", "UTF-32"],
)
def test_another_encoding_is_refused_with_the_remedy(content, tmp_path):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.toml is not .*Save it as .*UTF-8"):
        read_application(tmp_path / "a.toml")


def test_the_reviewer_wins_with_a_note():
    applicant = parse_application({"plat": "no", "csm": "no", "cut_cy": 5, "runoff": {"A": "b"}}, "theirs")
    facts, notes = merge_facts(
        applicant, parse_application({"plat": "yes", "csm": "n", "cut_cy": ""}, "ours")
    )
    assert (facts.plat, facts.csm, facts.cut_cy, facts.fill_cy, facts.runoff) == (
        True,
        False,
        5,
        None,
        {"A": "b"},
    )
    assert [note.text for note in notes] == ["The applicant gave plat as no; the reviewer's yes was used."]
