import logging
from pkgutil import resolve_name

import pytest
from django.apps import apps
from django.conf import settings
from django.test import Client

from tests.clips import write_clip
from tests.stored import FALL, analysed, api_client, claim, make_playback, store, upload
from webapp.analyses.deletion import delete_clip
from webapp.audit.models import Entry
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.uploads.sweep import sweep
from workers.runner import STEPS, Runner

OUTLAST_A_CLIP = ("Entry", "Token", "DeletedFolder")


def stored():
    rows = {model: model.objects.count() for model in apps.get_models() if model.__name__ not in OUTLAST_A_CLIP}
    return rows, set(settings.MEDIA_ROOT.glob("clips/**/*"))


def test_deleting_leaves_all_as_it_was_before_the_upload(owner, teammate, outsider, clip):
    analysed(outsider, clip, *FALL)
    make_playback()
    before, api = stored(), api_client(teammate)

    def post(path, **body):
        response = api.post(f"/api/{path}", body, "application/json")
        assert response.status_code == 200, response.content
        return response.json()

    analysis = analysed(owner, clip, *FALL)
    make_playback()
    post(f"analyses/{analysis.pk}/video")
    post(f"analyses/{analysis.pk}/events", label="cpr", start_s=0, end_s=1)
    post(f"clips/{analysis.clip_id}/notes", text="A note")
    link = post(f"analyses/{analysis.pk}/shares", video=True)["url"]
    make_playback()
    Runner(Job.Kind.EXPORT).drain()
    upload(owner, clip, fps=5)
    assert Client().get(link).status_code == 200

    assert api.delete(f"/api/clips/{analysis.clip_id}").status_code == 204
    assert stored() == before
    assert Client().get(link).status_code == 404
    assert Entry.objects.get(action="deletion", user=teammate).text.startswith("Deleted drill.mp4")


def test_an_incidents_link_forgets_a_deleted_clip(owner, clip, tmp_path):
    api = api_client(owner)
    incident = api.post("/api/incidents", {"name": "Flood"}, "application/json").json()["id"]
    gone = analysed(owner, clip, *FALL, incident=incident)
    analysed(owner, write_clip(tmp_path / "other.mkv"), *FALL, incident=incident)
    link = api.post(f"/api/incidents/{incident}/shares", {"names": True}, "application/json").json()["url"]
    assert "drill.mp4" in Client().get(link).text
    delete_clip(gone.clip, owner)
    page = Client().get(link).text
    assert "other.mkv" in page and "drill.mp4" not in page and gone.clip.sha256 not in page


def test_a_running_analysis_can_store_no_more(owner, clip):
    analysis = claim(upload(owner, clip))
    store(analysis, FALL[0])
    api_client(owner).delete(f"/api/clips/{analysis.clip_id}")
    with pytest.raises(queue.ClaimLost):
        store(analysis, FALL[1])
    assert not Job.objects.exists()


@pytest.mark.parametrize("kind", [Job.Kind.PLAYBACK, Job.Kind.EXPORT])
def test_a_worker_that_is_writing_video_stops_and_leaves_nothing(kind, owner, clip, monkeypatch, caplog):
    before = stored()
    analysis, api, real_steps = analysed(owner, clip, *FALL), api_client(owner), resolve_name(STEPS[kind])
    if kind == Job.Kind.EXPORT:
        make_playback()
        api.post(f"/api/analyses/{analysis.pk}/exports", {}, "application/json")

    def deleted_meanwhile(job):
        steps = real_steps(job)
        yield next(steps)
        api.delete(f"/api/clips/{analysis.clip_id}")
        yield from steps

    monkeypatch.setattr("workers.pace.Pace.report_is_due", lambda pace: True)
    monkeypatch.setattr(STEPS[kind].replace(":", "."), deleted_meanwhile)
    Runner(kind).drain()
    assert stored() == before
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


def test_a_file_written_just_after_the_deletion_is_swept_away(owner, clip):
    deleted = upload(owner, clip).clip
    delete_clip(deleted, owner)
    folder = settings.MEDIA_ROOT / deleted.folder
    folder.mkdir()
    (folder / "playback.mp4").write_bytes(b"late")
    sweep()
    assert not folder.exists()
