import re

import pytest

from planreview.cli.main import main
from planreview.core.ordinance.catalog import OFFICIAL_URL, load_catalog
from planreview.core.outputs.report.ordinance import ordinance_html

CATALOG = load_catalog()
PAGE = ordinance_html(CATALOG)


@pytest.fixture
def office(tmp_path):
    (tmp_path / "text.csv").write_text("id,text\n14.06(1),Less <b>than</b> & more")
    (tmp_path / "office.toml").write_text('official_text = "text.csv"')
    return str(tmp_path / "office.toml")


def test_every_clause_has_a_link_and_every_link_lands():
    ids = re.findall(r' id="([^"]+)"', PAGE)
    assert len(ids) == len(set(ids))
    assert re.findall(r'class="copy" href="#([^"]+)"', PAGE) == [clause.anchor for clause in CATALOG]
    assert set(re.findall(r'href="([^"]+)"', PAGE)) - {f"#{anchor}" for anchor in ids} == {OFFICIAL_URL}
    assert " src=" not in PAGE


def test_the_page_shows_no_doubtful_number():
    shown = re.sub(r"<script.*</script>|<[^>]+>", "", PAGE, flags=re.DOTALL)
    assert not re.findall(r"14\.(?:04\(|15\(|19|2\d)", shown)


def test_clause_shows_a_summary_with_its_items(capsys):
    assert main(["clause", "closed", "watershed"]) == 0
    shown = capsys.readouterr().out
    assert shown.startswith('14.04, "Closed watershed"  [summary')
    assert "20,000 sq ft" in shown and "14.12(2)(g)" in shown and OFFICIAL_URL in shown


def test_clause_answers_a_question_and_says_how_it_read_a_slip(capsys):
    assert main(["clause", "how long is my drivway allowed to be?"]) == 0
    shown = capsys.readouterr().out
    assert shown.startswith('Read "drivway" as "driveway".\n\n14.06(4) New road or drive')
    assert "Under: When an erosion control permit is needed" in shown


def test_clause_quotes_the_offices_text(office, capsys):
    assert main(["clause", "14.6.1", "--office", office]) == 0
    shown = capsys.readouterr().out
    assert "Less <b>than</b> & more" in shown and "summary" not in shown


def test_clause_exits_1_when_nothing_matches(capsys):
    assert main(["clause", "14.06(9)"]) == 1
    assert "No clause" in capsys.readouterr().err


def test_the_offices_text_stays_text_on_the_page(office, tmp_path):
    assert main(["ordinance", "--out", str(tmp_path / "page.html"), "--office", office]) == 0
    assert "Less &lt;b&gt;than&lt;/b&gt; &amp; more" in (tmp_path / "page.html").read_text("utf-8")


def test_a_template_never_replaces_typed_text(tmp_path):
    path = tmp_path / "text.csv"
    assert main(["ordinance", "--template", str(path)]) == 0
    path.write_text("typed")
    assert main(["ordinance", "--template", str(path)]) == 1
    assert main(["ordinance", "--out", str(path)]) == 1
    assert path.read_text() == "typed"
