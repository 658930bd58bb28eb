import codecs
import csv
import io
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.user_files import write

from asktwice.data.spreadsheet import grid
from asktwice.data.spreadsheet.reading import read_sheet, read_sheets
from asktwice.data.tables import write_csv
from asktwice.errors import InputError

CLEAN = 'name,says,n\nZoë,"yes, ""really""",007\nNA,,1.5\n'
ROWS = [["Zoë", 'yes, "really"', "007"], ["NA", "", "1.5"]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "latin-1", "utf-16", "utf-32")),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", ",,\r\n").encode(),
        CLEAN.replace("ë", "e\u0308\u200b\u00a0").encode(),
        'name ; says;n\n Zoë ; "yes, ""really""";007\nNA;;1.5'.encode(),
        'name\tsays\tn\nZoë\tyes, "really"\t007\nNA\t\t1.5\n'.encode(),
        'sep=|\nname|says|n\nZoë|yes, "really"|007\nNA||1.5\n'.encode(),
        f"Pilot, first wave\n\nExported by:,Ann\n{CLEAN},,\n\n".encode(),
        'name\tsays\tn\n1\tZoë\tyes, "really"\t007\n2\tNA\t\t1.5\n'.encode(),
    ],
)
def test_every_way_of_saving_gives_the_same_table(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    assert read_sheet(tmp_path / "t.csv")[["name", "says", "n"]].to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("content", "cell", "encoding"),
    [
        ("a\nCrêpe\n".encode(), "Crêpe", "utf-8"),
        ("a\nZoë’s €\n".encode("cp1252"), "Zoë’s €", "windows-1252"),
        (b"a\n\xe9\x81\n", "é\x81", "latin-1"),
        ("<?xml encoding='koi8-r'?>\né\n".encode("cp1252"), "é", "windows-1252"),
    ],
)
def test_the_encoding_is_never_guessed_and_a_legacy_one_is_noted(tmp_path, content, cell, encoding):
    (tmp_path / "t.csv").write_bytes(content)
    (sheet,) = read_sheets(tmp_path / "t.csv")
    assert (sheet.table.iloc[0, 0], sheet.encoding) == (cell, encoding)
    assert any(encoding in note.lower() for note in sheet.notes) == (encoding != "utf-8")


@pytest.mark.parametrize(
    ("top", "line", "cells"),
    [
        (";Cat;Dog", "Cat;1,5;2,5", ["Cat", "1,5", "2,5"]),
        ("Concept, by hand;;\n;Cat;Dog", "Cat;1,5;2,5", ["Cat", "1,5", "2,5"]),
        ("concept", "sea lion", ["sea lion"]),
        ("concept", '"lion, sea"', ["lion, sea"]),
        ("concept;note", "cat;So, Al's cat, Bo, ran", ["cat", "So, Al's cat, Bo, ran"]),
        ("concept,parts", "cat,a|b|c|d", ["cat", "a|b|c|d"]),
        ("x,y", "'tis,'twas", ["'tis", "'twas"]),
        ("x\ty", '1\t{"a":[1,2],"b":"c;d"}', ["1", '{"a":[1,2],"b":"c;d"}']),
    ],
)
@pytest.mark.parametrize("count", [2, 10_000])
def test_marks_inside_cells_are_not_taken_for_the_delimiter(tmp_path, top, line, cells, count):
    table = read_sheet(write(tmp_path, f"{top}\n" + f"{line}\n" * count), ["concept"])
    assert table.to_numpy().tolist() == [cells] * count


def test_rows_keep_the_numbers_that_a_spreadsheet_shows_and_nothing_goes_unnoted(tmp_path):
    (sheet,) = read_sheets(write(tmp_path, 'Title\n\na,b\n1,"two\nlines"\n\n# pause\na,b\n3,4\n'))
    assert sheet.table["a"].to_dict() == {4: "1", 8: "3"}
    assert [note.split("data.csv")[1] for note in sheet.notes] == [
        ": the header is in row 3; the text above it was taken as a title.",
        ", row 6: left out as a comment.",
        ", row 7: left out as the header again.",
    ]


def test_expected_names_find_the_header_and_set_its_spelling(tmp_path):
    table = read_sheet(write(tmp_path, "My list\nTest Item\nx\ny\n"), ["test_item"])
    assert table.to_dict("list") == {"test_item": ["x", "y"]}


def test_a_workbook_gives_text_and_its_one_fitting_sheet(tmp_path):
    rows = [["Title"], [], [None, "a", "b"], [None, 2.0, True], [None, 0.1, "=1+1"]]
    path = workbook(tmp_path / "t.xlsx", about=[["Read me"]], data=rows, hidden=[["a", "b"], [1, 2]])
    assert read_sheet(path, ["a"]).to_dict("index") == {
        4: {"a": "2", "b": "TRUE"},
        5: {"a": "0.1", "b": "=1+1"},
    }
    assert "hidden sheet 'hidden'" in read_sheets(path)[0].notes[0]
    with pytest.raises(InputError, match="sheets 'about', 'data' could each be"):
        read_sheet(path)


