"""The engines that can krige a fitted model, and how much PyKrige can be given."""

from enum import Enum

from ..errors import InputError
from ..grid import Grid
from ..limits import MAX_PYKRIGE_FEATURES, MAX_PYKRIGE_PAIRS


class KrigingEngine(Enum):
    """What kriges the map and the features. The fit and its leave-one-out check are the same."""

    BUILT_IN = "Built in"
    PYKRIGE = "PyKrige"


def check_pykrige_size(features: int, grid: Grid | None = None) -> None:
    """Refuse what would take PyKrige more than minutes. Its work is features^2 for each cell."""
    if features > MAX_PYKRIGE_FEATURES:
        raise InputError(
            f"{features:,} features have a value, and the limit of the PyKrige engine is "
            f"{MAX_PYKRIGE_FEATURES:,}. Use the built-in engine, or select a part of the layer."
        )
    if grid and features * grid.size > MAX_PYKRIGE_PAIRS:
        raise InputError(
            f"The raster has {grid.size:,} cells of {grid.cell_size:g} m, and with {features:,} "
            f"features the limit of the PyKrige engine is {MAX_PYKRIGE_PAIRS // features:,} cells. "
            "Choose larger cells, or use the built-in engine."
        )
