import re
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from ml.actions.events import EventLog, Rule

RULE = Rule(join_s=0.25, least_s=0.15, likely_s=0.25)


def log(pattern):
    """Each character is a tenth of a second: S is strong evidence, w is weak, and a dot is none."""
    events, sent = EventLog(), []
    for index, mark in enumerate(pattern):
        if mark != ".":
            events.note("lying", (index / 10, (index + 1) / 10), RULE, 0.9 if mark == "S" else 0.5, mark == "S", 1)
        sent += events.changes()
    return sent, list({event["id"]: event for event in sent}.values())


def test_flicker_is_dropped_short_breaks_are_joined_and_weak_evidence_is_only_possible():
    _, events = log("S....SS..SS....wwwww")
    assert [(e["start_s"], e["end_s"], e["status"]) for e in events] == [(0.5, 1.1, "likely"), (1.5, 2.0, "possible")]


@given(st.text("Sw.", max_size=80))
def test_an_event_only_grows_and_never_overlaps_another(pattern):
    sent, events = log(pattern)
    for event in events:
        for before, after in pairwise(copy for copy in sent if copy["id"] == event["id"]):
            assert after["start_s"] == before["start_s"] and after["end_s"] > before["end_s"]
            assert (before["status"], after["status"]) != ("likely", "possible")
    assert all(after["start_s"] - before["end_s"] > RULE.join_s for before, after in pairwise(events))


@given(st.text("Sw.", max_size=80))
def test_events_are_exactly_the_runs_that_last_and_likely_only_with_enough_strong_evidence(pattern):
    runs = [run for run in re.finditer(r"[Sw](\.{0,2}[Sw])*", pattern) if len(run[0].replace(".", "")) >= 2]
    expected = [(run.start() / 10, run.end() / 10, run[0].count("S") >= 3) for run in runs]
    assert [(e["start_s"], e["end_s"], e["status"] == "likely") for e in log(pattern)[1]] == expected
