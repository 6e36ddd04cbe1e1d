"""An analysis that is picked up again, by a machine that sees the same or not quite the same."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from ml.actions.events import EventLog, Rule
from ml.result import NOTHING_YET
from ml.types import Update
from tests.stored import person
from workers.resume import resumed

# For each second, who is in view and how. Person n stands in column n of the picture.
scenes = st.lists(st.dictionaries(st.integers(1, 4), st.sampled_from(["lying", "running"])), min_size=1, max_size=12)
numberings = st.permutations([1, 2, 3, 4])


def run(scene, numbering=(1, 2, 3, 4), shift=0, step=1):
    """`numbering` gives each column's id, `shift` moves the boxes, and `step` is the seconds in one update."""
    log, frames, updates = EventLog(), [], []
    for t, seen in enumerate(scene):
        people = sorted((numbering[column - 1], column, label) for column, label in seen.items())
        for number, _, label in people:
            log.note(label, (t, t + 1), Rule(join_s=0), 0.9, True, number)
        boxed = [person(number, label, (100 * x + shift, 0, 100 * x + 50, 80)) for number, x, label in people]
        frames.append({"t": float(t), "action": None, "people": boxed})
        if len(frames) == step or t + 1 == len(scene):
            updates.append(Update((t + 1) / len(scene), {**NOTHING_YET, "analysed_s": t + 1}, frames, log.changes()))
            frames = []
    return updates


def labels(updates):
    events = {event["id"]: event for update in updates for event in update.events}
    return [frame for update in updates for frame in update.frames], [events[number] for number in sorted(events)]


def go_on(stored, again):
    return [*stored, *resumed(again, *labels(stored), stored[-1].summary)]


def column_of(someone):
    return someone["box"][0] // 100


@given(scenes, st.integers(1, 12), st.integers(1, 3))
def test_the_same_machine_ends_with_the_result_of_an_unbroken_run(scene, stop, step):
    whole = run(scene)
    updates = go_on(whole[:stop], run(scene, step=step))
    assert labels(updates) == labels(whole) and updates[-1].summary == whole[-1].summary


@given(scenes, st.integers(1, 12), numberings, st.integers(1, 3))
def test_a_machine_that_numbers_differently_doubles_no_frame_person_or_event(scene, stop, numbering, step):
    frames, events = labels(go_on(run(scene)[:stop], run(scene, numbering, shift=2, step=step)))
    assert [frame["t"] for frame in frames] == list(range(len(scene)))
    pairs = {(each["id"], column_of(each)) for frame in frames for each in frame["people"]}
    columns = dict(pairs)
    assert len(pairs) == len(columns) == len(set(columns.values()))
    found = [(columns[event["person"]], event["label"], event["start_s"], event["end_s"]) for event in events]
    expected = [(event["person"], event["label"], event["start_s"], event["end_s"]) for event in labels(run(scene))[1]]
    assert sorted(found) == sorted(expected)


@given(scenes, scenes, st.integers(1, 12), numberings)
def test_whatever_the_new_run_sees_a_stored_event_keeps_its_label_and_person(first, second, stop, numbering):
    stored = run(first)[:stop]
    frames, events = labels(go_on(stored, run(second, numbering)))
    assert [frame["t"] for frame in frames] == list(range(max(len(stored), len(second))))
    assert all(len({each["id"] for each in frame["people"]}) == len(frame["people"]) for frame in frames)
    subjects = {event["id"]: (event["label"], event["person"]) for event in events}
    assert all(subjects[event["id"]] == (event["label"], event["person"]) for event in labels(stored)[1])


def test_an_event_that_comes_after_the_last_frame_is_kept():
    *_, last = whole = run([{1: "lying"}, {1: "lying"}])
    closing = replace(last, frames=[], events=[{**last.events[0], "id": 2, "label": "cpr", "person": None}])
    assert labels(go_on(whole, [*whole, closing])) == labels([*whole, closing])
