"""Whatever the manual links to, and whatever page the source cites, exists."""

import re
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
