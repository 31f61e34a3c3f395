"""A long file is read in bulk, and must give what it gives line by line."""

from unittest.mock import patch

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from importing.files import as_bytes, unfallatlas

from roadrisk.roadrisk_qgis.models.importing import text_files
from roadrisk.roadrisk_qgis.models.importing.formats import Format, Position
from roadrisk.roadrisk_qgis.models.importing.gathering import read_table
from roadrisk.roadrisk_qgis.models.importing.recognition import find_headers
from roadrisk.roadrisk_qgis.models.importing.regular_lines import are_regular
from roadrisk.roadrisk_qgis.models.progress import SILENT

FORMAT = Format("test", [Position("x", "y", "EPSG:4326")], {})
PLAIN = ["1", "2,5", "07", "", " ", "a b", "ß", "NULL", " 3 ", "#4", "\\", '"5"', '"a;b"', '""']
ODD = [
    '"a""b"',
    '"',
    'a"b',
    '"a"b',
    ' "a;b"',
    '"a" ',
    '"1\n2;3;4\n5"',
    "a\0b",
    "\ufeff1",
    ";",
    "\t",
]
LINES = st.tuples(
    st.lists(st.sampled_from(PLAIN * 3 + ODD), min_size=3, max_size=3).map(";".join)
    | st.lists(st.sampled_from(PLAIN + ODD), max_size=5).map(";".join),
    st.sampled_from(["\n", "\r\n", "\r"]),
).map("".join)


def table_of(data, bulk_lines, format=FORMAT):
    with patch.object(text_files, "BULK_LINES", bulk_lines):
        (header,) = find_headers(text_files.text_readings("a.csv", data, "utf_8"), [format])
        return read_table(header.reading, header.row, format, SILENT)


def contents(table):
    cells = {column.name: column.spread(column.texts).tolist() for column in table.columns.values()}
    return table.lines.tolist(), cells, table.rejected


@settings(max_examples=300, deadline=None)
@given(st.lists(LINES, max_size=12), st.sampled_from(";\t|"), st.booleans())
@example(['1;"a\n', "2;3;4\n", 'b";5\n', "6;7;8\n"], ";", False)
def test_bulk_and_line_by_line_agree(lines, separator, cut_off):
    text = "".join(["1;2;3\nx;y;z\n", *lines]).replace(";", separator)
    data = (text.rstrip("\r\n") if cut_off else text).encode()
    assert contents(table_of(data, 0)) == contents(table_of(data, np.inf))


def test_quoted_cells_are_read_in_bulk_and_damage_is_not():
    lines = [b"1;2;3\n", b'"1";"a;""b""";""\r\n', b'1;"2;3\n', b"1;2\n", b'1;a"b";3\n', b";;\n"]
    assert are_regular(lines, ";", 3).tolist() == [True, True, False, False, False, False]


def test_a_file_of_many_blocks_keeps_every_cell_and_line(monkeypatch):
    monkeypatch.setattr(text_files, "_BYTES_AT_A_TIME", 2**19)
    header, *rows = unfallatlas(60_000)
    rows[30_000].append("one cell too many")
    rows[40_000][2] = "two\nlines"
    format = Format("test", [Position("XGCSWGS84", "YGCSWGS84", "EPSG:4326")], {})
    lines, cells, rejected = contents(table_of(as_bytes([header, *rows]), 0, format))
    del rows[30_000]
    assert cells == dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))
    assert [row.line for row in rejected] == [30_002]
    assert lines == [line for line in range(2, 60_003) if line not in (30_002, 40_003)]
