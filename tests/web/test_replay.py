"""However updates fall into batches, and wherever a client joins, everybody ends with the same labels."""

import json
from itertools import pairwise

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.processes import labels_in
from tests.stored import claim, event, person, second, upload
from webapp.analyses.models import Analysis
from webapp.analyses.results import messages_after, result_pieces
from webapp.analyses.store import store_updates
from webapp.jobs import queue

# For each second: the ids of the events that it sends, whether its batch ends there, and whether the client looks.
seconds = st.lists(st.tuples(st.sets(st.integers(1, 3)), st.booleans(), st.booleans()), min_size=1, max_size=8)


def catch_up(analysis, messages):
    while new := messages_after(Analysis.objects.get(pk=analysis.pk), messages[-1]["seq"] if messages else 0):
        messages += new
    return messages


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seconds, st.sampled_from([queue.finish, queue.cancel]))
def test_a_client_that_comes_and_goes_gets_each_batch_once_and_the_latest_of_each_event(
    owner, clip, monkeypatch, plan, end
):
    monkeypatch.setattr("webapp.analyses.results.BATCHES_PER_READ", 2)
    analysis, followed, pending, latest = claim(upload(owner, clip)), [], [], {}
    for number, (ids, batch_ends, looks) in enumerate(plan):
        events = {each: event(each, start_s=0.0, end_s=number + 1.0, person=each) for each in ids}
        latest |= events
        pending.append(second(number, [person(each) for each in ids], events.values(), of=len(plan)))
        if batch_ends or number + 1 == len(plan):
            store_updates(analysis, pending)
            pending = []
        if looks:
            catch_up(analysis, followed)
    end(analysis.job)

    assert catch_up(analysis, followed) == catch_up(analysis, [])
    assert [message["seq"] for message in followed] == list(range(1, len(followed) + 1))
    assert [message["status"] == "running" for message in followed] == [True] * (len(followed) - 1) + [False]
    result = json.loads("".join(result_pieces(Analysis.objects.get(pk=analysis.pk))))
    assert labels_in(followed) == {"frames": result["frames"], "events": [latest[each] for each in sorted(latest)]}
    assert result["events"] == [row.as_result() for row in analysis.events.order_by("number")]
    assert len(result["frames"]) == 10 * len(plan) and all(a["t"] < b["t"] for a, b in pairwise(result["frames"]))
