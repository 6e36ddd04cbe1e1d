from hypothesis import given
from hypothesis import strategies as st

from ml.people.effort import Allowance

ASKS = st.lists(st.tuples(st.floats(0, 3), st.integers(0, 9), st.sets(st.integers(0, 8))), max_size=30)


@given(ASKS)
def test_urgent_checks_never_wait_and_routine_ones_stay_within_what_was_earned(asks):
    allowance, t, routine = Allowance(per_s=1.5, most=4), 0.0, 0
    for step_s, count, urgent in asks:
        t, wanted = t + step_s, range(count)
        granted = allowance.grant(t, wanted, urgent)
        first = sorted(urgent.intersection(wanted))
        others = [each for each in wanted if each not in urgent]
        assert granted == first + others[: len(granted) - len(first)]
        routine += len(granted) - len(first)
        assert routine <= 4 + 1.5 * t + 1e-6


def test_urgent_checks_do_not_use_up_the_routine_ones():
    allowance = Allowance(per_s=1, most=1)
    assert [allowance.grant(t, "abcd", "bcd") for t in range(3)] == [list("bcda")] * 3


def test_a_quiet_stretch_saves_up_only_so_much():
    allowance = Allowance(per_s=1, most=3)
    assert [len(allowance.grant(t, "abcdef", "")) for t in (0, 0.5, 1, 60)] == [3, 0, 1, 3]
