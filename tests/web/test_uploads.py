import hashlib

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.stored import api_client, upload
from webapp.analyses.models import Analysis, Clip


def test_an_upload_is_stored_untouched_and_queued(owner, clip):
    analysis = upload(owner, clip)
    assert analysis.clip.original.read() == clip.read_bytes()
    assert analysis.clip.sha256 == hashlib.sha256(clip.read_bytes()).hexdigest()
    state = api_client(owner).get(f"/api/analyses/{analysis.pk}").json()
    assert (state["status"], state["progress"], state["position"], state["worker"]) == ("queued", 0, 1, "absent")


def test_a_repeated_file_reuses_the_clip_and_is_analysed_as_asked(owner, teammate, outsider, clip):
    first = upload(owner, clip)
    again = upload(teammate, clip, model="describe", labels="smoke, a ladder,,Smoke", camera="thermal")
    assert (again.clip, again.playback) == (first.clip, first.playback)
    assert (again.model_name, again.options.camera, len(again.options.labels)) == ("describe", "thermal", 2)
    assert upload(outsider, clip).clip != first.clip


def test_a_given_rate_gets_its_own_playback_copy_and_duration(owner, clip):
    first, slower = upload(owner, clip), upload(owner, clip, fps=5)
    assert slower.playback != first.playback
    assert (slower.clip_facts["duration_s"], slower.clip_facts["timing"]) == (6, "given")


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"model": "nonesuch"}, "no model called"),
        ({"model": "describe"}, "needs labels"),
        ({"labels": "smoke"}, "has its own labels"),
        ({"camera": "sonar"}, "camera: "),
        ({"fps": "0"}, "frame rate"),
        ({"fps": "nan"}, "frame rate"),
        ({"camera_id": "7"}, "no camera"),
        ({"file": SimpleUploadedFile("a.mp4", b"some words, and no video")}, "not a video"),
        ({"file": SimpleUploadedFile("a.mp4", b"")}, "is empty"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause_and_leaves_nothing(owner, clip, choices, cause):
    before = set(settings.DATA_DIR.rglob("*.mp4"))
    response = api_client(owner).post("/api/clips", {"file": SimpleUploadedFile("a.mp4", clip.read_bytes()), **choices})
    assert response.status_code in (400, 422)
    assert cause in response.json()["detail"]
    assert not Clip.objects.exists() and not Analysis.objects.exists()
    assert set(settings.DATA_DIR.rglob("*.mp4")) == before


def test_a_file_name_is_kept_as_text_and_never_used_as_a_path(owner, clip, client):
    name = "Übung <b>救助 {{ 7 }}.MP4"
    api_client(owner).post("/api/clips", {"file": SimpleUploadedFile(name, clip.read_bytes())})
    analysis = Analysis.objects.get()
    assert analysis.clip.name == name
    assert analysis.clip.original.name == f"{analysis.clip.folder}/original.mp4"
    client.force_login(owner)
    for page in ("/queue", "/clips", f"/analyses/{analysis.pk}"):
        text = client.get(page).text
        assert "Übung &lt;b&gt;救助 {{ 7 }}.MP4" in text and "<b>救助" not in text


def test_models_come_with_their_cards_and_the_api_describes_itself(owner):
    api = api_client(owner)
    models = {model["name"]: model for model in api.get("/api/models").json()}
    assert {"rescue", "people", "describe"} <= set(models)
    assert set(models["rescue"]["card"]) == {"measurements", "caveats", "not_measured", "parts"}
    assert "/api/analyses/{analysis_id}/result" in api.get("/api/openapi.json").json()["paths"]