def test_an_error_in_a_workbook_stays_visible(tmp_path):
    rows = [["a", "b", "c"], ["#REF!", "#DIV/0!", '=IF(A1<2,"x",1)']]
    (sheet,) = read_sheets(workbook(tmp_path / "t.xlsx", data=rows, empty=[]))
    assert (sheet.table.to_numpy().tolist(), sheet.notes) == (rows[1:], ())


@pytest.mark.parametrize("name", ["table.xls", "table.ods"])
def test_other_workbooks_are_read_with_a_note_on_their_errors(name):
    (sheet,) = read_sheets(Path(__file__).with_name(name))
    assert (list(sheet.table.index), sheet.table.to_numpy().tolist()) == ([3, 4], ROWS)
    assert "#REF! was read as an empty cell" in sheet.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"a,b\n1,2\n3,x,y\n5,6\n", "row 3: it has more cells than the header's 2, ending in 'y'"),
        (b"a,b,c\n1,So, was it?,yes\n2,So, is it?,no\n", "row 2: it has more cells"),
        (b'a,b\n1,2\n3,"open\n5,6\n', "row 3: a quotation mark"),
        (b'a,b\n1,"open\n3,"shut"\n', "row 2: a quotation mark"),
        (b'a,b\n"shut" ,"open\n3,4\n', "row 2: a quotation mark"),
        ("a,b\né,1\n".encode("utf-16-le"), "Save it as UTF-8 CSV"),
        ("a,b\né,1\n".encode("utf-16-be"), "Save it as UTF-8 CSV"),
        (b"a,A\n1,2\n", "row 1: columns 1, 2 are all called 'a'"),
        ("a,b\né,1\n".encode() + "é,2\n".encode("latin-1"), "line 3: this line is not UTF-8"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a CSV, TSV or xlsx file"),
        (b"\xd0\xcf\x11\xe0....", "cannot be read as a workbook.*without a password"),
        (b"PK\x03\x04 cut off", "cannot be read as a workbook"),
    ],
)
def test_refusals_name_the_place_and_the_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"t\.csv.*{message}"):
        read_sheet(tmp_path / "t.csv", ["a", "b"])


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_sheet(tmp_path / "none.csv")
    with pytest.raises(InputError, match="not a file"):
        read_sheet(tmp_path)


@pytest.mark.parametrize(
    ("limit", "unit"), [("MAX_BYTES", "bytes"), ("MAX_ROWS", "rows"), ("MAX_CELLS", "cells")]
)
def test_limits(tmp_path, monkeypatch, limit, unit):
    monkeypatch.setattr(grid, limit, 10)
    for path in write(tmp_path, "a,b\n" * 11), workbook(tmp_path / "t.xlsx", data=[["a", "b"]] * 11):
        with pytest.raises(InputError, match=f"more than 10 {unit}"):
            read_sheet(path)


def test_a_small_workbook_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "MAX_UNPACKED_BYTES", 1_000_000)
    path = workbook(tmp_path / "t.xlsx", data=[["a"], [1]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 1_000_000)
    with pytest.raises(InputError, match="unpacks to more than 1,000,000 bytes"):
        read_sheet(path)


@pytest.mark.parametrize("stray", ["XFD1048576", "CQ1048576"])
def test_one_stray_cell_far_away_is_refused_before_it_fills_the_memory(tmp_path, monkeypatch, stray):
    monkeypatch.delattr("asktwice.data.spreadsheet.workbook.CalamineWorkbook")
    book = openpyxl.Workbook()
    book.active["A1"], book.active[stray] = "a", "stray"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="cells, which is the limit"):
        read_sheet(tmp_path / "t.xlsx")


CELLS = st.text("ab1é ,;|\t\n\"'=+-@<>", min_size=1, max_size=6).filter(lambda cell: cell == cell.strip())
TABLES = st.lists(st.tuples(CELLS, CELLS).map(list), min_size=1, max_size=5)
QUICK = settings(max_examples=60, derandomize=True, deadline=None)


@QUICK
@given(TABLES)
def test_what_write_csv_guards_comes_back_as_it_was(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "guarded.csv"
    write_csv(pd.DataFrame(rows, columns=["one", "two"]), path)
    assert read_sheet(path, ["one", "two"]).to_numpy().tolist() == rows


@QUICK
@given(TABLES, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-16", "cp1252"]))
def test_any_cells_survive_any_delimiter_and_encoding(tmp_path_factory, rows, delimiter, encoding):
    rows = [[cell.replace("'", "a") for cell in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["one", "two"], *rows])
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert read_sheet(path, ["one", "two"]).to_numpy().tolist() == rows
