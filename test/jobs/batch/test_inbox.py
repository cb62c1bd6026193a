import pytest
from batch_inboxes import box, write_layer, write_plan
from hypothesis import given
from hypothesis import strategies as st

from planreview.core.base.errors import InputError
from planreview.core.jobs.batch.inbox import InboxItem, assign_folders, read_inbox
from planreview.core.jobs.batch.loose_files import group_loose_files

pytestmark = pytest.mark.windows

# Each project's name, and its files.
GROUPINGS = [
    {"smith": "smith_site smith_lod", "jones": "jones_site jones_lod jones_proposed_roofs"},
    {"smith": "site_smith lod_smith", "jones": "site_jones lod_jones"},
    {"Smith": "SmithSite SmithLOD", "Jones": "JonesSiteBoundary JonesLimitsOfDisturbance"},
    {"SMITH": "SMITH_LOD Smith-Site smith_parcels"},
    {
        "oak": "oak_site oak_lod oak_drive",
        "oak_drive": "oak_drive_site oak_drive_lod oak_drive_existing_roofs",
    },
    {"oak_road": "oak_road_site oak_road_lod", "oak_street": "oak_street_site oak_street_lod"},
    {"lot_1": "lot_1_site lot_1_lod", "lot_12": "lot_12_site lot_12_lod lot_12_contours"},
    {"2026-014": "2026-014_site 2026-014_lod", "2026-015": "2026-015_site 2026-015_lod"},
    {"block_a": "block_a_site block_a_lod", "block_b": "block_b_site", "block_c": "block_c_lod"},
    {"a": "a_site a_lod", "b": "b_site"},
    {"oak": "oak_proposed_site oak_proposed_lod oak_existing_impervious"},
    {"oak": "oak_site_boundary oak_site_lod oak_parcels oak_impervious oak_proposed_surface"},
    {"oak": "oak_site oak_lod_phase1 oak_lod_phase2"},
    {"oak": "oak_site oak_lod_v2 oak_proposed_roofs_final"},
    {"oak_ph1": "oak_ph1_site oak_ph1_lod", "oak_ph2": "oak_ph2_site oak_ph2_lod"},
    {"oak": "oak_site oak_lod", "oak_2": "oak_2_proposed_roofs"},
    {"oak": "oak_C-PROP-LINE oak_lod oak_p_imp"},
    {"": "site disturbed contours", "oak": "oak_site oak_lod"},
    {"Müller": "Müller_site Müller_lod", "Möller": "Möller_site Möller_lod"},
]


def grouped(stems, office_names=None):
    return {project.name: set(project.stems) for project in group_loose_files(stems, office_names or {})}


@pytest.mark.parametrize("expected", GROUPINGS, ids=lambda expected: " ".join(expected.values())[:50])
def test_loose_files_group_by_what_their_names_share(expected):
    assert grouped(" ".join(expected.values()).split()) == {k: set(v.split()) for k, v in expected.items()}


def test_the_offices_own_layer_names_group_too():
    stems = {"oak_site", "oak_scrape"}
    assert grouped(stems, {"disturbed": ("*scrape",)}) == {"oak": stems}


WORDS = st.sampled_from(["oak", "mill", "road", "drive", "lot", "site", "7", "12", "a", "lod", "proposed"])


@given(st.sets(st.lists(WORDS, min_size=1, max_size=4).map("_".join), max_size=12))
def test_every_file_is_in_exactly_one_project(stems):
    assert sorted(stem for project in group_loose_files(stems, {}) for stem in project.stems) == sorted(stems)


def arrivals_in(inbox, *names):
    inbox.mkdir(exist_ok=True)
    for name in names:
        (inbox / name).mkdir() if name.endswith("/") else (inbox / name).write_text("x")
    return read_inbox(inbox, inbox.parent / "out", [], {})


def files_of(arrivals):
    return {arrival.name: {path.name for path in arrival.paths} for arrival in arrivals}


