"""Running the stages of an analysis side by side. The libraries under them release the GIL, so threads will do."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")
Stage = Generator[T, None, None]


def ahead(stage: Stage[T], depth: int) -> Stage[T]:
    """The items of `stage`, none of which is None, made in another thread up to `depth` before they are wanted."""
    with closing(stage), ThreadPoolExecutor(1) as lane:
        coming = deque(lane.submit(next, stage, None) for _ in range(depth))
        try:
            while (item := coming.popleft().result()) is not None:
                coming.append(lane.submit(next, stage, None))
                yield item
        finally:
            lane.shutdown(cancel_futures=True)
