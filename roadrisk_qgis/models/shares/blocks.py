"""Arithmetic on one small vector or matrix per row.

The rows are the last axis, so that each step is one long NumPy operation. With matrices of 3 by 3
that is many times faster than LAPACK's loop over them.
"""

import numpy as np

from ..arrays import Floats


def invert(matrices: Floats) -> tuple[Floats, Floats]:
    """The inverses and log determinants of positive definite matrices, by Gauss-Jordan sweeps."""
    work, log_determinant = matrices.copy(), np.zeros(matrices.shape[2:])
    for k in range(len(work)):
        pivot, column = work[k, k].copy(), work[k].copy()
        log_determinant += np.log(pivot)
        scaled = column / pivot
        work -= column[:, None] * scaled
        work[k], work[:, k], work[k, k] = scaled, scaled, -1 / pivot
    return -work, log_determinant


def root(matrices: Floats) -> Floats:
    """Lower Cholesky factors. A direction with no variance gets a column of zeros."""
    work, lower = matrices.copy(), np.zeros(matrices.shape)
    for k in range(len(work)):
        varies = work[k, k] > 1e-12 * np.abs(matrices[k, k]) + 1e-300
        lower[k:, k] = np.where(varies, work[k:, k], 0) / np.sqrt(np.where(varies, work[k, k], 1))
        work[k:, k:] -= lower[k:, k, None] * lower[None, k:, k]
    return lower


def times(matrices: Floats, vectors: Floats) -> Floats:
    """M v, for each row's matrix and vector."""
    return np.asarray(np.einsum("jk...,k...->j...", matrices, vectors))


def product(left: Floats, right: Floats) -> Floats:
    """L R, for each row's two matrices."""
    return np.asarray(np.einsum("jk...,kl...->jl...", left, right))


def log_normaliser(ratios: Floats) -> Floats:
    """ln(1 + sum of exp): minus the logarithm of the reference class's share."""
    return np.log1p(np.exp(np.minimum(ratios, 600)).sum(axis=0))


def to_shares(ratios: Floats) -> Floats:
    """The inverse of the additive log-ratio transform. The reference class comes first."""
    shares = np.ones((len(ratios) + 1, *ratios.shape[1:]), dtype=ratios.dtype)
    np.exp(ratios.clip(-80, 80), out=shares[1:])
    shares /= shares.sum(axis=0)
    return shares
