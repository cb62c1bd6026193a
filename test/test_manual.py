"""The manual's links lead somewhere, its thresholds and fees are the ordinance's, and it stays short."""

import re
import tomllib
from datetime import date
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
CITING = (
    "__init__.py",
    "metadata.txt",
    "benchmarks",
    "cli",
    "core",
    "docs",
    "examples",
    "plugin",
    "processing",
    "test",
)
TEXT = {".py", ".toml", ".txt", ".html", ".js"}


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    titles = (words.content for tag, words in pairwise(tokens(page)) if tag.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The file and the anchor of each relative link and picture."""
    for part in (child for token in tokens(page) for child in token.children or ()):
        address = urlsplit(part.attrGet("href") or part.attrGet("src") or "")
        if part.type in ("link_open", "image") and not address.scheme:
            yield (page.parent / unquote(address.path)).resolve() if address.path else page, address.fragment


def is_there(file, anchor):
    return file.exists() and (not anchor or anchor in anchors(file))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_picture_leads_somewhere(page):
    assert [link for link in links(page) if not is_there(*link)] == []


def test_a_broken_link_anchor_or_picture_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# 1. The lot's `edge`\n[a](#1-the-lots-edge) [b](#edge) [c](gone.md) ![d](gone.png) `[e](code)`"
    )
    assert [is_there(*link) for link in links(page)] == [True, False, False, False]


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(PAGES[1:]) - {file for file, _ in links(README)} == set()
    shown = {file for page in PAGES for file, _ in links(page)}
    assert set((ROOT / "docs/images").glob("*.png")) - shown == set()


def test_every_page_that_the_source_cites_exists():
    files = [
        file for part in CITING for file in (ROOT / part, *(ROOT / part).rglob("*")) if file.suffix in TEXT
    ]
    cited = [
        (file, ROOT / page, anchor)
        for file in files
        if not file.is_relative_to(ROOT / "test/stored")
        for page, anchor in re.findall(r"(docs/[\w-]+\.md)(?:#([\w-]+))?", file.read_text("utf-8"))
    ]
    assert cited
    assert [one for one in cited if not is_there(*one[1:])] == []


def test_every_source_file_that_the_manual_names_exists():
    files = [file.as_posix() for part in (*CITING, ".ci") for file in (ROOT / part).rglob("*.py")]
    named = {name for page in PAGES for name in re.findall(r"`([\w./]+\.py)\b", page.read_text("utf-8"))}
    assert named
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def test_the_manual_is_under_25000_words():
    pages = [README, *(ROOT / "docs").glob("*.md")]
    assert sum(len(page.read_text("utf-8").split()) for page in pages) < 25_000


COMPARISONS = {">": "more than ", ">=": "at least ", "<": "less than ", "<=": "at most ", None: ""}
UNITS = {"tons/acre/yr": "tons per acre per year", "in/ft": "in per ft", "in/hr": "in per hour"}
QUANTITY = re.compile(
    r"\$\d[\d,.]*\b|\b\d[\d,.]*(?:%| (?:sq ft|cu yd|ft|in|tons|microns|hours?|days?|months?|years?)\b)"
)

# Where the manual states each figure of figures.toml. {NAME} stands for its comparison, value and unit, and
# {NAME_value} for the value alone.
STATED = {
    "rules.md": [
        "14.06(1) | {erosion_disturbed_sqft} is disturbed",
        "14.06(2) | cut plus fill is {erosion_earthwork_cy}",
        "14.06(3) | {erosion_channel_ft} of open channel",
        "14.06(4) | one new road or drive is {erosion_drive_ft} long",
        "14.07(1) | {stormwater_impervious_sqft} of impervious area has been added on or after "
        "{cumulative_since}",
        "14.07(4) | {stormwater_disturbed_sqft} is disturbed",
        "permit, if {dwelling_disturbed_sqft} is disturbed",
        "14.11(3) still applies if {conservation_disturbed_sqft}",
        "the first {oil_grease_in} of runoff",
        "{new_development_sqft} is new development",
        "{connected_share_pct} connected imperviousness and {connected_impervious_sqft} of impervious",
        "must be {soil_loss_tons}",
        "must be {stay_on_pct} of what it was",
        "over {sediment_new_microns} ({sediment_new_pct} of sediment)",
        "over {sediment_redevelopment_microns} ({sediment_redevelopment_pct})",
        "keep {infiltration_pct} of its earlier infiltration. if that would take over {infiltration_cap_pct}",
        "from the {rate_control_smallest_years_value}-year to the {rate_control_largest_years_value}-year",
        "within {strip_ft} of a property line",
        "may slope {house_slope_in_per_ft}",
        "soil that takes {soil_infiltration_in_per_hr}",
        "a site of {simplified_site_sqft}. slopes over {simplified_slope_pct}",
        "disturbed for under {simplified_steep_days}",
        "bare for under {simplified_bare_months}",
        "{fee_simplified} for a simplified plan, {fee_erosion} for erosion control, or {fee_stormwater} for "
        "storm",
        "{fee_per_disturbed_sqft} per sq ft disturbed",
        "{fee_per_impervious_sqft} per sq ft of new or replaced",
        "{fee_preliminary_letter} for the letter, then {fee_letter_credit} off",
        "{fee_late_factor} times the fee",
    ],
    "follow-a-permit.md": [
        "{start_within_years} after applying",
        "{application_years} after filing, or {application_unanswered_years} after an unanswered",
        "{permit_years} after issue",
        "every {inspection_interval_days}",
        "{stabilized_notice_days} after stabilizing",
        "{stabilized_inspection_days} after that notice",
        "{as_built_notice_days} after installation",
        "{as_built_inspection_days} after that certification",
        "{appeal_days} after a decision",
        "{correct_told_hours} after personal",
        "{correct_posted_hours} after posting",
    ],
    "terrain.md": ["is {closed_watershed_sqft}, and the depression is {closed_depth_ft} deep"],
    "methods.md": ["before {cumulative_since}", "cumulative impervious area is {baseline_impervious_sqft}"],
    "runoff.md": [
        *(f"{{storm_{years}yr_in}} ({years}-year)" for years in (1, 2, 10, 100, 200, 500)),
        *(
            " | ".join([cover, *(f"{{max_cn_{cover}_{group}}}" for group in "abcd")])
            for cover in ("woodland", "grassland", "cropland")
        ),
    ],
}

# Quantities that could be taken for the ordinance's, but are examples or the product's own.
NOT_THE_ORDINANCES = {
    "rules.md": [
        "a site added 12,000 sq ft",
        "its total is 19,000 sq ft",
        "a sliver under 10 sq ft",
        "30,000 sq ft and adds 25,000 sq ft of pavement. it pays {fee_stormwater} + $210 + $400 = $1,110",
        "under 10% paved",
        "or over 4,000 sq ft of surface",
        "or over 4,000 sq ft of new surface",
        "part of the fee | over 20,000 sq ft disturbed",
    ],
    "ponds.md": [
        "0.1 ft for levels",
        "over 5% more storage",
        "0.2 ft too low",
        "the 1 ft that hec-22 advises",
    ],
    "runoff.md": ["storms last 24 hours"],
}


def read_figures():
    return tomllib.loads((ROOT / "core/ordinance/figures.toml").read_text("utf-8"))


def read_manual():
    """Each page in lower case, with one paragraph, list item or table row on a line."""
    pages = (page for page in PAGES if page.name not in ("CHANGELOG.md", "architecture.md", "speed.md"))
    return {
        page.name: re.sub(r"(?<=\S)\n(?![\n|]|- |\d\. ) *", " ", page.read_text("utf-8")).lower()
        for page in pages
    }


def format_quantity(figure):
    value, unit = f"{figure['value']:,}", figure.get("unit", "")
    if unit in ("$", "%"):
        return f"${value}" if unit == "$" else f"{value}%"
    return f"{value} {'year' if (value, unit) == ('1', 'years') else UNITS.get(unit, unit)}".strip()


def find_mismatches(manual, data):
    """The statements that the manual lacks, and the quantities in it that no statement accounts for.

    Those are any sum of money, any area or volume equal to a threshold, and any quantity in rules.md or
    beside a clause or a checked statement.
    """
    figures, since = data["figures"], data["cumulative_since"]
    words = {
        name: (COMPARISONS[figure.get("comparison")] if "unit" in figure else "") + format_quantity(figure)
        for name, figure in figures.items()
    }
    words |= {f"{name}_value": figure["value"] for name, figure in figures.items()}
    words["cumulative_since"] = f"{since:%B} {since.day}, {since.year}".lower()
    areas_and_volumes = {
        format_quantity(figure) for figure in figures.values() if figure.get("unit") in ("sq ft", "cu yd")
    }
    found = []
    for page, text in manual.items():
        for phrase in [*STATED.get(page, ()), *NOT_THE_ORDINANCES.get(page, ())]:
            stated = phrase.format_map(words)
            text, count = re.subn(rf"(?<![\d,.]){re.escape(stated)}(?![,.]?\d)", "§", text)
            if not count:
                found.append(f"{page} does not say: {stated}")
        for line in text.splitlines():
            is_law = page == "rules.md" or re.search(r"§|\b14\.\d\d", line)
            found += [
                f"{page} has an unchecked figure: {line[max(0, one.start() - 30) : one.end() + 30]}"
                for one in QUANTITY.finditer(line)
                if is_law or one[0] in areas_and_volumes or one[0].startswith("$")
            ]
    return found


def test_the_manuals_thresholds_and_fees_are_the_ordinances():
    assert find_mismatches(read_manual(), read_figures()) == []


def test_a_change_to_any_figure_is_found():
    manual, data = read_manual(), read_figures()
    for name, figure in data["figures"].items():
        changed = data["figures"] | {name: figure | {"value": figure["value"] + 1}}
        assert any("does not say" in one for one in find_mismatches(manual, data | {"figures": changed})), (
            name
        )
    assert find_mismatches(manual, data | {"cumulative_since": date(2001, 8, 23)})


@pytest.mark.parametrize(
    ("page", "old", "new"),
    [
        ("rules.md", "$250", "$275"),
        ("rules.md", "more than 400 cu yd", "at least 400 cu yd"),
        ("follow-a-permit.md", "30 days after a decision", "130 days after a decision"),
        ("runoff.md", "| 77 |", "| 77.5 |"),
        ("rules.md", "## plats", "a shed of 150 sq ft is exempt."),
        ("batch.md", "## results", "each costs $35."),
        ("batch.md", "## results", "a permit is needed over 4,000 sq ft."),
        ("batch.md", "## results", "14.06(4) covers a drive of 150 ft."),
    ],
)
def test_a_changed_or_unchecked_figure_in_the_manual_is_found(page, old, new):
    manual = read_manual()
    assert find_mismatches(manual | {page: manual[page].replace(old, new)}, read_figures())
