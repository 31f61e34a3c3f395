"""The fields that countcrashes adds."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

CRASHES = Field(
    "crashes", "Crashes", "The crashes that were counted here", Role.CRASH_COUNT, whole=True
)
SUBSET = Field(
    "subset",
    "Crashes in the subset",
    "Those of them that are in SUBSET",
    Role.CRASH_COUNT,
    whole=True,
)
RATIO = Field(
    "ratio",
    "Subset's share of crashes",
    "Their share of the crashes for which SUBSET is not NULL; NULL where there is none",
    Role.FROM_CRASHES,
)
WEIGHTED = Field("weighted", "Weighted crashes", "The sum of WEIGHT", Role.WEIGHTED_TOTAL)
COUNTS = (CRASHES, SUBSET, RATIO, WEIGHTED)

ROAD_ID = Field(
    "match_fid",
    "Feature id of its road",
    "Its road's feature id; NULL at a junction",
    Role.OTHER,
    whole=True,
)
DISTANCE = Field(
    "match_m", "Distance from its road (m)", "How far it is from that road", Role.OTHER, "m"
)
JUNCTION_ID = Field(
    "junc_fid",
    "Feature id of its junction",
    "Its junction's feature id. Only with JUNCTIONS",
    Role.OTHER,
    whole=True,
)
REASON = Field("reason", "Why it was not counted", "Why it was not counted", Role.OTHER)
