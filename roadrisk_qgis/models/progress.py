"""Progress, cancelling, and work on threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import TypeVar

S = TypeVar("S")
T = TypeVar("T")

THREADS = min(os.cpu_count() or 1, 16)
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Progress:
    """Call it with the fraction done, at least once a second. `listener` may raise `Cancelled`."""

    listener: Callable[[float], None] = lambda fraction: None
    start: float = 0.0
    stop: float = 1.0

    def __call__(self, fraction: float) -> None:
        self.listener(self._overall(fraction))

    def part(self, start: float, stop: float) -> "Progress":
        """The progress of a step that takes this one from `start` to `stop`."""
        return replace(self, start=self._overall(start), stop=self._overall(stop))

    def held(self, fraction: float = 0.0) -> "Progress":
        """For side work: the bar stays at `fraction`, and a cancel is still seen."""
        return self.part(fraction, fraction)

    def check_cancel(self) -> None:
        """Give the listener its chance to stop the work, without reporting any as done."""
        self(0)

    def _overall(self, fraction: float) -> float:
        return self.start + (self.stop - self.start) * fraction


SILENT = Progress()


def in_chunks(work: Callable[[slice], T], count: int, size: int, progress: Progress) -> list[T]:
    """Run `work` on consecutive slices of `range(count)`, on threads, and keep the order.

    The calling thread only waits and reports, so a cancel is seen even while a kernel compiles.
    `work` should release the GIL, as NumPy, Shapely and `kernel` functions do.
    """
    pool = ThreadPoolExecutor(THREADS)
    try:
        futures = [
            pool.submit(work, slice(start, min(start + size, count)))
            for start in range(0, max(count, 1), size)
        ]
        results = []
        for done, future in enumerate(futures):
            progress(done / len(futures))
            while wait([future], _POLL_SECONDS).not_done:
                progress(done / len(futures))
            results.append(future.result())
        return results
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def on_threads(work: Callable[[S], T], items: Sequence[S], progress: Progress) -> list[T]:
    """`in_chunks` for one item at a time. There must be at least one."""
    return in_chunks(lambda one: work(items[one.start]), len(items), 1, progress)


def in_background(work: Callable[[], T], progress: Progress) -> T:
    """Run one long call that releases the GIL, and stay cancellable meanwhile."""
    return in_chunks(lambda _: work(), 1, 1, progress)[0]
