"""Running the stages of an analysis side by side. The libraries under them release the GIL, so threads will do."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import count
from typing import TypeVar

T = TypeVar("T")
Stage = Generator[T, None, None]

ITEMS_TO_DEEPEN = 6  # running far ahead from the start would take the cores from the first labels


def ahead(stage: Stage[T], depth: int) -> Stage[T]:
    """The items of `stage`, none of which is None, made in another thread up to `depth` before they are wanted."""
    with closing(stage), ThreadPoolExecutor(1) as lane:
        coming: deque[Future[T | None]] = deque()
        try:
            for taken in count():
                while len(coming) <= min(depth, 1 + taken // ITEMS_TO_DEEPEN):
                    coming.append(lane.submit(next, stage, None))
                if (item := coming.popleft().result()) is None:
                    return
                yield item
        finally:
            lane.shutdown(cancel_futures=True)
