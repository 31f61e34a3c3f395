import datetime
import gzip
import json
import shutil
import zipfile

import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from importing.files import as_bytes, unfallatlas, write
from qgis.core import QgsProcessingFeedback

from roadrisk.roadrisk_qgis.models.importing import files, formats, gathering, tables

from harness import files_in, read, refusal, renderer_of, run, run_process

OWN = [
    ["Case no", "Crash date", "Time", "Lon", "Lat", "Injury", "Road", "Cost", "severity"],
    ["007", "2021-03-04", "17:30", "13.41", "52.52", "K", "1", "1234.5", "x"],
    ["12E3", "2021-03-25", "8:05 PM", "13.425", "52.501", "a", "3", "20", "y"],
    ["019", "2022-11-02", "", "13.3901", "52.4876", "U", "9", "", "z"],
]
PLACE = {"X": "lon", "Y": "lat", "CRS": "EPSG:4326"}
MAPPING = PLACE | {
    "DATE": "crash date",
    "TIME": "time",
    "SEVERITY": "injury",
    "SEVERITY_CODES": "fatal=K; serious=A; slight=B,C; unknown=U",
    "SURFACE": "road",
    "SURFACE_CODES": "dry=1; wintry=3,4; unknown=9",
}
STATS19 = (
    "accident_index,location_easting_osgr,location_northing_osgr,longitude,latitude,"
    "accident_severity,number_of_vehicles,date,day_of_week,speed_limit"
)


def imported(path, **parameters):
    """The crashes, the rejected rows and the log."""
    result = run("importcrashes", INPUT=path, REJECTED="TEMPORARY_OUTPUT", **parameters)
    crashes, rejected = read(result["OUTPUT"]), read(result["REJECTED"])
    assert (len(crashes), len(rejected)) == (result["IMPORTED_COUNT"], result["REJECTED_COUNT"])
    return crashes, rejected, result["log"]


def values(column):
    return [None if pandas.isna(value) else value for value in column]


def days(column):
    return [day and day.toString("yyyy-MM-dd") for day in values(column)]


def changed(rows, row, **cells):
    for name, value in cells.items():
        rows[row][rows[0].index(name)] = value
    return rows


def test_codes_become_labels_and_the_source_is_kept(tmp_path):
    rows = changed(unfallatlas(30), 1, UKATEGORIE="1", UWOCHENTAG="1", USTRZUSTAND="2", UART="6")
    changed(rows, 1, ULICHTVERH="1", UMONAT="02", USTUNDE="07", XGCSWGS84="7,125")
    changed(rows, 2, USTRZUSTAND="7")
    crashes, _, log = imported(write(tmp_path / "a.csv", rows))
    assert list(crashes.columns[: len(rows[0])]) == rows[0]
    names = ["severity", "year", "month", "weekday", "hour", "date", "surface", "light"]
    expected = ["fatal", 2020, 2, "sunday", 7, None, "wintry", "twilight"]
    assert values(crashes.loc[0, names]) == expected
    assert values(crashes.loc[0, ["collision", "ULAND", "lorry"]]) == ["pedestrian", "05", None]
    assert crashes.geometry[0].x == 7.125 and crashes.crs.to_epsg() == 4326
    assert pandas.isna(crashes.surface[1]) and "'7' (1 in all, the first on line 3)" in log
    assert "scratch" not in log


