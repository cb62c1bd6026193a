import tempfile
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planreview.core.base.errors import InputError
from planreview.core.dock.office_form import SETTINGS, changed_settings, path_for_office_file
from planreview.core.office.editing import read_settings, save_settings
from planreview.core.office.settings import Screening, load_office

WRITTEN = """\
# Kept by the front desk.
reference = "maps/#1.gpkg"   # the county's
DEM = 'D:\\lidar\\dem.tif'

# How letters look.
[Letterhead]
name = "Land and Water"
address = [
  "1 Example Street",  # not the post box
  "[Room 2]",
]

[readings]  # agreed in May
base_fees = add
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "office.toml").write_text(WRITTEN)
    return tmp_path / "office.toml"


def test_a_changed_line_keeps_its_comment_and_no_other_line_moves(path):
    save_settings(path, {"reference": "maps/new.gpkg"})
    assert path.read_text() == WRITTEN.replace("#1.gpkg", "new.gpkg")


def test_a_new_setting_goes_at_the_end_of_its_own_section(path):
    save_settings(path, {"jurisdiction": "county", "letterhead.signer": "A", "screening.lake_ft": 900})
    expected = WRITTEN.replace("dem.tif'\n", 'dem.tif\'\njurisdiction = "county"\n').replace(
        '",\n]\n', '",\n]\nsigner = "A"\n'
    )
    assert path.read_text() == expected + "\n[screening]\nlake_ft = 900\n"


def test_what_is_cleared_or_cannot_keep_its_comments_stays_as_a_comment(path):
    save_settings(path, {"dem": None, "letterhead.address": ["2 Example Street"]})
    office = load_office(path)
    assert (office.dem, office.letterhead.address, office.readings["base_fees"]) == (
        None,
        "2 Example Street",
        "add",
    )
    assert all(line in path.read_text() for line in WRITTEN.splitlines())


@pytest.mark.parametrize(
    "text", ['letterhead = { name = "A", signer = "B" }', 'letterhead.name = "A"\nletterhead.signer = "B"']
)
def test_a_section_without_a_heading_can_be_changed(path, text):
    path.write_text(f'{text}\ndem = "x.tif"\n')
    save_settings(path, {"letterhead.name": "C"})
    assert tomllib.loads(path.read_text()) == {"dem": "x.tif", "letterhead": {"name": "C", "signer": "B"}}


def test_windows_line_ends_and_a_link_to_the_file_survive(path):
    path.write_bytes(WRITTEN.replace("\n", "\r\n").encode())
    link = path.with_name("link.toml")
    link.symlink_to(path)
    save_settings(link, {"dem": "C:\\new\\trout.tif"})
    assert link.is_symlink()
    assert path.read_bytes().count(b"\r\n") == WRITTEN.count("\n")
    assert read_settings(path)["dem"] == "C:\\new\\trout.tif"


@pytest.mark.parametrize(
    "change", [{"screening.lake_ft": -1}, {"readings.base_fees": "both"}, {"color": "red"}]
)
def test_a_refused_change_writes_nothing(path, change):
    with pytest.raises(InputError, match=r"office\.toml"):
        save_settings(path, change)
    assert path.read_text() == WRITTEN


WORDS = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=30)


@given(
    st.dictionaries(
        st.sampled_from(["name", "address", "signer"]), st.none() | WORDS | st.lists(WORDS, min_size=1)
    )
)
def test_any_words_read_back_and_disturb_nothing_else(letterhead):
    edits = {f"letterhead.{key}": value for key, value in letterhead.items()}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "office.toml")
        path.write_text(WRITTEN)
        expected = {key: value for key, value in (read_settings(path) | edits).items() if value is not None}
        save_settings(path, edits)
        assert read_settings(path) == expected


def test_a_form_that_was_only_looked_at_changes_nothing(path):
    written = read_settings(path)
    assert (
        changed_settings(written, {key: setting.text(written.get(key)) for key, setting in SETTINGS.items()})
        == {}
    )


def test_every_field_of_the_form_is_a_setting_that_the_office_file_takes(tmp_path):
    form = {key: list(setting.choices)[-1] if setting.choices else "7" for key, setting in SETTINGS.items()}
    form["holidays"] = "12/31/2027\nDec 24, 2027"
    save_settings(tmp_path / "office.toml", changed_settings({}, form))
    assert list(map(str, load_office(tmp_path / "office.toml").holidays)) == ["2027-12-24", "2027-12-31"]
    assert load_office(tmp_path / "office.toml").screening == Screening(**dict.fromkeys(vars(Screening()), 7))


def test_a_file_beside_the_office_file_is_named_relatively(tmp_path):
    office = tmp_path / "office" / "office.toml"
    assert path_for_office_file(tmp_path / "office" / "maps" / "a.gpkg", office) == "maps/a.gpkg"
    assert path_for_office_file(tmp_path / "a.gpkg", office) == (tmp_path / "a.gpkg").as_posix()


def test_lines_that_are_not_strict_toml_stay_as_typed_and_keep_their_comments(path):
    typed = (
        '; ours\nDem Units: m  # so the vendor says\nreference = "maps\\new.gpkg"\njurisdiction = county\n'
    )
    path.write_text(typed)
    save_settings(path, {"dem_units": "ft"})
    assert path.read_text() == typed.replace("Dem Units: m", '"Dem Units" = "ft"')


def test_a_section_in_dotted_keys_takes_a_new_setting_and_loses_one(path):
    path.write_text('letterhead.name = "A"\ndem = "x.tif"\nletterhead.signer = "B"\n\n[readings]\n')
    save_settings(path, {"letterhead.name": None, "letterhead.contact": "C", "reference": "r"})
    expected = {"dem": "x.tif", "reference": "r", "letterhead.signer": "B", "letterhead.contact": "C"}
    assert read_settings(path) == expected
