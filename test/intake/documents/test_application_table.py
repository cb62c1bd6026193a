"""The table of applications as a clerk saves it."""

from datetime import date

import pytest
from plan_forms_gis import zipped

from planreview.core.base.errors import InputError
from planreview.core.intake.documents.application_table import read_applications


@pytest.fixture
def table(tmp_path):
    def saved(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_applications(tmp_path / name)

    return saved


def workbook(rows, settings=""):
    """An XLSX with a cover sheet. A tuple is a date's serial number."""

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        if isinstance(value, tuple):
            return f'<c r="{place}" s="1"><v>{value[0]}</v></c>'
        return f'<c r="{place}" t="{"b" if isinstance(value, bool) else "n"}"><v>{value + 0}</v></c>'

    def line(number, row):
        cells = (cell(f"{letter}{number}", value) for letter, value in zip("ABCDEF", row, strict=False))
        return f'<row r="{number}">{"".join(cells)}</row>'

    def sheet(numbered):
        lines = "".join(line(number, row) for number, row in numbered.items())
        return f"<worksheet><sheetData>{lines}</sheetData></worksheet>"

    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
    sheets = "".join(f'<sheet name="s{n}" sheetId="{n}" r:id="r{n}"/>' for n in (1, 2))
    links = "".join(
        f'<Relationship Id="r{n}" Type="/worksheet" Target="worksheets/s{n}.xml"/>' for n in (1, 2)
    )
    parts = {
        "[Content_Types].xml": f'<Types><Override ContentType="{kind}"/></Types>',
        "xl/workbook.xml": f"<workbook>{settings}<sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
        "xl/worksheets/s1.xml": sheet({1: ["Read me"]}),
        "xl/worksheets/s2.xml": sheet(rows),
    }
    return zipped({name: text.encode() for name, text in parts.items()})


FACTS = {"permit_number": "007", "plat": True, "cut_cy": 1200.5, "application_date": date(2025, 3, 4)}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_saved_table(separator, encoding, table):
    text = (
        "Applications, March\r\n\r\nSubmission|Permit number|PLAT|Cut (cu yd)|application_date|Parcel\r\n"
        'caf\u00e9|007|Y|"1,200.50"|3/4/2025|0608\r\n|||||\r\nTotal|||1200.5\r\n'
    )
    (row,) = table(text.replace("|", separator).encode(encoding)).rows
    assert (row.submission, row.line, row.application.facts, row.extra_columns) == (
        "caf\u00e9",
        4,
        FACTS,
        {"Parcel": "0608"},
    )


def test_a_workbook(table, each_engine):
    headings = ["submission", "permit_number", "plat", "cut_cy", "application_date", "Parcel"]
    rows = {1: ["March"], 3: headings, 4: [2417, "007", True, 1200.5, (45720,), "NA"]}
    (row,) = table(workbook(rows), "table.xlsx").rows
    assert (row.submission, row.line, row.application.facts, row.extra_columns) == (
        "2417",
        4,
        FACTS,
        {"Parcel": "NA"},
    )


def test_a_bad_row_stops_no_other(table):
    rows = table("submission,cut_cy\na,lots\nb,1,200\nc,3\nd,1\nd,2\ne,1\ne,1\n").rows
    assert [row.submission for row in rows if row.application] == ["c", "e"]
    problems = {row.submission: row.problem for row in rows}
    assert "line 2: cut_cy is 'lots'" in problems["a"]
    assert "more cells" in problems["b"]
    assert "lines 5, 6, with different facts" in problems["d"]


@pytest.mark.parametrize(
    "text",
    ["submission;cut_cy\na;4.050\nb;12,5\n", "submission;application_date\na;04/03/2025\nb;25/11/2025\n"],
)
def test_another_rows_habit_makes_a_value_ambiguous(text, table):
    assert "ambiguous" in table(text).rows[0].problem


def test_a_percentage_stored_as_a_fraction_is_not_guessed_at(table):
    fraction, whole = table("submission,declared_stay_on_pct\na,0.9\nb,90%\n").rows
    assert "0.9% or 90%" in fraction.problem
    assert whole.application.facts == {"declared_stay_on_pct": 90}


def test_misspelled_columns_and_nameless_rows_are_noted(table):
    notes = [note.text for note in table("submission,fil_cy,Reviewer\na,1,Jo\n,2,\n").notes]
    assert len(notes) == 2
    assert "Did you mean 'fill_cy'" in notes[0]
    assert "line 3" in notes[1]


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        ("name,plat\na,y\n", "t.csv", "no column headed 'submission'"),
        ("submission,plat,Plat\n", "t.csv", "two columns"),
        ('submission,applicant\na,"Smith\nb,Jones\n', "t.csv", "line 2: a quote is not closed"),
        ("submission", "t.xlsx", "cannot be read"),
        ("submission", "t.xls", "XLSX or CSV"),
    ],
)
def test_an_unreadable_table(content, name, words, table):
    with pytest.raises(InputError, match=words):
        table(content, name)


@pytest.mark.parametrize(("flag", "year_and_day"), [("0", (2022, 3, 3)), ("1", (2026, 3, 4))])
def test_a_workbooks_dates_follow_its_date_system(flag, year_and_day, table):
    rows = {1: ["submission", "application_date", "cut_cy"], 2: ["smith", (44623,), 44623]}
    (row,) = table(workbook(rows, f'<workbookPr date1904="{flag}"/>'), "table.xlsx").rows
    assert row.application.facts == {"application_date": date(*year_and_day), "cut_cy": 44623}


def test_a_clerks_headings_under_a_title(table):
    (row,) = table("March,,\n,,\nFile,Permit No.,Date Received\nsmith,0042,3/4/2026\n").rows
    assert row.submission == "smith"
    assert row.application.facts == {"permit_number": "0042", "application_date": date(2026, 3, 4)}


def test_a_clerks_column_that_holds_something_else_is_only_carried(table):
    read = table("File,Received\nsmith,by mail\njones,3/4/2026\n")
    assert [row.application.facts for row in read.rows] == [{}, {}]
    assert "'Received' does not all read as application_date" in read.notes[0].text
