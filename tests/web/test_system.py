from datetime import timedelta

from django.core.cache import cache
from django.utils import timezone

from tests.stored import FALL, analysed, claim, upload
from webapp.jobs import queue
from webapp.jobs.models import Job, Worker


def test_the_system_page_counts_every_team_and_names_only_its_own_clips(admin, owner, outsider, clip, tmp_path):
    now, theirs = timezone.now(), tmp_path / "theirs.mp4"
    theirs.write_bytes(clip.read_bytes())
    Worker.objects.create(name="a@depot", kind="analysis", seen_at=now, device="CUDA, T4", loaded=["rescue 1.2"])
    Worker.objects.create(name="silent@depot", kind="export", seen_at=now - timedelta(hours=1))
    earlier = analysed(owner, clip, *FALL)
    Job.objects.filter(pk=earlier.job_id).update(queued_at=now - timedelta(hours=3), ended_at=now - timedelta(hours=2))
    queue.fail(claim(upload(owner, clip)).job, "The file is empty.")
    queue.fail(claim(upload(outsider, theirs)).job, "The server's disk is full.")
    upload(outsider, theirs)
    cache.clear()

    page = admin.get("/system")
    assert all(words in page.text for words in ("CUDA, T4", "rescue 1.2", "drill.mp4", "is empty", "disk is full"))
    assert "theirs.mp4" not in page.text and "silent@depot" not in page.text
    assert page.context["unserved"] == ["playback", "export", "training"]
    assert [each["waiting"] for each in page.context["queues"]] == [1, 2, 0, 0]
    hour, day, _ = page.context["throughput"]
    assert (hour.done, hour.failed, day.done, day.footage_s, day.median_wait_s) == (0, 2, 1, 3, 3600)
    assert page.context["sizes"]["Clips, with their copies and exports"] >= 2 * clip.stat().st_size
