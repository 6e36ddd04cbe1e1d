from pathlib import Path

import pytest
from django.utils import timezone

from tests.stored import FALL, api_client, claim, make_playback, store, upload
from webapp.analyses.models import Analysis
from webapp.catalog.models import Version
from webapp.jobs import queue
from webapp.jobs.models import SILENT_AFTER, Job
from workers.runner import Runner


def state(user, analysis):
    return api_client(user).get(f"/api/analyses/{analysis.pk}").json()


def lose_the_worker():
    Job.objects.update(heartbeat_at=timezone.now() - 2 * SILENT_AFTER)
    queue.recover("analysis")


def test_jobs_are_claimed_once_in_order_and_positions_follow(owner, outsider, clip):
    first, second, third = upload(owner, clip), upload(outsider, clip), upload(owner, clip)
    assert state(owner, third)["position"] == 3
    claim(first)
    assert state(owner, third)["position"] == 2
    claim(second), claim(third)
    assert queue.claim_next("analysis") is None


def test_nothing_is_stored_after_a_cancellation(owner, clip):
    analysis = claim(upload(owner, clip))
    store(analysis, FALL[0])
    assert api_client(owner).post(f"/api/analyses/{analysis.pk}/cancel").json()["status"] == "cancelled"
    for write in (lambda: store(analysis, FALL[1]), lambda: queue.finish(analysis.job)):
        with pytest.raises(queue.ClaimLost):
            write()
    assert analysis.batches.count() == 1


def test_cancelling_a_finished_job_changes_nothing(owner, clip):
    analysis = claim(upload(owner, clip))
    queue.finish(analysis.job)
    assert api_client(owner).post(f"/api/analyses/{analysis.pk}/cancel").json()["status"] == "done"


def test_a_retry_is_a_new_analysis_with_the_same_choices(owner, clip):
    analysis = upload(owner, clip, model="describe", labels="smoke", fps=5, camera="thermal")
    queue.cancel(analysis.job)
    again = Analysis.objects.get(pk=api_client(owner).post(f"/api/analyses/{analysis.pk}/retry").json()["analysis"])
    assert (again.job.status, again.model_name, again.options) == ("queued", "describe", analysis.options)
    assert state(owner, analysis)["status"] == "cancelled"


def test_a_live_workers_job_is_left_alone(owner, clip):
    analysis = claim(upload(owner, clip))
    queue.recover("analysis")
    assert state(owner, analysis)["status"] == "running"


def test_a_silent_workers_job_goes_to_another_and_the_first_can_write_no_more(owner, clip):
    analysis = claim(upload(owner, clip))
    store(analysis, FALL[0])
    lose_the_worker()
    resumed = claim(Analysis.objects.get())
    with pytest.raises(queue.ClaimLost):
        store(analysis, FALL[1])
    store(resumed, FALL[1])
    assert sorted(analysis.batches.values_list("seq", flat=True)) == [1, 2]


def test_a_clip_that_keeps_killing_the_worker_fails_and_the_queue_moves_on(owner, clip):
    poison, next_in_line = upload(owner, clip), upload(owner, clip)
    for _ in range(queue.MOST_INTERRUPTIONS):
        claim(poison)
        lose_the_worker()
    assert (state(owner, poison)["status"], state(owner, poison)["cause"]) == ("failed", queue.KEEPS_CRASHING)
    claim(next_in_line)


def test_a_failure_shows_its_cause_on_the_queue_page(owner, clip, client):
    Path(upload(owner, clip).clip.original.path).write_bytes(b"")
    Runner("analysis").drain()
    client.force_login(owner)
    text = client.get("/queue").text
    assert "The file is empty." in text and "Retry" in text and "No worker is running" in text


def test_a_job_does_not_run_on_another_version_than_it_was_queued_for(owner, clip):
    analysis = upload(owner, clip)
    Version.objects.update(retired=True)
    Runner("analysis").drain()
    assert "no longer installed" in state(owner, analysis)["cause"]


def test_a_playback_copy_can_be_made_again_and_the_old_one_goes(owner, clip):
    analysis, api = upload(owner, clip), api_client(owner)
    make_playback()
    old = Path(Analysis.objects.get().playback.file.path)
    assert api.post(f"/api/analyses/{analysis.pk}/video").json()["playback"]["status"] == "queued"
    assert api.get(f"/api/analyses/{analysis.pk}/video").status_code == 404
    make_playback()
    assert api.get(f"/api/analyses/{analysis.pk}/video").status_code == 200
    assert not old.exists()
