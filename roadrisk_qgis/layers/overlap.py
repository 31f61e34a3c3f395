"""Two layers that should lie on top of each other, and the likely reason if they do not."""

import numpy as np
import shapely

from ..models.arrays import Floats
from ..models.errors import InputError
from .metric import describe_crs
from .reading import InputLayer


def require_overlap(base: InputLayer, other: InputLayer, margin: float = 0.0) -> None:
    """Stop unless a feature of `other` comes within `margin` metres of the extent of `base`."""
    reach = shapely.total_bounds(base.geometry) + margin * np.array([-1, -1, 1, 1])
    boxes = shapely.bounds(other.geometry)
    if ((boxes[:, :2] <= reach[2:]) & (boxes[:, 2:] >= reach[:2])).all(axis=1).any():
        return

    def inside(points: Floats) -> bool:
        return bool(((points >= reach[:2]) & (points <= reach[2:])).all(axis=1).mean() > 0.2)

    stored, project = other.stored_points, base.frame.to_metres
    mislabelled = [layer for layer in (other, base) if _looks_like_degrees(layer)]
    if inside(project(stored[:, ::-1], other.crs)):
        cause = (
            "The x and y axes of one seem swapped (latitude for longitude): exchanged, the "
            "layers overlap. Swap X and Y Coordinates mends that."
        )
    elif other.crs != base.crs and inside(project(stored, base.crs)):
        cause = (
            "Their coordinates agree but their CRSs differ, so one CRS is probably set wrongly. "
            "Assign Projection mends that."
        )
    elif len(mislabelled) == 1:
        cause = (
            f"The coordinates of {mislabelled[0].title} look like degrees, so its CRS is probably "
            "set wrongly. Try Assign Projection with EPSG:4326."
        )
    else:
        cause = "Either one has a wrong CRS or swapped axes, or they cover different places."
    raise InputError(f"The layers do not overlap: {_locate(base)}, and {_locate(other)}. {cause}")


def _looks_like_degrees(layer: InputLayer) -> bool:
    return not layer.crs.isGeographic() and bool((np.abs(layer.stored_points) <= 180).all())


def _locate(layer: InputLayer) -> str:
    x, y = np.median(layer.stored_points, axis=0)
    return f"{layer.title} lies around ({x:.7g}, {y:.7g}) in {describe_crs(layer.crs)}"
