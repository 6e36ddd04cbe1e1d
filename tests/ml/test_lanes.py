import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.lanes import ahead


@given(st.lists(st.integers()), st.lists(st.integers(1, 5), min_size=1, max_size=3))
def test_items_come_whole_and_in_order_through_any_lanes(items, depths):
    stage = (item for item in items)
    for depth in depths:
        stage = ahead(stage, depth)
    assert list(stage) == items


def test_an_error_comes_after_the_items_before_it():
    def breaking():
        yield 1
        raise OSError("The card was pulled out.")

    stage = ahead(ahead(breaking(), 3), 3)
    assert next(stage) == 1
    with pytest.raises(OSError, match="pulled out"):
        next(stage)


def test_a_stage_runs_only_so_far_ahead_and_ends_with_its_reader():
    made, closed, threads = [], [], set(threading.enumerate())

    def endless():
        try:
            while True:
                made.append(1)
                yield 1
        finally:
            closed.append(1)

    stage = ahead(ahead(endless(), 3), 2)
    next(stage)
    stage.close()
    assert closed and len(made) <= 1 + 2 + 3 and set(threading.enumerate()) <= threads