@given(
    separator=st.sampled_from(";,\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "latin-1", "cp1252", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str, str.lower, str.upper]),
    mark=st.sampled_from(",."),
    above=st.sampled_from([[], [["Unfälle, 2020"], []], [["", "", ""], ["Stand", "1.1.2021"]]]),
    gap=st.sampled_from([[], [[]], [[""] * 15]]),
    packing=st.sampled_from(["csv", "zip", "csv.gz"]),
)
def test_any_way_of_saving_gives_the_same_crashes(
    tmp_path_factory, separator, encoding, newline, case, mark, above, gap, packing
):
    folder, (header, *rows) = tmp_path_factory.mktemp("saved"), unfallatlas(8)
    expected = imported(write(folder / "plain.csv", [header, *rows]))[0]
    rows = [[cell.replace(",", mark) for cell in row] for row in rows]
    table = [*above, list(map(case, header)), *rows[:3], *gap, *rows[3:], *gap]
    data, path = as_bytes(table, separator, encoding, newline), folder / f"saved.{packing}"
    if packing == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("csv/saved.txt", data)
    else:
        path.write_bytes(gzip.compress(data) if packing == "csv.gz" else data)
    crashes, rejected, _ = imported(path)
    assert rejected.empty
    pandas.testing.assert_frame_equal(crashes.set_axis(expected.columns, axis=1), expected)


DAMAGE = {
    "": lambda row: row,
    "shifted columns": lambda row: [*row[:3], "extra", *row[3:]],
    "shifted columns: 14": lambda row: row[1:],
    "swapped": lambda row: [*row[:-2], row[-1], row[-2]],
    "placeholder": lambda row: [*row[:-2], "0", "0"],
    "outside the area": lambda row: [*row[:-2], "-3,5", row[-1]],
    "no coordinates": lambda row: [*row[:-1], ""],
    "coordinates are not numbers": lambda row: [*row[:-1], "#VALUE!"],
    "broken quotes": lambda row: [*row[:2], '"Ring', *row[3:]],
}


@given(st.lists(st.sampled_from([*DAMAGE, None]), max_size=25))
def test_imported_plus_rejected_is_the_file(tmp_path_factory, damages):
    header, *rows = unfallatlas(len(damages) + 1)
    lines, expected = [";".join(header)], {}
    for row, damage in zip(rows, ["", *damages], strict=True):
        row[2] = "Ring"
        lines.append("" if damage is None else ";".join(DAMAGE[damage](row)))
        expected[len(lines)] = damage
    path = tmp_path_factory.mktemp("damaged") / "a.csv"
    path.write_text("\n".join(lines))
    crashes, rejected, _ = imported(path)
    assert [*crashes.OBJECTID + 1] == [line for line, why in expected.items() if why == ""]
    assert [*rejected.line] == [line for line, why in expected.items() if why]
    for row in rejected.itertuples():
        assert row.file == "a.csv" and row.reason.startswith(expected[row.line])


def test_lines_are_counted_past_a_title_and_a_cell_of_two_lines(tmp_path):
    rows = changed(changed(unfallatlas(3), 1, STRASSE="two\nlines"), 3, OBJECTID="=1", YGCSWGS84="")
    crashes, rejected, _ = imported(write(tmp_path / "a.csv", [["Title"], [], *rows]))
    assert crashes.STRASSE[0] == "two\nlines" and [*rejected.line] == [7]
    assert rejected.content[0].startswith("| =1 | 05")


def test_text_in_utf_8_is_never_taken_for_another_encoding(tmp_path):
    rows = [OWN[0], *([*row[:-1], "\u22121"] for row in OWN[1:])]
    assert [*imported(write(tmp_path / "a.csv", rows), **PLACE)[0].severity_src] == [-1] * 3


@pytest.mark.parametrize("encoding", ["cp1250", "iso-8859-2", "utf-8-sig", "utf-16-le"])
def test_another_encoding_can_be_named(tmp_path, encoding):
    path = write(tmp_path / "a.csv", changed(unfallatlas(3), 1, STRASSE="Łódź"), encoding=encoding)
    assert imported(path, ENCODING=encoding)[0].STRASSE[0] == "Łódź"


def test_a_folder_of_years_with_changed_names_and_a_second_copy(tmp_path):
    old, new = unfallatlas(5, 2017), unfallatlas(7, 2022)
    old[0] = [{"USTRZUSTAND": "STRZUSTAND", "ULICHTVERH": "LICHT"}.get(n, n) for n in old[0]]
    new[0][new[0].index("USTRZUSTAND")] = "IstStrassenzustand"
    new = [[*row[::-1], "1" if n else "IstGkfz"] for n, row in enumerate(new)]
    write(tmp_path / "2017.txt", old, encoding="latin-1")
    write(tmp_path / "2022.csv", new, separator=",")
    write(tmp_path / "vehicles.csv", [["id", "make"], ["1", "x"]])
    with zipfile.ZipFile(tmp_path / "2022.zip", "w") as archive:
        archive.writestr("2022.csv", as_bytes(new))
    crashes, rejected, log = imported(tmp_path)
    assert [*crashes.year] == [2017] * 5 + [2022] * 7
    assert crashes[["surface", "light", "STRZUSTAND"]].notna().all(axis=None)
    assert values(crashes.lorry) == [None] * 5 + ["yes"] * 7
    assert [*rejected.reason] == ["duplicate: already in 2022.csv"] * 7
    assert "Not imported: vehicles.csv" in log
    assert imported(tmp_path / "2017.txt", WHOLE_FOLDER=True)[0].equals(crashes)

    results = run_process("importcrashes", INPUT=tmp_path, OUTPUT=tmp_path / "all.gpkg")
    assert results["IMPORTED_COUNT"] == 12

    before = files_in(tmp_path)
    assert "overwrite" in refusal("importcrashes", INPUT=tmp_path, OUTPUT=tmp_path / "2022.csv")
    assert files_in(tmp_path) == before


def test_rows_that_only_look_alike_are_no_duplicates(tmp_path):
    write(tmp_path / "a.csv", OWN)
    write(tmp_path / "b.csv", [*OWN[:2], *([f"{n}", *OWN[1][1:]] for n in range(3))])
    assert len(imported(tmp_path, **PLACE)[0]) == 7


def test_a_column_mapping(tmp_path):
    crashes, _, log = imported(write(tmp_path / "a.csv", OWN), **MAPPING)
    assert [*crashes["Case no"]] == ["007", "12E3", "019"]
    assert values(crashes.Cost) == [1234.5, 20, None] and [*crashes.severity_src] == [*"xyz"]
    assert values(crashes.severity) == ["fatal", "serious", None]
    assert values(crashes.surface) == ["dry", "wintry", None]
    assert values(crashes.hour) == [17, 20, None] and [*crashes.year] == [2021, 2021, 2022]
    assert [*crashes.weekday] == ["thursday", "thursday", "wednesday"] and "NULL" not in log


@pytest.mark.parametrize(
    ("dates", "order"),
    [
        (["04/03/2021", "25/03/2021"], 0),
        (["3/4/21 5:30 PM", "3/25/21 1:00 AM"], 1),
        (["04.03.2021", "05.03.2021"], 0),
        (["4 Mar 2021", "20210305"], 0),
        (["44259", "44260"], 0),
        (["04/03/2021", "05/03/2021"], 1),
        (["03/04/2021", "03/05/2021"], 2),
    ],
)
def test_date_spellings(tmp_path, dates, order):
    rows = [["lon", "lat", "day"], *(["13.4", "52.5", day] for day in [*dates, "soon"])]
    path = write(tmp_path / "a.csv", rows)
    first, _, last = days(imported(path, DATE="day", DATE_ORDER=order, **PLACE)[0].date)
    assert (first, last) == ("2021-03-04", None)


@pytest.mark.parametrize(
    ("times", "hours"),
    [
        (["1730", "5", "0830"], [17, 0, 8]),
        (["17", "24", "99"], [17, 0, None]),
        (["2021-03-04T07:59:00", "2021-03-04 00:10", "25:00"], [7, 0, None]),
        (["2021-03-04 00:00:00", "2021-03-05 00:00:00"], None),
        (["0.73", "0.25"], None),
    ],
)
def test_time_spellings(tmp_path, times, hours):
    path = write(tmp_path / "a.csv", [["lon", "lat", "t"], *(["13.4", "52.5", t] for t in times)])
    if hours:
        assert values(imported(path, TIME="t", **PLACE)[0].hour) == hours
    else:
        assert "give no hour" in refusal("importcrashes", INPUT=path, TIME="t", **PLACE)


def test_stats19_settles_unclear_dates_by_weekday_and_checks_its_two_positions(tmp_path):
    rows = [
        "A1,530000,180000,-0.12835,51.50399,1,2,06/01/2023,5,99",
        "A2,NULL,NULL,-0.12835,51.50399,2,1,06/02/2023,6,30",
        "A3,530000,180000,-0.2,51.50399,3,1,06/02/2023,6,30",
    ]
    (tmp_path / "a.csv").write_text("\n".join([STATS19, *rows]))
    crashes, rejected, _ = imported(tmp_path / "a.csv")
    assert days(crashes.date) == ["2023-06-01", "2023-06-02"]
    assert values(crashes.speed_mph) == [None, 30]
    assert crashes.geometry[0].distance(crashes.geometry[1]) < 5
    assert rejected.reason[0].startswith("positions disagree")

    write(tmp_path / "b.csv", unfallatlas(2))
    assert "one format at a time" in refusal("importcrashes", INPUT=tmp_path)
    assert len(imported(tmp_path, FORMAT=2)[0]) == 2


def test_a_mapped_table_loses_only_what_is_no_place(tmp_path):
    good = [[f"13.4{n}", f"52.5{n}"] for n in range(20)]
    odd = [["52.5", "13.4"], ["0", "0"], ["-1", "-1"], ["13.4", "0"], ["999", "52"], ["7", "48"]]
    crashes, rejected, _ = imported(write(tmp_path / "a.csv", [[*"xy"], *good, *odd]), **_xy(4326))
    reasons = ["swapped", "placeholder", "placeholder", "placeholder", "outside"]
    assert [reason.split()[0] for reason in rejected.reason] == reasons and len(crashes) == 21


def test_a_mark_that_may_be_for_thousands_is_read_so_that_it_gives_a_place(tmp_path):
    path = write(tmp_path / "a.csv", [[*"xy"], ["13,405", "52,521"]])
    assert imported(path, **_xy(4326))[0].geometry[0].x == 13.405
    path = write(tmp_path / "a.csv", [[*"xy"], ["530,265", "172,710"]])
    assert imported(path, **_xy(27700))[0].geometry[0].x == 530_265


def _xy(epsg):
    return {"X": "x", "Y": "y", "CRS": f"EPSG:{epsg}"}


def test_a_workbook_with_a_title_and_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Crashes")
    for row in (["Our crashes"], [], ["Case\nno", *OWN[0][1:6]]):
        sheet.append(row)
    sheet.append(["007", datetime.date(2021, 3, 4), datetime.time(17, 30), 13.41234567, 52.52, "K"])
    sheet.append([])
    sheet.append(["008", datetime.date(2021, 3, 5), datetime.time(1, 0), None, 52.52, "K"])
    book.save(path := tmp_path / "a.xlsx")
    mapping = MAPPING | {"SURFACE": "", "SURFACE_CODES": ""}
    crashes, rejected, _ = imported(path, **mapping)
    assert values(crashes.loc[0, ["Case no", "severity", "hour"]]) == ["007", "fatal", 17]
    assert days(crashes.date) == ["2021-03-04"] and crashes.geometry[0].x == 13.41234567
    assert values(rejected.loc[0, ["file", "line"]]) == ["a.xlsx, sheet Crashes", 6]

    book.epoch = openpyxl.utils.datetime.MAC_EPOCH
    book.save(path)
    assert "1904" in refusal("importcrashes", INPUT=path, **mapping)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "none of the formats Unfallatlas, STATS19, PRF, FARS. Its columns are Case no, Crash"),
        ({"FORMAT": 4}, "which FARS needs"),
        ({"X": "lon", "Y": "lat"}, "needs X, Y and their CRS"),
        (PLACE | {"X": "lat", "Y": "lon"}, "X must be the longitude"),
        (PLACE | {"CRS": "EPSG:25833"}, "look like degrees"),
        (PLACE | {"DATE": "day"}, "lacks day"),
        (PLACE | {"DATE": "injury"}, "give no date"),
        (PLACE | {"SEVERITY": "injury"}, "Say which of fatal, serious, slight, none"),
        (MAPPING | {"SEVERITY_CODES": "K=fatal"}, "has no label 'k'"),
        (MAPPING | {"SEVERITY_CODES": "fatal=K; slight=k"}, "two meanings"),
        (PLACE | {"FORMAT": 1}, "FORMAT and X both"),
        (PLACE | {"ENCODING": "klingon"}, "ENCODING 'klingon'"),
        (PLACE | {"X": "injury"}, "None of the 3 rows can be placed"),
    ],
)
def test_refusals_name_the_cause(tmp_path, parameters, cause):
    assert cause in refusal("importcrashes", INPUT=write(tmp_path / "a.csv", OWN), **parameters)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", as_bytes(unfallatlas(0)), "no rows"),
        ("a.csv", bytes(range(256)), "is not text"),
        ("a.zip", b"PK nothing", "a.zip cannot be read"),
        ("a.csv.gz", gzip.compress(as_bytes(unfallatlas(50)))[:-99], "a.csv.gz cannot be read"),
        ("a.xlsx", b"PK nothing", "a.xlsx cannot be read"),
        ("a.xls", b"nothing", "a.xls is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_files(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    assert cause in refusal("importcrashes", INPUT=tmp_path / name)


def test_unclear_dates_are_refused(tmp_path):
    path = write(tmp_path / "a.csv", [["lon", "lat", "day"], ["13.4", "52.5", "04/03/2021"]])
    message = refusal("importcrashes", INPUT=path, DATE="day", **PLACE)
    assert "line 2 has '04/03/2021'" in message and "DATE_ORDER" in message


def test_size_limits_count_what_is_unpacked(tmp_path, monkeypatch):
    data = as_bytes(unfallatlas(10)) + b"\n" * 200_000
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(data))
    for name in ("a.zip", "a.xlsx"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.csv", data)
    with monkeypatch.context() as patch:
        patch.setattr(files, "MAX_IMPORT_FILE_BYTES", 100_000)
        for name in ("a.csv.gz", "a.zip", "a.xlsx"):
            assert "0.1 MB unpacked" in refusal("importcrashes", INPUT=tmp_path / name)
    for module in (gathering, tables):
        monkeypatch.setattr(module, "MAX_IMPORT_ROWS", 9)
    assert "9 rows" in refusal("importcrashes", INPUT=write(tmp_path / "b.csv", unfallatlas(10)))


def test_a_cancel_is_seen_while_reading(tmp_path):
    feedback, seen = QgsProcessingFeedback(), []
    feedback.progressChanged.connect(lambda percent: (seen.append(percent), feedback.cancel()))
    header, *rows = unfallatlas(100)
    path = write(tmp_path / "a.csv", [header, *rows * 1000])
    assert "Cancelled" in refusal("importcrashes", INPUT=path, feedback=feedback)
    assert max(seen) < 25


FORMAT = {
    "name": "Ours",
    "positions": [{"x": "XGCSWGS84", "y": "YGCSWGS84", "crs": "EPSG:4326"}],
    "fields": {
        "severity": {"column": "UKATEGORIE", "labels": {"serious": [2], "slight": [3]}},
        "walker": {"column": "IstFuss", "labels": {"yes": [1], "no": [0]}},
    },
    "factors": ["walker"],
}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"position": []}, "has 'position', which is not one of"),
        ({"positions": [{"x": "a", "y": "b"}]}, "lacks 'crs'"),
        ({"positions": [FORMAT["positions"][0] | {"crs": "EPSG:1"}]}, "not a CRS"),
        ({"positions": [FORMAT["positions"][0] | {"bounds": [1]}]}, "west, south"),
        ({"fields": {"a b": {"column": "UART"}}}, "lower-case letters"),
        ({"fields": {"light": {"column": "UART", "labels": {"day": 1}}}}, "must be a list"),
        ({"factors": ["severity"]}, "an outcome"),
    ],
)
def test_mistakes_in_a_format_file(tmp_path, change, cause):
    (tmp_path / "f.json").write_text(json.dumps(FORMAT | change))
    path = write(tmp_path / "a.csv", unfallatlas(3))
    assert cause in refusal("importcrashes", INPUT=path, FORMAT_FILE=tmp_path / "f.json")


