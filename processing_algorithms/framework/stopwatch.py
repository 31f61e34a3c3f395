"""Where a run's time went, for its log."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self, step: str) -> None:
        self._seconds: dict[str, float] = defaultdict(float)
        self._step, self._since = step, time.perf_counter()

    def begin(self, step: str) -> None:
        now = time.perf_counter()
        self._seconds[self._step] += now - self._since
        self._step, self._since = step, now

    @contextmanager
    def aside(self, step: str) -> Iterator[None]:
        interrupted = self._step
        self.begin(step)
        yield
        self.begin(interrupted)

    def describe(self) -> str:
        self.begin(self._step)
        return "Time: " + "; ".join(f"{step} {s:.2f} s" for step, s in self._seconds.items())