def test_each_kind_of_entry(tmp_path):
    arrivals, notes = arrivals_in(
        tmp_path / "inbox",
        *("v1.2/", "elm.gdb/", "ash.zip", "ash.pdf", "ash.toml", "lone.dwg", "scan.pdf", "readme.txt"),
        *("oak_site.shp", "oak_site.DBF", "oak_site.shp.xml", "oak_lod.shp", "oak_application.toml"),
        *("oak_proposed_roofs.dbf", "oak_proposed_roofs.shx", "Thumbs.db", "~$list.xlsx", ".sync/"),
    )
    assert files_of(arrivals) == {
        "v1.2": {"v1.2"},
        "elm": {"elm.gdb"},
        "ash": {"ash.zip", "ash.toml"},
        "lone": {"lone.dwg"},
        "scan": {"scan.pdf"},
        "oak": {"oak_site.shp", "oak_lod.shp", "oak_proposed_roofs.dbf", "oak_application.toml"},
    }
    assert "ash.pdf" in arrivals[0].remarks[0].text
    assert [(".sync" in note.text, "readme.txt" in note.text) for note in notes] == [
        (True, False),
        (False, True),
    ]


def test_a_multi_layer_file_stands_alone_whatever_its_name(tmp_path):
    inbox = tmp_path / "inbox"
    write_layer(inbox / "oak_site.gpkg", "oak_site", box(0, 0, 9, 9))
    write_layer(inbox / "oak_lod.gpkg", "oak_lod", box(0, 0, 5, 5))
    write_plan(inbox / "oak_site_plan.gpkg")
    write_plan(inbox / "elm_site.gpkg")
    assert files_of(arrivals_in(inbox, "oak_existing_roofs.gpkg")[0]) == {
        "oak": {"oak_site.gpkg", "oak_lod.gpkg", "oak_existing_roofs.gpkg"},  # the damaged one too
        "oak_site_plan": {"oak_site_plan.gpkg"},
        "elm_site": {"elm_site.gpkg"},
    }


@pytest.mark.parametrize(
    "stray", ["oak_north_proposed_roofs.shp", "oak_drives.geojson", "oak_proposed_surface.tif"]
)
def test_a_layer_named_after_a_submission_but_outside_it_is_pointed_out(tmp_path, stray):
    arrivals, _ = arrivals_in(tmp_path / "inbox", "oak.zip", stray)
    (remark,) = arrivals[0].remarks
    assert remark.prominent and stray in remark.text


def test_files_named_for_roles_alone_take_the_inboxs_name(tmp_path):
    arrivals, _ = arrivals_in(tmp_path / "march", "site.shp", "lod.shp", "application.toml")
    assert files_of(arrivals) == {"march": {"site.shp", "lod.shp", "application.toml"}}


def test_numbers_sort_as_numbers(tmp_path):
    arrivals, _ = arrivals_in(tmp_path / "inbox", "lot-10.zip", "Lot-9.zip", "ash.zip")
    assert [arrival.name for arrival in arrivals] == ["ash", "Lot-9", "lot-10"]


@pytest.mark.parametrize("out", [".", "oak", "oak/reviews"])
def test_output_is_never_written_into_a_submission(tmp_path, out):
    write_plan(tmp_path / "oak" / "plan.gpkg")
    with pytest.raises(InputError, match="Choose"):
        read_inbox(tmp_path, tmp_path / out, [], {})


NAMES = st.sampled_from(
    ["oak", "Oak", "oak (2)", "oak.", "summary.csv", "INDEX.HTML", "con", "..", "a:b", "a_b"]
)


@given(st.lists(NAMES, max_size=8), st.lists(NAMES, max_size=4))
def test_folders_are_distinct_safe_and_kept(tmp_path_factory, first, later):
    out = tmp_path_factory.getbasetemp() / "not written"
    arrivals = [InboxItem(str(number), name, ()) for number, name in enumerate(first + later)]
    before = assign_folders(arrivals[: len(first)], out, {}, [])
    after = assign_folders(arrivals[::-1], out, before, [])
    assert before.items() <= after.items()
    folded = {name.lower() for name in after.values()}
    assert len(folded) == len(arrivals)
    assert folded.isdisjoint({"summary.csv", "index.html", "con", "..", "oak.", "a:b"})