@pytest.mark.parametrize(
    ("output", "own_format"), [("a.gpkg", True), (None, True), ("a.shp", False)]
)
def test_severityshap_finds_the_safe_factors(tmp_path, output, own_format):
    (tmp_path / "f.json").write_text(json.dumps(FORMAT))
    crashes = run(
        "importcrashes",
        INPUT=write(tmp_path / "in.csv", unfallatlas(600)),
        FORMAT_FILE=tmp_path / "f.json" if own_format else None,
        OUTPUT=tmp_path / output if output else "TEMPORARY_OUTPUT",
    )["OUTPUT"]
    labels = [category.label() for category in renderer_of(crashes).categories()]
    assert labels == ["Serious injury", "Slight injury"]
    result = run("severityshap", INPUT=crashes, SEVERITY="severity", REPORT=None)
    shipped = "collision, conflict, surface, light, pedestrian, weekday, hour, month"
    used = result["log"].split("Safe factors of the crashes' format: ")[1].split(".")[0]
    assert set(used.split(", ")) == ({"walker"} if own_format else set(shipped.split(", ")))
    assert result["LOG_LOSS"] < 0.9 * result["BASE_LOG_LOSS"]
    if not own_format:
        parameters = {"INPUT": crashes, "SEVERITY": "severity", "NUMERIC": ["UKATEGORIE"]}
        assert "UKATEGORIE as part of a crash's outcome" in refusal("severityshap", **parameters)


def test_a_damaged_added_format_stops_the_run_and_not_qgis(tmp_path, monkeypatch):
    shutil.copytree(formats.RESOURCES / "formats", tmp_path / "formats")
    (tmp_path / "formats" / "90-mine.json").write_text("{")
    monkeypatch.setattr(formats, "RESOURCES", tmp_path)
    path = write(tmp_path / "a.csv", unfallatlas(3))
    assert "90-mine.json cannot be used" in refusal("importcrashes", INPUT=path)
