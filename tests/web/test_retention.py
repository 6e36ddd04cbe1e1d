from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from tests.stored import FALL, analysed, api_client, upload
from webapp.analyses.models import Clip
from webapp.audit.models import Entry
from webapp.jobs.models import Job
from webapp.upkeep.retention import delete_expired


def days_pass(days):
    then = timezone.now() - timedelta(days=days)
    Clip.objects.update(uploaded_at=then)
    Job.objects.update(queued_at=then)
    delete_expired()


@pytest.fixture
def kept_30_days(settings):
    settings.KEEP_DAYS = 30


def test_nothing_is_deleted_by_default(owner, clip):
    analysed(owner, clip, *FALL)
    days_pass(10_000)
    assert Clip.objects.exists()


def test_a_clip_goes_with_its_files_when_its_time_is_up_and_the_log_says_so(kept_30_days, owner, clip, client):
    original = analysed(owner, clip, *FALL).clip.original.name
    days_pass(29)
    assert default_storage.exists(original)
    days_pass(31)
    assert not (Clip.objects.exists() or Job.objects.exists() or default_storage.exists(original))
    client.force_login(owner)
    assert "<strong>Retention period</strong> <bdi>Deleted drill.mp4" in client.get("/audit").text


def test_a_clip_that_waits_or_was_sent_again_stays(kept_30_days, owner, outsider, clip):
    analysed(owner, clip, *FALL)
    analysed(owner, clip, *FALL)
    long_ago = timezone.now() - timedelta(days=31)
    Job.objects.filter(pk=upload(outsider, clip).job_id).update(queued_at=long_ago)
    Clip.objects.update(uploaded_at=long_ago)
    delete_expired()
    assert Clip.objects.count() == 2


def test_an_incident_on_hold_keeps_its_clips_until_the_hold_ends(kept_30_days, owner, outsider, clip):
    api, incident = api_client(owner), owner.team.incidents.create(name="Flood")
    url = f"/api/incidents/{incident.pk}"
    held = analysed(owner, clip, *FALL, incident=incident.pk).clip
    analysed(outsider, clip, *FALL)
    assert [api.put(f"{url}/hold").status_code for _ in range(2)] == [204, 204] and api.get(url).json()["on_hold"]
    days_pass(31)
    assert list(Clip.objects.all()) == [held]
    assert "on hold" in api.delete(url).json()["detail"]

    assert api.delete(f"{url}/hold").status_code == 204
    delete_expired()
    assert not Clip.objects.exists()
    assert Entry.objects.filter(action=Entry.Action.HOLD).count() == 2
