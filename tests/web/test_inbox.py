from datetime import UTC, datetime

import pytest
from django.utils import timezone

from tests.clips import write_clip
from tests.stored import FALL, analysed, api_client, claim, event, second, store, upload
from webapp.analyses.models import Analysis, Clip
from webapp.inbox.contents import PER_PAGE
from webapp.incidents.models import Incident
from webapp.jobs import queue
from webapp.review.models import Note

STILL, ATTENDED = {"moved": False, "attended": False}, {"moved": False, "attended": True}
DARK = [{"start_s": 1.0, "end_s": 3.0, "cause": "too dark to judge"}]


@pytest.fixture
def api(owner):
    return api_client(owner)


@pytest.fixture
def other_clip(tmp_path):
    return write_clip(tmp_path / "Мост.mkv")


def listed(api, **filters):
    return [item["event"]["id"] for item in api.get("/api/inbox", filters).json()["events"]]


def reasons(api, **filters):
    return [look["reason"] for look in api.get("/api/inbox", filters).json()["needs_a_look"]]


def acknowledgement(analysis, number=1):
    return f"/api/analyses/{analysis.pk}/events/{number}/acknowledgement"


def correct(analysis, number, user, **fields):
    analysis.events.filter(number=number).update(reviewed_by=user, reviewed_at=timezone.now(), **fields)


def test_the_most_urgent_comes_first_and_likely_before_possible(owner, clip, api):
    least_first = [
        {"label": "running"},
        {"label": "oxygen"},
        {"label": "carrying"},
        {"label": "danger_zone", "zone": "river"},
        {"moved": True, "attended": False, "status": "possible"},
        ATTENDED,
        {"label": "cpr"},
        {**STILL, "status": "possible"},
        STILL,
    ]
    analysed(owner, clip, second(0, events=[event(number, **each) for number, each in enumerate(least_first, 1)]))
    assert listed(api) == [9, 8, 7, 6, 5, 4, 3, 2, 1]
    assert api.get("/api/inbox/alerts").json()["urgent"] == 6


def test_corrections_move_an_event_and_claim_no_stillness(owner, clip, api):
    events = [event(1, **STILL), event(2, **STILL), event(3, "running"), event(4, "cpr", status="possible")]
    analysis = analysed(owner, clip, second(0, events=events))
    correct(analysis, 1, owner, verdict="rejected")
    correct(analysis, 2, owner, verdict="confirmed", corrected_label="carrying")
    correct(analysis, 3, owner, verdict="confirmed", corrected_label="lying", corrected_start_s=1.5)
    correct(analysis, 4, owner, verdict="confirmed")
    items = api.get("/api/inbox").json()["events"]
    assert [(item["event"]["id"], item["tier"], item["status"]) for item in items] == [
        (4, "CPR", "confirmed"),
        (3, "Other people down", "confirmed"),
        (2, "Carrying", "confirmed"),
    ]
    assert items[1]["url"] == f"/analyses/{analysis.pk}?t=1.5&event=3"
    assert (listed(api, show="rejected"), listed(api, label="lying")) == ([1], [3])


def test_stillness_is_not_vouched_for_until_there_was_time_to_move(owner, clip, api):
    analysed(owner, clip, second(0, events=[event(1, end_s=1.5, **STILL), event(2, end_s=3.0, **STILL)]))
    assert [item["remarks"] for item in api.get("/api/inbox").json()["events"]] == [["too brief to judge movement"], []]


def test_an_acknowledged_event_comes_back_only_when_it_is_more_urgent(owner, teammate, clip, api):
    analysis = claim(upload(owner, clip))
    store(analysis, second(0, events=[event(**ATTENDED)]))
    assert api_client(teammate).post(acknowledgement(analysis)).status_code == 204
    store(analysis, second(1, events=[event(end_s=2.5, **ATTENDED)]))
    assert listed(api) == []
    assert api.get("/api/inbox?show=acknowledged").json()["events"][0]["acknowledged_by"] == "teammate"
    store(analysis, second(2, events=[event(end_s=3.0, **STILL)]))
    assert [item["came_back"] for item in api.get("/api/inbox").json()["events"]] == [True]
    api.post(acknowledgement(analysis))
    assert listed(api) == []
    api.delete(acknowledgement(analysis))
    assert [item["came_back"] for item in api.get("/api/inbox").json()["events"]] == [False]


