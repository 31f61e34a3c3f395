"""The agencies' own files, against evidence that the import does not use."""

import geopandas
import numpy as np
import pandas
import pytest

from roadrisk.roadrisk_qgis.models.importing.formats import folded, shipped_formats

from harness import read, run


def imported(path, folder):
    outputs = {"OUTPUT": folder / "crashes.gpkg", "REJECTED": folder / "rejected.gpkg"}
    result = run("importcrashes", INPUT=path, **outputs)
    assert "NULL" not in result["log"], "Every code is in the format"
    return geopandas.read_file(result["OUTPUT"]), read(result["REJECTED"]), result["OUTPUT"]


def test_unfallatlas_and_what_follows_from_it(data, tmp_path):
    (tmp_path / "in").mkdir()
    for path in (data / "agency-files").glob("unfallatlas*"):
        (tmp_path / "in" / path.name).write_bytes(path.read_bytes())
    crashes, rejected, layer = imported(tmp_path / "in", tmp_path)
    assert crashes.year.value_counts().to_dict() == {2019: 13_389, 2020: 11_810}
    assert [*rejected.line] == [11_895] and rejected.reason[0].startswith("shifted columns")
    placed = crashes.to_crs(25832).geometry
    assert np.hypot(placed.x - crashes.LINREFX, placed.y - crashes.LINREFY).max() < 1

    berlin = data / "berlin" / "berlin.gpkg"
    districts = f"{berlin}|layername=districts"
    areas = geopandas.read_file(berlin, layer="districts")
    joined = crashes.to_crs(areas.crs).sjoin(areas)
    assert (joined.BEZ_left == joined.BEZ_right.astype(int)).sum() > 0.99 * len(crashes)

    counts = run(
        "countcrashes",
        ROADS=f"{berlin}|layername=roads",
        CRASHES=layer,
        SUBSET="surface = 'wintry'",
        UNMATCHED=None,
    )
    assert 0.75 < counts["MATCHED_COUNT"] / len(crashes) < 0.85
    periods = {"YEAR": "year", "MONTH": "month", "PERIOD": 2, "CLASS": "severity"}
    months = read(run("aggregatecrashes", CRASHES=layer, AREAS=districts, **periods)["OUTPUT"])
    assert len(months) == 12 * 24 and months.n_fatal.sum() == (crashes.UKATEGORIE == 1).sum()


@pytest.mark.parametrize(("year", "count"), [(2019, 67_446), (2024, 73_156)])
def test_prf(data, tmp_path, year, count):
    crashes, _, _ = imported(data / "agency-files" / f"datatran{year}.zip", tmp_path)
    assert len(crashes) == count and (crashes.year == year).all()
    classes = {"fatal": "Com Vítimas Fatais", "none": "Sem Vítimas"}
    classes |= dict.fromkeys(["serious", "slight"], "Com Vítimas Feridas")
    stated = crashes.dropna(subset="classificacao_acidente")
    assert (stated.severity.map(classes) == stated.classificacao_acidente).all()
    assert crashes.groupby("dia_semana").weekday.nunique().max() == 1
    states = geopandas.read_file(data / "brazil" / "states.gpkg")
    joined = crashes.to_crs(states.crs).sjoin(states.set_geometry(states.make_valid()))
    assert (joined.uf == joined.sigla).sum() > 0.99 * count


def test_fars(data, tmp_path):
    crashes, rejected, _ = imported(data / "agency-files" / "fars_accident_2015.csv.gz", tmp_path)
    assert len(crashes) == 31_959 and [*rejected.reason] == ["placeholder coordinates"] * 207
    assert (crashes.hour.isna() == (crashes.HOUR_src == 99)).all()
    assert ((pandas.to_datetime(crashes.date).dt.weekday + 1) % 7 + 1 == crashes.DAY_WEEK).all()
    counties = geopandas.read_file(data / "montana" / "montana.gpkg", layer="counties")
    joined = crashes.to_crs(counties.crs).sjoin(counties)
    assert set(joined.STATE) == {30} and len(joined) == (crashes.STATE == 30).sum()


def test_stats19(data, tmp_path):
    crashes, _, _ = imported(data / "agency-files" / "stats19_collisions_3rows.csv", tmp_path)
    assert [*crashes.severity] == ["slight", "serious", "serious"]
    assert [*crashes.month] == [6, 5, 6] and crashes.accident_reference[0] == "010451590"
    assert crashes.crs.to_epsg() == 27700 and crashes.geometry[0].coords[0] == (530265, 172710)


def test_stats19_has_a_meaning_for_every_published_code(data):
    codes = pandas.read_csv(data / "agency-files" / "stats19_code_list.csv", dtype=str)
    codes = codes[codes.table == "collision"]
    format = next(format for format in shipped_formats() if format.name == "STATS19")
    for name, rule in format.rules.items():
        if rule.labels:
            published = codes.code[codes.variable.isin([rule.column, f"{rule.column}_historic"])]
            ours = {code for own in (*rule.labels.values(), rule.unknown) for code in own}
            assert len(published) and set(map(folded, published)) <= ours, name
