from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.result import build_result
from tests.stored import FALL, analysed, api_client, claim, person, second, store, upload
from webapp.accounts.models import Token
from webapp.analyses.spans import extend_spans
from webapp.jobs import queue


def get(user, analysis, route):
    return api_client(user).get(f"/api/analyses/{analysis.pk}/{route}").json()


def test_the_stored_result_is_what_the_pipeline_yielded(owner, clip):
    analysis = analysed(owner, clip, *FALL)
    frames = [frame for update in FALL for frame in update.frames]
    model = {"name": "rescue", "version": analysis.model_version}
    expected = build_result(model, analysis.clip_facts, FALL[-1].summary, frames, FALL[-1].events)
    assert get(owner, analysis, "result") == expected
    assert not expected["partial"]
    assert get(owner, analysis, "timeline")["events"] == expected["events"]


def test_a_result_of_many_batches_misses_none(owner, clip):
    analysis = analysed(owner, clip, *(second(number, of=205) for number in range(205)))
    assert [frame["t"] for frame in get(owner, analysis, "result")["frames"]] == [n / 10 for n in range(2050)]


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        (queue.release, "not analysed yet"),
        (queue.cancel, "cancelled"),
        (lambda job: queue.fail(job, "x"), "analysis failed"),
    ],
)
def test_what_an_unfinished_job_did_not_reach_is_a_gap(owner, clip, end, cause):
    analysis = claim(upload(owner, clip))
    store(analysis, FALL[0])
    end(analysis.job)
    result = get(owner, analysis, "result")
    assert (result["partial"], len(result["frames"])) == (True, 10)
    assert result["gaps"] == [{"start_s": 1, "end_s": 3, "cause": cause}]


def test_frames_are_fetched_by_time(owner, clip):
    analysis = analysed(owner, clip, *FALL)
    assert [frame["t"] for frame in get(owner, analysis, "frames?start_s=0.9&end_s=1.2")] == [0.9, 1.0, 1.1]
    for window in ("start_s=0&end_s=3600", "start_s=2&end_s=1", "start_s=nan&end_s=1"):
        assert "at most 60 seconds" in get(owner, analysis, f"frames?{window}")["detail"]


def test_somebody_down_and_lost_gets_a_last_seen_span(owner, clip):
    analysis = analysed(owner, clip, *FALL[:2], second(2, [person(label="lying", last_seen_s=1.9)]))
    spans = sorted((s["start_s"], s["end_s"], s["label"]) for s in get(owner, analysis, "timeline")["spans"])
    assert spans == [(0, 1, "standing"), (1, 2, "lying"), (2, 2.9, "last_seen")]


@given(st.lists(st.lists(st.dictionaries(st.integers(1, 3), st.sampled_from(["standing", "lying"])), max_size=4)))
def test_spans_are_the_runs_of_each_label_however_frames_are_batched(batches):
    stored, seen = {}, []
    for batch in batches:
        frames = [
            {"t": len(seen) + n, "people": [person(*p) for p in labels.items()]} for n, labels in enumerate(batch)
        ]
        seen += batch
        for span in extend_spans([span for span in stored.values() if span["ongoing"]], frames):
            stored[span["person"], span["start_s"]] = span
    runs = set()
    for number in (1, 2, 3):
        for label, run in groupby(range(len(seen)), lambda t, number=number: seen[t].get(number)):
            times = list(run)
            runs |= {(number, label, times[0], min(times[-1] + 1, len(seen) - 1))} if label else set()
    assert {(s["person"], s["label"], s["start_s"], s["end_s"]) for s in stored.values()} == runs


@pytest.mark.parametrize("page", ["/queue", "/clips"])
def test_lists_never_read_as_an_all_clear(owner, clip, client, page):
    analysed(owner, clip, second(0, [], gaps=[{"start_s": 0, "end_s": 1, "cause": "too dark"}]))
    client.force_login(owner)
    text = client.get(page).text
    assert "not an all-clear" in text and "Partly not analysed" in text


def test_the_queue_takes_as_many_queries_for_many_analyses_as_for_one(
    owner, clip, client, django_assert_max_num_queries
):
    client.force_login(owner)
    analysed(owner, clip, *FALL)
    with django_assert_max_num_queries(20) as for_one:
        client.get("/queue")
    count = len(for_one)
    for _ in range(5):
        analysed(owner, clip, *FALL)
    with django_assert_max_num_queries(count):
        client.get("/queue")


def test_a_long_result_is_streamed_whole(server, owner, clip):
    crowd = [person(number) for number in range(40)]
    analysis = analysed(owner, clip, *(second(number, crowd, of=50) for number in range(50)))
    with server.client(Token.issue(owner)) as api:
        answer = api.get(f"/api/analyses/{analysis.pk}/result")
    assert answer.headers["transfer-encoding"] == "chunked"
    assert answer.json()["frames"] == [frame for number in range(50) for frame in second(number, crowd).frames]
    assert (answer.json()["format"], answer.json()["partial"]) == (1, False)