def test_acknowledging_what_was_shown_does_not_hide_what_has_happened_since(owner, clip, api):
    analysis = claim(upload(owner, clip))
    store(analysis, second(0, events=[event(**ATTENDED)]))
    seen = api.get("/api/inbox").json()["events"][0]["urgency"]
    store(analysis, second(1, events=[event(**STILL)]))
    assert api.post(f"{acknowledgement(analysis)}?urgency={seen}").status_code == 204
    assert listed(api) == [1]


def test_another_team_sees_and_changes_nothing(owner, outsider, clip, api):
    analysis, theirs = analysed(owner, clip, *FALL, second(3, of=4, gaps=DARK)), api_client(outsider)
    waiting = upload(owner, clip)
    inbox = theirs.get("/api/inbox").json()
    assert (inbox["events"], inbox["needs_a_look"], inbox["unfinished"]) == ([], [], 0)
    assert theirs.get("/api/inbox/alerts").json()["urgent"] == 0
    for url in (acknowledgement(analysis), f"/api/analyses/{analysis.pk}/acknowledgement"):
        assert theirs.post(url).status_code == theirs.delete(url).status_code == 404
    assert theirs.post(f"/api/analyses/{waiting.pk}/next").status_code == 404
    assert listed(api) == [1]


def test_failures_and_gaps_need_a_look_whatever_the_label(owner, clip, other_clip, api):
    failed = claim(upload(owner, clip))
    assert api.post(f"/api/analyses/{failed.pk}/acknowledgement").status_code == 400
    assert (reasons(api), api.get("/api/inbox").json()["unfinished"]) == ([], 1)
    queue.fail(failed.job, "The file is empty.")
    analysed(owner, other_clip, second(0, gaps=DARK))
    both = ["2 s not analysed: too dark to judge.", "The analysis failed. The file is empty."]
    assert reasons(api) == reasons(api, label="cpr", status="likely") == both
    api.post(f"/api/analyses/{failed.pk}/acknowledgement")
    assert (reasons(api), reasons(api, show="acknowledged")) == (both[:1], both[1:])
    api.delete(f"/api/analyses/{failed.pk}/acknowledgement")
    assert reasons(api) == both


def test_only_an_analysis_as_thorough_makes_up_for_a_cancelled_one(owner, clip, api):
    queue.cancel(upload(owner, clip).job)
    analysed(owner, clip, second(0), model="people")
    assert reasons(api) == ["The analysis was cancelled at 0%."]
    analysed(owner, clip, second(0))
    assert reasons(api) == []


def test_a_clip_that_was_only_searched_needs_a_look(owner, clip, api):
    analysed(owner, clip, second(0), model="describe", labels="smoke")
    assert reasons(api) == ["The describe model does not look for people who are down."]
    analysed(owner, clip, second(0))
    assert reasons(api) == []


def test_analysing_again_hides_no_event_and_no_correction(owner, clip, api):
    first = analysed(owner, clip, *FALL)
    analysed(owner, clip, second(0, events=[event(7, "smoke")]), model="describe", labels="smoke")
    analysed(owner, clip, second(0), model="people")
    failed = claim(upload(owner, clip))
    store(failed, FALL[0])
    queue.fail(failed.job, "The worker ran out of memory.")
    assert (listed(api), list(Analysis.objects.current())) == ([1, 7], [first])
    again = analysed(owner, clip, *FALL)
    assert list(Analysis.objects.current()) == [again]
    correct(first, 1, owner, verdict="confirmed")
    assert list(Analysis.objects.current()) == [first]


