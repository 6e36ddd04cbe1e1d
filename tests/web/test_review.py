from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.clips import marked_corner, number_of, write_clip
from tests.stored import FALL, analysed, api_client, claim, event, make_playback, second, store, upload
from webapp.audit.models import Entry
from webapp.review.corrected import corrected_version
from webapp.review.thumbnails import renew_thumbnail

CPR = {"rate_per_min": 110, "compressions_s": [1.0]}


def send(user, method, analysis, route, **body):
    url = f"/api/analyses/{analysis.pk}/{route}"
    return getattr(api_client(user), method)(url, body, content_type="application/json")


def get(user, analysis, route):
    return api_client(user).get(f"/api/analyses/{analysis.pk}/{route}").json()


@pytest.fixture
def fall(owner, clip):
    return analysed(owner, clip, *FALL)


def test_corrections_lie_beside_the_models_untouched_output(owner, teammate, fall):
    before = get(owner, fall, "result"), get(owner, fall, "timeline")
    send(owner, "patch", fall, "events/1", start_s=1.5)
    send(teammate, "patch", fall, "events/1", label="CPR")
    send(owner, "post", fall, "events", label="tourniquet", start_s=0, end_s=1)
    assert (get(owner, fall, "result"), get(owner, fall, "timeline")) == before

    added, changed = get(owner, fall, "events")
    assert (added["label"], added["review"]["mark"], added["review"]["model"]) == ("tourniquet", "added", None)
    assert (changed["label"], changed["start_s"], "moved" in changed) == ("cpr", 1.5, False)
    assert changed["review"]["model"] == before[0]["events"][0]
    assert (changed["review"]["mark"], changed["review"]["by"]) == ("confirmed", "teammate")
    assert [(step["by"], step["text"]) for step in get(owner, fall, "review")["history"]] == [
        ("owner", "Trimmed to 0:01.5 to 0:03.0"),
        ("teammate", "Relabelled as CPR"),
        ("owner", "Added tourniquet, 0:00.0 to 0:01.0"),
    ]
    assert Entry.objects.filter(action="correction").count() == 3


def test_undoing_walks_back_through_each_step_and_keeps_the_history(owner, teammate, fall):
    def state():
        return [(e["label"], e["end_s"], e.get("review", {}).get("by")) for e in get(owner, fall, "events")]

    states = []
    for user, change in [(owner, {"end_s": 2}), (teammate, {"label": "oxygen"}), (owner, {"verdict": "rejected"})]:
        states.append(state())
        send(user, "patch", fall, "events/1", **change)
    assert state() == []
    while states:
        send(owner, "post", fall, "events/1/undo")
        assert state() == states.pop()
    assert get(owner, fall, "events") == FALL[-1].events
    assert len(get(owner, fall, "review")["history"]) == 6
    assert send(owner, "post", fall, "events/1/undo").status_code == 400


def test_an_undone_addition_is_rejected_and_its_number_is_not_used_again(owner, fall):
    first = send(owner, "post", fall, "events", label="cpr", start_s=0, end_s=1).json()["id"]
    assert send(owner, "post", fall, f"events/{first}/undo").json()["review"]["mark"] == "rejected"
    assert get(owner, fall, "review")["main_action"] == "lying"
    assert send(owner, "post", fall, "events", label="cpr", start_s=0, end_s=1).json()["id"] == first + 1


def test_saying_the_same_thing_twice_is_one_step(owner, fall):
    for _ in range(2):
        send(owner, "patch", fall, "events/1", verdict="confirmed", label="lying", start_s=1, end_s=3)
    assert [step["text"] for step in get(owner, fall, "review")["history"]] == ["Confirmed"]


@pytest.mark.parametrize(
    ("changes", "main_action", "has_cpr"),
    [
        ({}, "cpr", True),
        ({1: {"verdict": "rejected"}}, "lying", False),
        ({1: {"label": "bandaging"}}, "bandaging", False),
        ({3: {"verdict": "confirmed"}}, "cpr", True),
        ({1: {"verdict": "rejected"}, 3: {"verdict": "confirmed"}}, "oxygen", False),
        ({1: {"verdict": "rejected"}, 2: {"verdict": "rejected"}}, None, False),
    ],
)
def test_the_main_action_and_cpr_follow_the_corrections(owner, clip, changes, main_action, has_cpr):
    events = [event(1, "cpr"), event(2), event(3, "oxygen", status="possible")]
    analysis = analysed(owner, clip, second(2, events=events, main_action="cpr", cpr=CPR))
    for number, change in changes.items():
        send(owner, "patch", analysis, f"events/{number}", **change)
    corrected = corrected_version(analysis)
    assert (corrected.main_action, bool(corrected.cpr)) == (main_action, has_cpr)


