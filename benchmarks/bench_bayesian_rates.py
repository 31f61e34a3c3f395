"""Bayesian rates against NUTS on plainly written Stan programs. Compiling is not timed."""

import json
import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

import cmdstanpy
import geopandas
import numpy as np
import pandas
from rates import cases as rate_cases

from roadrisk.roadrisk_qgis.models.bayes.diagnostics import effective_draws
from roadrisk.roadrisk_qgis.models.bayes.stan import Sampling, compiled_program
from roadrisk.roadrisk_qgis.models.compiled import cache_folder
from roadrisk.roadrisk_qgis.models.progress import THREADS
from roadrisk.roadrisk_qgis.models.rates.adjacency import AreaGraph, touching_pairs
from roadrisk.roadrisk_qgis.models.rates.built_in import BuiltIn
from roadrisk.roadrisk_qgis.models.rates.model import RateModel
from roadrisk.roadrisk_qgis.models.rates.nuts import Nuts

from measure import HERE, Row, Timing, public_data, time_call, time_tool, typical

logging.getLogger("cmdstanpy").addHandler(logging.NullHandler())


def benchmark(folder: Path) -> Iterator[Row]:
    yield from new_york(folder)
    yield from counties(folder)
    yield many_areas(folder)


def new_york(folder: Path) -> Iterator[Row]:
    path = public_data() / "nyc" / "nyc.gpkg"
    tracts = geopandas.read_file(path, layer="tracts_2001")
    # Degrees to about metres, which is all that adjacency needs.
    polygons = tracts.scale(85_000, 111_000, origin=(0, 0)).make_valid().to_numpy()
    graph = AreaGraph.of(np.arange(len(tracts)), touching_pairs(polygons))
    counts, offset = tracts.events_2001.to_numpy(), np.log(tracts.exposure.to_numpy())
    by_area = np.argsort(graph.area)
    data = {
        "N": len(counts),
        "E": graph.pairs.shape[1],
        "first": graph.pairs[0] + 1,
        "second": graph.pairs[1] + 1,
        "y": counts[by_area].astype(int),
        "log_exposure": offset[by_area],
        "scaling": graph.scaling[0],
    }
    peer, name = plain_nuts("plain_bym2", data, 1000, 1000), "NUTS, 4 × (1,000 + 1,000)"
    prior, size = (np.zeros(1), np.full(1, 5.0)), "1,921 New York tracts"
    model = RateModel(counts * 1.0, offset, np.ones((len(counts), 1)), *prior, areas=graph)
    yield Row("Rates with BYM2, inference", size, built_in(model), name, peer, 100)
    inputs = {"COUNT": "events_2001", "EXPOSURE": "exposure"}
    tool = typical(lambda: whole_tool(folder, INPUT=f"{path}|layername=tracts_2001", **inputs))
    yield Row("`bayesianrates`, comparing three models", size, tool, name, peer, 8)


def counties(folder: Path) -> Iterator[Row]:
    rows = pandas.DataFrame(rate_cases.county_years(np.random.default_rng(11)))
    weather = rows[["temperature", "humidity"]]
    logged = np.log1p(rows[[*rate_cases.SOCIAL, "rain"]])
    x = np.hstack([logged, (weather - weather.mean()) / weather.std(ddof=0)])
    data = {"N": len(x), "K": 6, "X": x, "y": rows.crashes.to_numpy()}
    peer, name = plain_nuts("plain_county", data, 500, 2000), "NUTS, 4 × (500 + 2,000)"
    prior = np.append(3.0, np.zeros(6)), np.append(0.3, np.full(6, 0.2))
    matrix, size = np.column_stack([np.ones(len(x)), x]), "1,520 county-years"
    model = RateModel(data["y"] * 1.0, np.zeros(len(x)), matrix, *prior, max_log_count=6.7)
    yield Row("The published county model, inference", size, built_in(model), name, peer, 100)

    rows.to_csv(folder / "counties.csv", index=False)
    tool = typical(
        lambda: whole_tool(folder, INPUT=folder / "counties.csv", **rate_cases.COUNTY_MODELS)
    )
    yield Row("`bayesianrates`, both county models", size, tool, name, peer, 8)

    compiled_program("rates")
    ours = time_call(lambda: Nuts(model, Sampling(draws=2000)))
    our_draws = ours.output.diagnostics["min_effective_draws"]
    their_draws = min(map(effective_draws, peer.output.draws()[:, :, -7:].T))
    if their_draws < 400:
        raise RuntimeError("The plain program did not converge, so it is no fair baseline")
    yield Row(
        "The Stan engine, per 1,000 effective draws",
        size,
        Timing(1000 * ours.seconds / our_draws),
        "plain program",
        Timing(1000 * peer.seconds / their_draws),
        30,
    )


def many_areas(folder: Path) -> Row:
    rng, side = np.random.default_rng(11), 174
    people, x = rng.lognormal(8, 0.5, side**2), rng.normal(size=side**2)
    logs = -6.5 + 0.2 * x + rng.normal(rate_cases.smooth_field(rng, side) / 2, 0.3)
    columns = {"crashes": rng.poisson(people * np.exp(logs)), "people": people, "x": x}
    areas = geopandas.GeoDataFrame(columns, geometry=rate_cases.squares(side), crs="EPSG:32633")
    areas.to_file(folder / "areas.gpkg")
    inputs = {"COUNT": "crashes", "EXPOSURE": "people", "COVARIATES": ["x"]}
    timing = whole_tool(folder, INPUT=folder / "areas.gpkg", SUMMARY=folder / "a.json", **inputs)
    model = json.loads((folder / "a.json").read_text())["model"]
    return Row(f"`bayesianrates`, {model}", f"{side**2:,} areas", timing, most_megabytes=2000)


def built_in(model: RateModel) -> Timing:
    """The posterior, with every row's mean, interval and probability."""
    return typical(lambda: time_call(lambda: BuiltIn(model).expected(np.ones(len(model.counts)))))


def whole_tool(folder: Path, **inputs: object) -> Timing:
    outputs = {"OUTPUT": folder / "rates.gpkg", "REPORT": folder / "rates.html"}
    return time_tool("roadrisk:bayesianrates", **inputs, **outputs)


def plain_nuts(program: str, data: dict[str, object], warmup: int, draws: int) -> Timing:
    kept = cache_folder() / "benchmarks"
    kept.mkdir(parents=True, exist_ok=True)
    source, copy = HERE / f"{program}.stan", kept / f"{program}.stan"
    if not copy.exists() or copy.read_bytes() != source.read_bytes():
        shutil.copy(source, copy)
    model = cmdstanpy.CmdStanModel(stan_file=copy)
    options = {"iter_warmup": warmup, "iter_sampling": draws, "show_progress": False, "seed": 1}
    # From Stan's wider default, a chain can start where the county model's clamp is flat, and stay.
    return time_call(lambda: model.sample(data, 4, min(THREADS, 4), inits=0.1, **options))