def test_a_retry_lists_each_event_once_and_keeps_its_acknowledgement(owner, clip, api):
    def sources(**filters):
        return [item["source"]["analysis"] for item in api.get("/api/inbox", filters).json()["events"]]

    first = analysed(owner, clip, *FALL)
    api.post(acknowledgement(first))
    again = claim(upload(owner, clip))
    store(again, *FALL[:2])
    assert (sources(), sources(show="acknowledged")) == ([], [first.pk])
    store(again, FALL[2])
    assert (sources(), sources(show="acknowledged")) == ([], [again.pk])


def test_a_retry_does_not_bring_back_a_rejected_event_unless_it_sees_more(owner, clip, api):
    correct(analysed(owner, clip, *FALL), 1, owner, verdict="rejected")
    again = claim(upload(owner, clip))
    store(again, *FALL)
    assert listed(api) == []
    store(again, second(3, events=[event(end_s=4.0, **STILL)], of=4))
    assert listed(api) == [1]


def test_filters_and_search(owner, clip, other_clip, api):
    drill = analysed(owner, clip, second(0, events=[event(1, "cpr"), event(2, status="possible")])).clip
    bridge = analysed(owner, other_clip, second(0, events=[event(3, "carrying")]))
    correct(bridge, 3, owner, verdict="confirmed")
    incident = Incident.objects.create(team=owner.team, name="River flood")
    late = datetime(2020, 5, 4, 23, 59, 30, tzinfo=UTC)
    Clip.objects.filter(pk=bridge.clip_id).update(incident=incident, recorded_at=late, place="North bank")
    Note.objects.create(clip=drill, author=owner, text="Red jacket, 100% sure")
    for filters, expected in [
        ({"incident": incident.pk}, [3]),
        ({"label": "lying"}, [2]),
        ({"status": "likely"}, [1]),
        ({"status": "possible"}, [2]),
        ({"status": "confirmed"}, [3]),
        ({"since": "2020-05-04", "until": "2020-05-04"}, [3]),
        ({"since": "2020-05-05"}, [1, 2]),
        ({"since": "0001-01-01", "until": "9999-12-31"}, [1, 2, 3]),
        ({"q": "JACKET drill"}, [1, 2]),
        ({"q": "jacket flood"}, []),
        ({"q": "flood bank мост"}, [3]),
        ({"q": "%"}, [1, 2]),
        ({"q": "_"}, []),
    ]:
        assert listed(api, **filters) == expected, filters


@pytest.mark.parametrize("bad", [{"since": "May"}, {"page": 0}, {"incident": 10**30}, {"q": "\0"}, {"show": "all"}])
def test_a_bad_filter_is_named_and_hides_nothing(owner, clip, api, client, bad):
    analysed(owner, clip, *FALL)
    (name,), refusal = bad, api.get("/api/inbox", bad)
    assert refusal.status_code == 422 and name in refusal.json()["detail"]
    client.force_login(owner)
    text = client.get("/", bad).text
    assert f"“{name}” was ignored" in text and "drill.mp4" in text


def test_pages_hold_every_event_once(owner, clip, api):
    numbers = list(range(1, PER_PAGE + 3))
    analysed(owner, clip, second(0, events=map(event, numbers)))
    assert listed(api) + listed(api, page=2) == numbers
    assert [api.get("/api/inbox", {"page": page}).json()["next_page"] for page in (1, 2)] == [2, None]


def test_an_empty_inbox_is_no_all_clear(owner, client):
    client.force_login(owner)
    text = client.get("/").text
    assert "This is not an all-clear" in text and "No worker is running" in text


def test_the_list_of_clips_shows_the_corrected_findings(owner, clip, client):
    analysis = analysed(owner, clip, *FALL)
    client.force_login(owner)
    correct(analysis, 1, owner, verdict="confirmed", corrected_label="carrying")
    text = client.get("/clips").text
    assert "Carrying" in text and "Person down" not in text
    correct(analysis, 1, owner, verdict="rejected")
    assert "Every event rejected on review" in client.get("/clips").text
