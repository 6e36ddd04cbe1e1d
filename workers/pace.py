"""When to write to the database, and how long a job has left."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

REPORT_EVERY_S = 0.25
# Earlier than this, the estimate would mostly measure the start-up.
ESTIMATE_AFTER_S = 2.0


class Pace:
    def __init__(self) -> None:
        self._started_s = time.monotonic()
        self._due_s = self._started_s

    def report_is_due(self) -> bool:
        now_s = time.monotonic()
        if now_s < self._due_s:
            return False
        self._due_s = now_s + REPORT_EVERY_S
        return True

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Time in which other jobs run says nothing of this one's speed."""
        from_s = time.monotonic()
        yield
        self._started_s += time.monotonic() - from_s

    def left_s(self, progress: float) -> float | None:
        spent_s = time.monotonic() - self._started_s
        return round(spent_s * (1 - progress) / progress, 1) if progress > 0 and spent_s > ESTIMATE_AFTER_S else None
