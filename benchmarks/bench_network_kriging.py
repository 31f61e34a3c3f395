"""Kriging along roads: against all-pairs shortest paths on Berlin, and up to a million streets."""

from collections.abc import Iterator
from pathlib import Path

import geopandas
import numpy as np
import shapely
from kriging.valleys import draw_along_roads, simulate_valleys
from scipy import linalg, sparse
from scipy.sparse import csgraph

from roadrisk.roadrisk_qgis.models.design import Covariate
from roadrisk.roadrisk_qgis.models.kriging.field_kriging import estimate_field, krige_field
from roadrisk.roadrisk_qgis.models.kriging.network_kriging import Method, Roads, fit_network_kriging
from roadrisk.roadrisk_qgis.models.kriging.observations import Observations, Sample
from roadrisk.roadrisk_qgis.models.kriging.regression_kriging import KrigingSettings
from roadrisk.roadrisk_qgis.models.places import midpoints

from measure import Row, Timing, public_data, time_call, time_tool, typical


def benchmark(folder: Path) -> Iterator[Row]:
    yield from berlin(folder)
    small, large = street_grid(folder, 100_000), street_grid(folder, 1_000_000)
    yield Row("`networkkriging`", "a grid of 100,000 streets", small)
    yield Row(
        "`networkkriging`",
        "a grid of 1,000,000 streets",
        large,
        "15 times that of 100,000",
        Timing(15 * small.seconds),
        least_ratio=1,
        most_megabytes=4000,
    )


def berlin(folder: Path) -> Iterator[Row]:
    source, counts = f"{public_data()}/berlin/berlin.gpkg|layername=", folder / "berlin.gpkg"
    inputs = {"ROADS": source + "roads", "CRASHES": source + "crashes", "SUBSET": "USTRZUSTAND > 0"}
    time_tool("roadrisk:countcrashes", OUTPUT=counts, **inputs)
    table = geopandas.read_file(counts, layer=0)
    roads = Roads(shapely.force_2d(table.geometry.to_numpy()))
    covariates = (
        Covariate("traffic", table.dtvw_kfz.to_numpy(float), log=True),
        Covariate("length", table.length.to_numpy(), log=True),
        Covariate("class", table.strklasse1.to_numpy(object, na_value=None)),
    )
    values, sizes = table.ratio.to_numpy(), table.crashes.to_numpy(float)
    observations = Observations("ratio", midpoints(roads.geometries), values, sizes, covariates)
    mesh = roads.mesh()

    def field() -> None:
        sample = Sample.draw(observations, covariates, 0, 10)
        shape = estimate_field(sample, observations.points, mesh, lambda rows: mesh).shape
        krige_field(sample, sample.design.matrix(), mesh, shape, observations.limits)

    def all_pairs() -> None:
        """With the variogram given: no fit, and no leave-one-out."""
        seen = np.flatnonzero(sizes > 0)
        graph = sparse.csr_matrix((mesh.length, (mesh.one, mesh.other)), (mesh.size, mesh.size))
        metres = csgraph.dijkstra(graph, False, mesh.vertex[seen])[:, mesh.vertex[seen]]
        covariance = 0.001 * np.exp(-3 / 5000 * metres)
        covariance.flat[:: len(seen) + 1] += 0.19 / sizes[seen]
        linalg.solve(covariance, values[seen], assume_a="pos", overwrite_a=True)

    def whole(method: Method) -> Timing:
        return time_call(
            lambda: fit_network_kriging(observations, roads, method, KrigingSettings())
        )

    peer = "all-pairs Dijkstra and one dense solve", time_call(all_pairs)
    ours = typical(lambda: time_call(field))
    yield Row("Network field, fit and leave-one-out", "Berlin", ours, *peer, least_ratio=20)
    for method, label in zip(Method, ["Network field", "Shortest path"], strict=True):
        task = f"{label}, with the graph, covariate choice and straight-line kriging"
        yield Row(task, "Berlin", typical(lambda method=method: whole(method), runs=1), *peer)


def street_grid(folder: Path, count: int) -> Timing:
    """A full grid is the hardest road network to factorise."""
    rng, path = np.random.default_rng(5), folder / f"streets-{count}.gpkg"
    streets = simulate_valleys(rng, count, bridge_blocks=1).geometries
    share = 1 / (1 + np.exp(1 - draw_along_roads(rng, streets, 6000)))
    crashes = rng.poisson(rng.gamma(1, 4, len(streets)))
    ratio = rng.binomial(crashes, share) / np.where(crashes, crashes, np.nan)
    columns = {"ratio": ratio, "crashes": crashes, "aadt": rng.lognormal(8, 1, len(streets))}
    placed = geopandas.GeoSeries(streets, crs="EPSG:32633").translate(4e5, 5e6)
    geopandas.GeoDataFrame(columns, geometry=placed).to_file(path)
    return time_tool(
        "roadrisk:networkkriging",
        INPUT=path,
        VALUE="ratio",
        SAMPLE_SIZE="crashes",
        LOG_COVARIATES=["aadt"],
        OUTPUT=folder / f"kriged-{count}.gpkg",
        REPORT=folder / f"report-{count}.html",
    )
