"""Whose turn it is: the job at the front, except that the oldest one is never left out for long."""

from django.db.models import QuerySet

from webapp.jobs.models import Job

# Under an endless run of short clips, the oldest job gets a fifth of the time. Each job becomes the oldest in turn.
PASSED_OVER_S = 60.0
TURN_S = 15.0


class Turns:
    def __init__(self) -> None:
        self._passed_over_since_s: float | None = None
        self._turn_ends_s = float("-inf")

    def choose(self, in_order: QuerySet[Job], now_s: float) -> Job | None:
        first, oldest = in_order.first(), in_order.order_by("queued_at", "id").first()
        if first == oldest or now_s < self._turn_ends_s:
            self._passed_over_since_s = None
            return oldest
        if self._passed_over_since_s is None:
            self._passed_over_since_s = now_s
        if now_s - self._passed_over_since_s < PASSED_OVER_S:
            return first
        self._passed_over_since_s, self._turn_ends_s = None, now_s + TURN_S
        return oldest
