import http.client
import os
import shutil
import zlib
from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone
from hypothesis import HealthCheck, given
from hypothesis import settings as examples
from hypothesis import strategies as st

from tests.processes import PATIENCE_S, bearer
from tests.stored import api_client, upload
from webapp.accounts.models import Token
from webapp.analyses.models import Analysis, Clip
from webapp.incidents.models import Incident
from webapp.uploads.models import Upload
from webapp.uploads.sweep import sweep


@pytest.fixture
def api(owner):
    return api_client(owner)


def begin(api, data, name="drill.mp4", **choices):
    return f"/api/uploads/{api.post('/api/uploads', {'name': name, 'size': len(data), **choices}).json()['id']}"


def put(api, url, offset, data):
    return api.put(f"{url}?offset={offset}", data, "application/octet-stream")


@examples(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(st.tuples(st.sampled_from([0, 0, -7, 7]), st.integers(0, 700)), max_size=8))
def test_parts_that_are_repeated_or_out_of_step_never_spoil_the_file(api, clip, steps):
    data = clip.read_bytes()
    url, received = begin(api, data), 0
    for slip, length in steps:
        part = data[received : received + length]
        assert put(api, url, received + slip, part).status_code == (409 if slip else 200)
        received += 0 if slip else len(part)
        state = api.get(url).json()
        assert (state["received"], state["crc32"]) == (received, zlib.crc32(data[:received]))
    put(api, url, received, data[received:])
    assert Clip.objects.get(pk=api.post(f"{url}/finish").json()["id"]).original.read() == data


def test_finishing_twice_makes_one_analysis_with_the_choices_of_the_start(api, owner, clip):
    incident, data = Incident.objects.create(team=owner.team, name="Flood"), clip.read_bytes()
    url = begin(api, data, model="people", incident=incident.pk)
    assert api.post(f"{url}/finish").status_code == 409
    put(api, url, 0, data)
    assert api.post(f"{url}/finish").json() == api.post(f"{url}/finish").json()
    analysis = Analysis.objects.get()
    assert (analysis.model_name, analysis.clip.incident) == ("people", incident)
    assert api.get("/api/uploads").json() == [] and not Upload.objects.get().folder.exists()


def test_a_repeated_file_is_said_to_be_one_and_keeps_its_incident(api, owner, teammate, outsider, clip):
    first, second = (Incident.objects.create(team=owner.team, name=name).pk for name in ("Flood", "Fire"))

    def send(user, **choices):
        with clip.open("rb") as file:
            answer = api_client(user).post("/api/clips", {"file": file, **choices}).json()
        return answer.get("detail") or (answer["repeated"], answer["incident"])

    assert [send(owner), send(teammate, incident=first), send(owner, incident=second)] == [
        (False, None),
        (True, first),
        (True, first),
    ]
    assert "no incident" in send(outsider, incident=first)
    assert send(outsider) == (False, None)


@pytest.mark.parametrize(
    ("wrong", "status", "cause"),
    [
        ({"size": 0}, 400, "empty"),
        ({"size": 16_000_000_001}, 413, "16 GB"),
        ({"name": "a\0.mp4"}, 422, "name"),
        ({"model": "nonesuch"}, 400, "no model"),
        ({"incident": 10**30}, 400, "no incident"),
    ],
)
def test_a_mistake_is_heard_of_before_any_of_the_file_is_sent(api, wrong, status, cause):
    response = api.post("/api/uploads", {"name": "a.mp4", "size": 9, **wrong})
    assert response.status_code == status and cause in response.json()["detail"]
    assert not Upload.objects.exists()


def test_a_file_that_the_disk_cannot_hold_is_refused(api, settings):
    settings.MAX_UPLOAD_BYTES = 10**18
    assert api.post("/api/uploads", {"name": "a.mp4", "size": 10**17}).status_code == 507


def test_a_part_past_the_end_is_refused_and_a_file_that_is_no_footage_is_dropped(api):
    url = begin(api, b"words")
    assert put(api, url, 0, b"more words").status_code == 400
    assert put(api, url, 0, b"words").json()["received"] == 5
    folder = Upload.objects.get().folder
    assert "not a video" in api.post(f"{url}/finish").json()["detail"]
    assert not folder.exists() and not Upload.objects.exists()


def test_choices_that_no_longer_suit_do_not_cost_the_file(api, owner, clip):
    incident = Incident.objects.create(team=owner.team, name="Flood")
    url = begin(api, clip.read_bytes(), incident=incident.pk)
    put(api, url, 0, clip.read_bytes())
    incident.delete()
    assert api.post(f"{url}/finish").status_code == 400
    assert api.post(f"{url}/finish", {"model": "people"}).status_code == 200


def test_an_upload_whose_bytes_were_lost_starts_again(api):
    url = begin(api, b"0123456789")
    put(api, url, 0, b"01234")
    shutil.rmtree(Upload.objects.get().folder)
    assert put(api, url, 5, b"56789").status_code == 409
    assert api.get(url).json()["received"] == 0


def test_an_upload_is_its_senders_alone(api, teammate):
    assert put(api_client(teammate), begin(api, b"words"), 0, b"words").status_code == 404


def test_only_what_was_abandoned_is_swept_away(api, owner, clip):
    kept = upload(owner, clip).clip
    for _ in range(2):
        put(api, begin(api, b"0123456789"), 0, b"01234")
    old, fresh = Upload.objects.order_by("pk")
    long_ago = timezone.now() - timedelta(days=3)
    Upload.objects.filter(pk=old.pk).update(touched_at=long_ago)
    draft = settings.SCRATCH_DIR / "tmp-of-a-killed-worker"
    draft.touch()
    os.utime(draft, (long_ago.timestamp(),) * 2)
    sweep()
    assert (old.folder.exists(), draft.exists(), fresh.folder.exists()) == (False, False, True)
    assert Upload.objects.get() == fresh and kept.original.size


@pytest.mark.parametrize(
    ("method", "path", "signed_in", "length", "status"),
    [
        ("POST", "/api/clips", False, 10**9, 401),
        ("PUT", "/api/uploads/1?offset=0", False, 10**6, 401),
        ("POST", "/api/clips", True, 17 * 10**9, 413),
        ("PUT", "/api/uploads/1?offset=0", True, 10**8, 413),
        ("POST", "/login", False, 10**7, 413),
    ],
)
def test_a_body_is_refused_before_any_of_it_is_sent(server, owner, method, path, signed_in, length, status):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=PATIENCE_S)
    headers = {"Content-Length": str(length), **(bearer(Token.issue(owner)) if signed_in else {})}
    connection.request(method, path, headers=headers)
    assert connection.getresponse().status == status
    connection.close()


def test_a_body_of_no_stated_length_is_cut_off_at_the_limit(server):
    with server.client("wrong") as client:
        assert client.post("/login", content=(bytes(10**5) for _ in range(30))).status_code == 413


def test_a_picture_past_the_limit_is_refused_at_its_first_part(api):
    data = b"YUV4MPEG2 W9000 H9000 F25:1 C420\nFRAME\n" + bytes(100_000)
    answer = put(api, begin(api, data, "huge.y4m"), 0, data[:1000])
    assert answer.status_code == 400 and "9000 by 9000" in answer.json()["detail"]
    assert not Upload.objects.exists()
