"""The fields of a high-injury corridor. `harm` is "crashes" or "weighted crashes"."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

RANK = Field("rank", "Rank (1 is worst)", "By per_km; 1 is the worst", Role.FROM_CRASHES)
NAME = Field(
    "name",
    "Corridor",
    "Its route, as Main Street (2) for that route's second worst; or else such as Corridor 7",
    Role.FROM_CRASHES,
)
ROUTE = Field("route", "Route", "Its value of ROUTE", Role.OTHER, in_tip=False)
LENGTH = Field("length_m", "Length (m)", "Its length", Role.OTHER, "m")
CRASHES = Field("crashes", "Crashes", "The crashes on it", Role.CRASH_COUNT, whole=True)
WEIGHTED = Field("weighted", "Weighted crashes", "The sum of their weights", Role.WEIGHTED_TOTAL)
PER_KM = Field(
    "per_km",
    "{Harm} per km",
    "That sum per km. A corridor shorter than the window is taken as that long",
    Role.FROM_CRASHES,
)
HARM_SHARE = Field(
    "harm_share",
    "Share of all {harm}",
    "Its share of the weights of all crashes on roads",
    Role.FROM_CRASHES,
)
CORRIDOR = (RANK, NAME, ROUTE, LENGTH, CRASHES, WEIGHTED, PER_KM, HARM_SHARE)
