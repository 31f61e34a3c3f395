"""Severity shares on Brazil's state-months: built in against NUTS, and the whole tool."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas

from roadrisk.roadrisk_qgis.models.bayes.stan import Sampling, compiled_program
from roadrisk.roadrisk_qgis.models.shares.fit import ShareSettings, fit_shares
from roadrisk.roadrisk_qgis.models.shares.victims import Victims

from measure import Row, public_data, time_call, time_tool, typical

SIZE = "Brazil's 1,944 state-months"
CLASSES = ["ilesos", "feridos_leves", "feridos_graves", "mortos"]


def benchmark(folder: Path) -> Iterator[Row]:
    source = public_data() / "brazil"
    table = pandas.read_csv(source / "prf_state_month.csv", parse_dates=["month"])
    victims = Victims(
        CLASSES,
        table[CLASSES].to_numpy(float).T,
        area=pandas.factorize(table.uf)[0],
        time=(12 * table.month.dt.year + table.month.dt.month).to_numpy(float),
    )
    built_in = ShareSettings(compare=False)
    ours = typical(lambda: time_call(lambda: fit_shares(victims, built_in)))
    compiled_program("shares")
    with_stan = replace(built_in, sampling=Sampling(chains=4, warmup=500, draws=500))
    nuts = time_call(lambda: fit_shares(victims, with_stan))
    own, reference = ours.output.shares.rows, nuts.output.shares.rows
    apart = np.abs(own.mean - reference.mean) / reference.sd
    task = f"Severity shares, inference (within {apart.max():.2f} SD of NUTS)"
    yield Row(task, SIZE, ours, "NUTS, 4 chains of 500 + 500", nuts, least_ratio=50)

    whole = time_tool(
        "roadrisk:severityshares",
        INPUT=source / "prf_state_month.csv",
        CLASSES=CLASSES,
        PERIOD="month",
        AREA_ID="uf",
        AREAS=source / "states.gpkg",
        OUTPUT=folder / "shares.gpkg",
        REPORT=folder / "shares.html",
    )
    yield Row("`severityshares`, comparing three models", SIZE, whole)
