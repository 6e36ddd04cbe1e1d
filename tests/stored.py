"""Analyses with chosen labels, uploaded through the API and written through the worker's own storing code."""

from django.test import Client

from ml.result import NOTHING_YET
from ml.types import PERSON_LABELS, RESCUE_ACTIONS, Update
from webapp.accounts.models import Token
from webapp.analyses.models import Analysis
from webapp.analyses.store import store_updates
from webapp.jobs import queue
from webapp.jobs.models import Job
from workers.runner import Runner


def api_client(user):
    return Client(headers={"Authorization": f"Bearer {Token.issue(user)}"}, enforce_csrf_checks=True)


def upload(user, path, **choices):
    with path.open("rb") as file:
        response = api_client(user).post("/api/clips", {"file": file, **choices})
    assert response.status_code == 200, response.content
    return Analysis.objects.get(pk=response.json()["analysis"])


def claim(analysis):
    analysis.job = queue.claim_next(Job.Kind.ANALYSIS)
    assert analysis.job.analysis == analysis
    return analysis


def make_playback():
    Runner(Job.Kind.PLAYBACK).drain()


def person(number=1, label="standing", box=(60, 30, 100, 90), speed_kmh=None, **more):
    return {"id": number, "box": list(box), "label": label, "speed_kmh": speed_kmh, **more}


def event(number=1, label="lying", start_s=1.0, end_s=2.0, person=1, status="likely", **more):
    span = {"start_s": start_s, "end_s": end_s}
    return {"id": number, "label": label, **span, "person": person, "confidence": 0.9, "status": status, **more}


def second(number, people=None, events=(), of=3, **summary):
    """The update for one second of a clip at 10 frames a second."""
    people = [person()] if people is None else people
    frames = [{"t": round(number + tenth / 10, 3), "action": None, "people": people} for tenth in range(10)]
    known = {"analysed_s": number + 1.0, "looked_for": [*RESCUE_ACTIONS, *PERSON_LABELS], "speeds": "estimated"}
    return Update((number + 1) / of, {**NOTHING_YET, **known, **summary}, frames, list(events))


def store(analysis, *updates):
    for update in updates:
        store_updates(analysis, [update])


def analysed(user, path, *updates, **choices):
    analysis = claim(upload(user, path, **choices))
    store(analysis, *updates)
    queue.finish(analysis.job)
    return Analysis.objects.get(pk=analysis.pk)


FALL = (
    second(0),
    second(1, [person(label="lying")], [event(status="possible")]),
    second(2, [person(label="lying")], [event(end_s=3.0, moved=False)], main_action="lying"),
)
