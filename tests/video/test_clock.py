"""Properties of the mapping from a file's timestamps to a result's times."""

from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.video.clock import Clock, measured_fps

rates = st.sampled_from([1, 7, 12.5, 25, 30000 / 1001, 240, 1000])
origins = st.floats(-100, 100_000)
counts = st.integers(3, 40)


def times(fps, stamps_s):
    clock = Clock(fps, stamps_s[0])
    return [clock.time_of(stamp_s, next_s, jump=True) for stamp_s, next_s in pairwise([*stamps_s, None])]


def steady(fps, count, origin_s=0.0):
    return [origin_s + number / fps for number in range(count)]


@given(rates, st.lists(st.none() | origins | st.floats(0, 0.01), min_size=1))
def test_whatever_the_stamps_times_start_at_zero_and_rise_by_whole_milliseconds(fps, stamps_s):
    mapped = times(fps, stamps_s)
    assert mapped[0] == 0 and mapped == sorted(set(mapped)) == [round(t, 3) for t in mapped]


@given(origins, st.lists(st.floats(0.002, 9)))
def test_a_varying_rate_is_followed_from_any_start_without_drift(origin_s, steps_s):
    true_s = [0.0, *accumulate(steps_s)]
    assert times(25, [origin_s + t for t in true_s]) == pytest.approx(true_s, abs=0.00051)


@given(rates, origins, st.lists(st.tuples(counts, st.floats(25, 1e6) | st.floats(-1e6, -5)), min_size=1, max_size=4))
def test_jumps_of_the_clock_change_no_time(fps, origin_s, runs):
    stamps_s = []
    for count, jump_s in runs:
        stamps_s += steady(fps, count, origin_s)
        origin_s += count / fps + jump_s
    assert times(fps, stamps_s) == pytest.approx(steady(fps, len(stamps_s)), abs=0.0011)


@given(rates, origins, counts, st.data())
def test_one_wrong_or_missing_stamp_changes_no_time(fps, origin_s, count, data):
    stamps_s, wrong = steady(fps, count, origin_s), data.draw(st.integers(1, count - 2))
    off_s = data.draw(st.none() | st.floats(4 / fps, 1e5) | st.floats(-1e5, -4 / fps))
    stamps_s[wrong] = off_s and stamps_s[wrong] + off_s
    assert times(fps, stamps_s) == pytest.approx(steady(fps, count), abs=0.0011)


@given(rates, origins, st.integers(0, 63), st.floats(30, 1e6), st.randoms())
def test_the_measured_rate_ignores_the_order_of_packets_and_a_jump(fps, origin_s, where, jump_s, random):
    stamps_s = [t + jump_s * (number > where) for number, t in enumerate(steady(fps, 64, origin_s))]
    random.shuffle(stamps_s)
    assert measured_fps(stamps_s) == pytest.approx(fps, rel=1e-4)