def test_bad_corrections_are_refused_and_change_nothing(owner, fall):
    spans = [{"start_s": 3}, {"end_s": 3.5}, {"start_s": -1}, {"end_s": "nan"}]
    for change in [*spans, {"label": " "}, {"label": "a\x00"}, {"verdict": "maybe"}, {"verdit": "rejected"}]:
        assert send(owner, "patch", fall, "events/1", **change).status_code in (400, 422), change
    for change in [*spans, {"person": 7}]:
        whole = {"label": "cpr", "start_s": 1, "end_s": 2} | change
        assert send(owner, "post", fall, "events", **whole).status_code in (400, 422), change
    assert get(owner, fall, "events") == FALL[-1].events
    assert get(owner, fall, "review")["history"] == []


def test_an_event_that_may_still_grow_can_be_confirmed_and_not_ruled_out(owner, clip):
    analysis = claim(upload(owner, clip))
    store(analysis, *FALL[:2])
    for change in ({"verdict": "rejected"}, {"label": "running"}, {"end_s": 1.5}):
        assert "still following" in send(owner, "patch", analysis, "events/1", **change).json()["detail"]
    send(owner, "patch", analysis, "events/1", verdict="confirmed")
    store(analysis, FALL[2])
    [grown] = get(owner, analysis, "events")
    assert (grown["end_s"], grown["review"]["mark"]) == (3, "confirmed")
    store(analysis, second(20))
    assert send(owner, "patch", analysis, "events/1", verdict="rejected").status_code == 200


def test_corrections_on_another_analysis_of_the_clip_are_pointed_to(owner, clip, fall):
    send(owner, "patch", fall, "events/1", verdict="confirmed")
    assert get(owner, analysed(owner, clip, *FALL), "review")["reviewed_elsewhere"] == [fall.pk]


def thumbnail(analysis, number):
    with analysis.events.get(number=number).thumbnail.open() as file:
        return cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_COLOR_RGB)


def test_added_and_trimmed_events_get_a_picture_from_inside_them(owner, tmp_path):
    path = write_clip(tmp_path / "turned.mp4", rotation=180)
    analysis = analysed(owner, path, replace(second(2), events=[event(start_s=0, end_s=3, person=None)]))
    added = send(owner, "post", analysis, "events", label="cpr", start_s=0.2, end_s=0.8).json()["id"]
    url = f"/api/analyses/{analysis.pk}/events/{added}/thumbnail"
    assert api_client(owner).get(url).status_code == 404
    make_playback()
    assert api_client(owner).get(url).status_code == 200
    assert (number_of(thumbnail(analysis, added)), marked_corner(thumbnail(analysis, added))) == (5, "bottom right")

    row = analysis.events.get(number=1)
    row.analysis.playback.refresh_from_db()
    renew_thumbnail(row)
    send(owner, "patch", analysis, "events/1", start_s=2.4)
    assert number_of(thumbnail(analysis, 1)) == 27
    assert not row.thumbnail.storage.exists(row.thumbnail.name)
    send(owner, "post", analysis, "events/1/undo")
    assert number_of(thumbnail(analysis, 1)) == 10


def test_a_note_is_the_teams_to_read_and_its_authors_to_delete(owner, teammate, outsider, fall):
    url = f"/api/clips/{fall.clip_id}/notes"
    note = api_client(owner).post(url, {"text": " Pulse <b>back</b> ", "t": 2}, content_type="application/json").json()
    [read] = api_client(teammate).get(url).json()
    assert (read["text"], read["t"], read["by"], read["deletable"]) == ("Pulse <b>back</b>", 2, "owner", False)
    assert api_client(owner).post(url, {"text": " "}, content_type="application/json").status_code == 422
    statuses = [api_client(user).delete(f"/api/notes/{note['id']}").status_code for user in (outsider, teammate, owner)]
    assert statuses == [404, 403, 204]
    assert not Entry.objects.filter(text__contains="Pulse").exists()
