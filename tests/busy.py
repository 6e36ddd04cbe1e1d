"""A team with many clips, written straight into the database, and the list pages that must cope with it."""

import random
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from django.db import transaction
from django.urls import reverse

from ml.result import NOTHING_YET
from webapp.analyses.labels import EVENT_NAMES
from webapp.analyses.models import Analysis, Clip, Event, Playback
from webapp.audit.models import Entry
from webapp.catalog.choosing import chosen_version
from webapp.incidents.models import Incident
from webapp.jobs.models import Job
from webapp.review.models import Note

EVENTS_PER_CLIP = 20
CLIPS_PER_INCIDENT = 40
FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)
# Each run of twenty clips has every one of these.
STATUSES = ["done"] * 16 + ["failed", "cancelled", "queued", "running"]
DARK = [{"start_s": 1.0, "end_s": 3.0, "cause": "too dark to judge"}]


@transaction.atomic
def fill(user, count):
    """Most events are left open, which is the most work for the inbox."""
    numbers, team = range(count), user.team
    incidents = Incident.objects.bulk_create(
        Incident(team=team, name=f"Flood {n}") for n in numbers[::CLIPS_PER_INCIDENT]
    )
    clips = Clip.objects.bulk_create(
        Clip(
            team=team,
            name=f"bodycam-{n}.mp4",
            sha256=uuid4().hex,
            incident=incidents[n // CLIPS_PER_INCIDENT],
            recorded_at=FIRST_DAY + timedelta(hours=n) if n % 3 else None,
            **{"width": 640, "height": 360, "duration_s": 120, "fps": 25, "timing": "file"},
        )
        for n in numbers
    )
    jobs = Job.objects.bulk_create(_job("analysis", STATUSES[n % len(STATUSES)], n) for n in numbers)
    copies = Job.objects.bulk_create(_job("playback", "done", n) for n in numbers)
    playbacks = Playback.objects.bulk_create(Playback(clip=clips[n], job=copies[n]) for n in numbers)
    rescue = chosen_version("rescue")
    analyses = Analysis.objects.bulk_create(
        Analysis(
            clip=clips[n],
            job=jobs[n],
            playback=playbacks[n],
            stored_summary={**NOTHING_YET, "analysed_s": 120.0, "gaps": DARK if n % 10 == 1 else []},
            **{"version": rescue, "model_name": "rescue", "model_version": "1", "camera_type": "auto", "seq": 1},
        )
        for n in numbers
    )
    chance = random.Random(0)
    for analysis in analyses:
        Event.objects.bulk_create(_event(analysis, number, user, chance) for number in range(1, EVENTS_PER_CLIP + 1))
    Note.objects.bulk_create(Note(clip=clip, author=user, text=f"Red jacket by the bridge, {clip}") for clip in clips)
    Entry.objects.bulk_create(Entry(team=team, user=user, action="upload", text=f"Uploaded {clip}") for clip in clips)


def _job(kind, status, number):
    ended_at = None if status in Job.ACTIVE else FIRST_DAY + timedelta(hours=number)
    return Job(kind=kind, status=status, ended_at=ended_at)


def _event(analysis, number, user, chance):
    label = chance.choice([*EVENT_NAMES, *["lying"] * 5])
    reviewed = {"reviewed_by": user, "reviewed_at": FIRST_DAY}
    handled = {
        1: {"verdict": "confirmed", **reviewed},
        2: {"verdict": "rejected", **reviewed},
        3: {"acknowledged_urgency": 0, "acknowledged_by": user, "acknowledged_at": FIRST_DAY},
    }
    return Event(
        analysis=analysis,
        number=number,
        label=label,
        start_s=number * 5,
        end_s=number * 5 + 4,
        person=number,
        confidence=0.8,
        status=chance.choice(["likely", "possible"]),
        details={"moved": chance.random() < 0.5, "attended": chance.random() < 0.5} if label == "lying" else {},
        thumbnail="thumbnail.jpg",
        **handled.get(number, {}),
    )


def lists(user):
    """A filter that matches nothing is the slowest, because the search cannot stop early."""
    incident = user.team.incidents.earliest("pk").pk
    return {
        "Inbox": "/",
        "Inbox, acknowledged": "/?show=acknowledged",
        "Inbox, rejected": "/?show=rejected",
        "Inbox by incident": f"/?incident={incident}",
        "Inbox by label": "/?label=running",
        "Inbox by a label that nothing has": "/?label=smoke",
        "Inbox by status: likely": "/?status=likely",
        "Inbox by status: possible": "/?status=possible",
        "Inbox by status: confirmed": "/?status=confirmed",
        "Inbox by date": "/?since=2025-01-01&until=2025-01-01",
        "Inbox, search for a name": "/?q=bodycam-1.mp4",
        "Inbox, search for two words in every note": "/?q=jacket+bridge",
        "Inbox, search that finds nothing": "/?q=мост",
        "Inbox, every filter": f"/?incident={incident}&label=lying&status=likely&since=2025-01-01&q=jacket",
        "API: inbox": "/api/inbox",
        "API: alerts": "/api/inbox/alerts",
        "Queue": "/queue",
        "Clips": "/clips",
        "Clips, last page": "/clips?page=999999",
        "Incidents": reverse("incidents"),
        "Audit log": reverse("audit"),
        "Audit log, last page": f"{reverse('audit')}?page=999999",
    }
