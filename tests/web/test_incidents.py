import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from tests.clips import write_clip
from tests.stored import FALL, analysed, api_client, event, upload
from webapp.incidents.summaries import time_per_action, tracks_over_time

TAGS = {"creation_time": "2026-07-12T09:30:00Z", "location": "+47.5262+014.9127/"}


def send(user, method, route, **body):
    return getattr(api_client(user), method)(f"/api/{route}", body, content_type="application/json")


@pytest.fixture
def incident(owner):
    return f"incidents/{send(owner, 'post', 'incidents', name='Quarry').json()['id']}"


def add_fall(owner, incident, path, **tags):
    analysis = analysed(owner, write_clip(path, tags={"title": path.name, **tags}), *FALL)
    assert send(owner, "put", f"{incident}/clips/{analysis.clip_id}").status_code == 204
    return analysis


def test_clips_lie_on_one_clock_and_what_overlaps_counts_once(owner, incident, tmp_path):
    unknown = add_fall(owner, incident, tmp_path / "unknown.mp4")
    add_fall(owner, incident, tmp_path / "later.mp4", creation_time="2026-07-12T09:30:01Z")
    add_fall(owner, incident, tmp_path / "first.mp4", **TAGS)
    seen = send(owner, "get", incident).json()
    assert seen["starts_at"] == "2026-07-12T09:30:00Z"
    offsets = [(clip["name"], clip["offset_s"]) for clip in seen["clips"]]
    assert offsets == [("first.mp4", 0), ("later.mp4", 1), ("unknown.mp4", None)]
    assert seen["time_per_action"] == [{"label": "lying", "confirmed_s": 0, "likely_s": 5, "possible_s": 0}]
    assert seen["postures"]["lying"] == [[1, 1], [3.9, 0]]
    assert seen["postures_off_clock"]["lying"] == [[1, 1], [2.9, 0]]

    send(owner, "patch", f"clips/{unknown.clip_id}/origin", recorded_at="2026-07-12T11:29:00+02:00")
    send(owner, "patch", f"analyses/{unknown.pk}/events/1", verdict="rejected")
    seen = send(owner, "get", incident).json()
    assert [(clip["offset_s"], len(clip["events"])) for clip in seen["clips"]] == [(0, 0), (60, 1), (61, 1)]
    assert seen["time_per_action"][0]["likely_s"] == 3


def test_a_time_and_place_say_where_they_came_from_and_can_be_corrected_and_restored(owner, tmp_path):
    route = f"clips/{upload(owner, write_clip(tmp_path / 'a.mp4', tags=TAGS)).clip_id}/origin"
    read = send(owner, "get", route).json()
    assert (read["time_source"], read["place_source"], read["latitude"]) == ("file", "file", 47.5262)
    corrected = send(owner, "patch", route, recorded_at=read["recorded_at"], place="North face").json()
    assert (corrected["time_source"], corrected["place_source"]) == ("file", "user")
    assert send(owner, "patch", route, recorded_at=None).json()["time_source"] == ""
    bad_times = [{"recorded_at": "2026-07-12T09:30:00"}, {"recorded_at": "0001-01-01T00:00+14:00"}]
    for bad in [*bad_times, {"latitude": 91}, {"latitude": "nan"}, {"longitude": None}]:
        assert send(owner, "patch", route, **bad).status_code in (400, 422), bad
    restored = send(owner, "delete", route).json()
    assert restored | {"history": []} == read
    assert [step["text"] for step in restored["history"]] == [
        "Set the place to North face, 47.5262, 14.9127",
        "Cleared the time",
        "Went back to what the file says",
    ]


def test_a_time_without_a_zone_says_so(owner, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2026:07:12 11:30:00"}
    Image.new("RGB", (64, 48)).save(tmp_path / "a.jpg", exif=exif)
    read = send(owner, "get", f"clips/{upload(owner, tmp_path / 'a.jpg').clip_id}/origin").json()
    assert read["recorded_at"] == "2026-07-12T11:30:00Z"
    assert "no time zone" in read["time_source_words"]


def test_clips_outlast_their_incident_and_join_no_other_teams(owner, outsider, incident, tmp_path):
    analysis = add_fall(owner, incident, tmp_path / "a.mp4")
    theirs = f"incidents/{send(outsider, 'post', 'incidents', name='Theirs').json()['id']}"
    for user in (owner, outsider):
        assert send(user, "put", f"{theirs}/clips/{analysis.clip_id}").status_code == 404
    assert send(owner, "patch", incident, name="Pit").json()["clip_count"] == 1
    assert [row["name"] for row in send(owner, "get", "incidents").json()] == ["Pit"]
    assert send(owner, "get", f"{incident}/candidates").json() == []
    send(owner, "delete", f"{incident}/clips/{analysis.clip_id}")
    assert [row["name"] for row in send(owner, "get", f"{incident}/candidates", q="A.M").json()] == ["a.mp4"]
    assert send(outsider, "get", f"{theirs}/candidates").json() == []
    send(owner, "put", f"{incident}/clips/{analysis.clip_id}")
    assert send(owner, "delete", incident).status_code == 204
    assert send(owner, "get", f"clips/{analysis.clip_id}/origin").json()["incident"] is None


def test_more_clips_take_no_more_queries(owner, incident, tmp_path, client, django_assert_max_num_queries):
    def read_both():
        assert client.get(f"/api/{incident}").status_code == client.get("/incidents").status_code == 200

    client.force_login(owner)
    add_fall(owner, incident, tmp_path / "first.mp4", **TAGS)
    with django_assert_max_num_queries(20) as for_one:
        read_both()
    count = len(for_one)
    for name in "abc":
        analysis = add_fall(owner, incident, tmp_path / f"{name}.mp4", **TAGS)
        send(owner, "patch", f"analyses/{analysis.pk}/events/1", verdict="confirmed")
        send(owner, "post", "incidents", name=name)
    with django_assert_max_num_queries(count):
        read_both()


SPANS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 12), st.integers(0, 6)), max_size=8)


@given(SPANS, st.data())
def test_each_second_counts_once_under_its_firmest_event(spans, data):
    offsets, clips, seconds = [0, 4, None], [[], [], []], {"likely": set(), "possible": set()}
    for clip, start, length in spans:
        status = data.draw(st.sampled_from(list(seconds)))
        clips[clip].append(event(start_s=start, end_s=start + length, status=status))
        seconds[status] |= {(offsets[clip] is None, t + (offsets[clip] or 0)) for t in range(start, start + length)}
    times = [(row["likely_s"], row["possible_s"]) for row in time_per_action(zip(offsets, clips, strict=True))]
    assert times == ([(len(seconds["likely"]), len(seconds["possible"] - seconds["likely"]))] if spans else [])


@given(SPANS)
def test_tracks_are_the_most_in_any_one_clip(spans):
    steps = tracks_over_time((clip, start, start + length) for clip, start, length in spans)
    for t in range(20):
        in_view = [clip for clip, start, length in spans if start <= t < start + length]
        assert [0, *(count for at, count in steps if at <= t)][-1] == max(map(in_view.count, range(3)))
