"""The fields that segmentroads adds."""

from ...roadrisk_qgis.layers.fields import Field
from ...roadrisk_qgis.models.lineage import Role

_PER_DAY = "vehicles per day"

SEGMENT_ID = Field("seg_id", "Segment", "The segment's number, from 1", Role.OTHER)
PARENT_ID = Field(
    "parent_id",
    "Feature id of its road",
    "The feature id of the road that it was cut from",
    Role.OTHER,
)
LENGTH_SHARE = Field(
    "len_share", "Share of its road's length", "Its share of that road's length", Role.OTHER
)
LENGTH = Field("length_m", "Length (m)", "Its own length", Role.OTHER, "m")
COMPONENT = Field(
    "component",
    "Part of the network",
    "The connected part of the network that it is in; 1 is the longest",
    Role.OTHER,
    whole=True,
)
OF_SEGMENTS = (SEGMENT_ID, PARENT_ID, LENGTH_SHARE, LENGTH, COMPONENT)

JUNCTION_ID = Field("junc_id", "Junction", "The junction's number, from 1", Role.OTHER)
LEGS = Field("legs", "Legs", "How many roads leave it", Role.OTHER)
ENTERING = Field(
    "entering",
    "Entering vehicles per day",
    "The traffic that enters it; NULL if a leg has no AADT",
    Role.OTHER,
    _PER_DAY,
)
MAJOR = Field(
    "major",
    "Vehicles per day on the major road",
    "The traffic of the major road",
    Role.OTHER,
    _PER_DAY,
)
MINOR = Field(
    "minor",
    "Vehicles per day on the minor road",
    "The traffic of the minor road",
    Role.OTHER,
    _PER_DAY,
)
OF_JUNCTIONS = (JUNCTION_ID, LEGS, ENTERING, MAJOR, MINOR)

GAP = Field("gap_m", "Gap (m)", "The width of the gap", Role.OTHER, "m")
FROM_SEGMENT = Field(
    "from_seg", "Segment that ends", "The seg_id of the segment that ends", Role.OTHER
)
TO_SEGMENT = Field(
    "to_seg", "Segment that it misses", "The seg_id of the one that it misses", Role.OTHER
)
SEPARATES = Field(
    "separates",
    "Keeps two parts apart",
    "1 if closing it would join two parts of the network, else 0",
    Role.OTHER,
)
OF_GAPS = (GAP, FROM_SEGMENT, TO_SEGMENT, SEPARATES)
