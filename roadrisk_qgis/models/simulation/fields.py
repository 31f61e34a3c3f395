"""Smooth random surfaces over the simulated region."""

from collections.abc import Callable

import numpy as np
from scipy import fft, ndimage

from ..arrays import Floats

Surface = Callable[[Floats], Floats]
"""Gives a value for each row of x and y."""


def random_field(
    rng: np.random.Generator, side: float, reach: float, smooth: bool = False
) -> Surface:
    """A unit-variance Gaussian field on a square, with practical range `reach` metres.

    Its covariance is exponential, or Gaussian if `smooth`. Drawn on a grid by circulant embedding.
    """
    span = side + 2 * reach
    cells = fft.next_fast_len(int(np.clip(span / reach * (12 if smooth else 60), 64, 2500)))
    step = span / cells
    lag = np.minimum(np.arange(cells), cells - np.arange(cells)) * step / reach
    covariance = np.exp(-3 * np.hypot(lag[:, None], lag) ** (2 if smooth else 1))
    spectrum = np.sqrt(np.maximum(fft.rfft2(covariance).real, 0))
    grid = fft.irfft2(spectrum * fft.rfft2(rng.standard_normal((cells, cells))), (cells, cells))
    return lambda points: ndimage.map_coordinates(grid, points.T / step, order=1, mode="grid-wrap")
