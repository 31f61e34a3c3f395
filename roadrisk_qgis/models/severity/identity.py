"""Knowing a crash again, whatever its row or CRS, and the spatial folds of cross-fitting."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, map_blocks
from ..errors import InputError
from .factors import Values

FOLDS = 5
Keys = NDArray[np.uint64]

_BLOCKS_ACROSS = 10
_STEPS_PER_DEGREE = 100_000
# Not a half, where coordinates that were saved with six decimals would round either way.
_ROUNDING = 0.456789
_NOWHERE = 2**40


def crash_keys(values: Values, degrees: Floats) -> Keys:
    """A hash of each crash's factors and its place to about a metre. Model files store these."""
    return _hashed(_content_keys(values), _steps(degrees))


def training_order(values: Values, severity: Ints) -> Ints:
    """An order that depends only on what the trees can see."""
    return np.argsort(_hashed(_content_keys(values), severity[:, None]), kind="stable")


def spatial_folds(keys: Keys, degrees: Floats, seed: int) -> Ints:
    """Cut the map into 100 blocks of equally many crashes, and give each fold a random 20."""
    from sklearn.model_selection import KFold

    distinct, first, back = np.unique(keys, return_index=True, return_inverse=True)
    if len(distinct) < _BLOCKS_ACROSS**2:
        raise InputError(
            f"Only {len(distinct)} crashes differ in place or factors, and splitting the map into "
            f"blocks needs {_BLOCKS_ACROSS**2}. Check the coordinates."
        )
    x, y = _steps(degrees[first]).T
    block = map_blocks(x, y, _BLOCKS_ACROSS)
    fold_of_block = np.empty(_BLOCKS_ACROSS**2, dtype=np.int64)
    for fold, (_, own) in enumerate(
        KFold(FOLDS, shuffle=True, random_state=seed).split(range(_BLOCKS_ACROSS**2))
    ):
        fold_of_block[own] = fold
    return fold_of_block[block[back]]


def _steps(degrees: Floats) -> Ints:
    steps = np.floor(degrees * _STEPS_PER_DEGREE + _ROUNDING)
    return np.where(np.abs(steps) < _NOWHERE, steps, _NOWHERE).astype(np.int64)


def _content_keys(values: Values) -> Keys:
    # Adding zero turns -0 into 0, and NaN has many bit patterns.
    plain = np.where(np.isnan(values), np.float32(np.inf), values + np.float32(0))
    return _hashed(np.zeros(len(values), np.uint64), plain.view(np.uint32))


def _hashed(keys: Keys, columns: Ints | NDArray[np.uint32]) -> Keys:
    """Each column in turn is added and stirred by the SplitMix64 finaliser."""
    for column in columns.T:
        keys = keys + column.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        keys ^= keys >> np.uint64(31)
    return keys
