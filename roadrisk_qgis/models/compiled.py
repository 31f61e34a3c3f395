"""Compilation of the hot loops with numba, cached between runs."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_SETTING_CACHE = threading.Lock()
# Reordering sums lets loops use vector instructions. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def cache_folder() -> Path:
    """A writable folder for what can be rebuilt. The plugin's own folder may be read-only."""
    if "ROADRISK_CACHE" in os.environ:
        return Path(os.environ["ROADRISK_CACHE"])
    base = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME")
    return Path(base or Path.home() / ".cache") / "roadrisk"


def kernel(function: Function) -> Function:
    """Compile `function` to machine code that runs without the GIL.

    numba notices edits to the function's own file only, so a kernel calls none from another file.
    """
    with _SETTING_CACHE:
        # Cached code names its module, so each name the plugin is installed under has its own.
        ours = str(cache_folder() / "numba" / str(__package__))
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, ours
        try:
            jit = numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
            return cast(Function, jit(function))
        finally:
            numba.config.CACHE_DIR = theirs
