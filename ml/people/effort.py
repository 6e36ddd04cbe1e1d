"""Limits on the routine checks of one clip, so that a crowd does not cost in proportion to its size.

They go by the clip's time, so a result does not depend on the machine. A check on somebody who may be down never waits.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


class Allowance:
    """Checks are earned as the clip plays, and up to `most` are saved for a new shot or a fall."""

    def __init__(self, per_s: float, most: int) -> None:
        self._per_s, self._most = per_s, most
        self._left, self._t = float(most), 0.0

    def grant(self, t: float, wanted: Sequence[T], urgent: Collection[T]) -> list[T]:
        """Those of `wanted` that are urgent, and then as many of the others as have been earned.

        Urgent checks are free, or with several people down the rescuers would never be looked at.
        """
        spare = min(self._left + self._per_s * (t - self._t), self._most)
        routine = [each for each in wanted if each not in urgent][: int(spare)]
        self._left, self._t = spare - len(routine), t
        return [each for each in wanted if each in urgent] + routine


@dataclass(frozen=True)
class Effort:
    closer: Allowance = field(default_factory=lambda: Allowance(1.0, 5))
    newcomers: Allowance = field(default_factory=lambda: Allowance(0.5, 6))
    crops: Allowance = field(default_factory=lambda: Allowance(1.0, 5))
    poses: Allowance = field(default_factory=lambda: Allowance(3.0, 10))
