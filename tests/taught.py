"""Reviewed events, data sets and versions for the tests of teaching."""

import shutil
from pathlib import Path

import numpy as np
from django.db import transaction

from ml.registry import MODELS
from tests.clips import write_clip
from tests.stored import analysed, api_client, event, second
from webapp.catalog.models import Version
from webapp.catalog.versions import add_version
from webapp.jobs.models import Job
from workers.runner import Runner


def call(user, method, path, status=200, **body):
    response = getattr(api_client(user), method)(f"/api/{path}", body, content_type="application/json")
    assert response.status_code == status, response.content
    return response.json() if response.content else None


def pattern(path, seed, upright=True, **options):
    """Half a second of stripes, different for each seed."""

    def draw(number, size):
        stripes = np.indices(size[::-1])[int(upright)] // (6 + seed) % 2
        return np.repeat(stripes[..., None] * 150 + 40 + seed, 3, 2).astype(np.uint8)

    path.parent.mkdir(parents=True, exist_ok=True)
    return write_clip(path, [tenth / 10 for tenth in range(5)], draw=draw, **options)


@transaction.atomic  # so that a real worker never finds the job waiting
def with_events(user, path, *labels, end_s=0.5, **choices):
    """An analysis that found each label, all through the clip."""
    events = [event(number, label, 0.0, end_s, None) for number, label in enumerate(labels, 1)]
    return analysed(user, path, second(0, [], events, of=1), **choices)


def review(user, analysis, number=1, **correction):
    return call(user, "patch", f"analyses/{analysis.pk}/events/{number}", **correction)


def work():
    Runner(Job.Kind.TRAINING).drain()


def zipped(folder):
    return Path(shutil.make_archive(folder, "zip", folder))


def upload_zip(user, folder):
    with zipped(folder).open("rb") as file:
        response = api_client(user).post("/api/data-sets", {"file": file})
    assert response.status_code == 200, response.content
    return response.json()["id"]


def stripes(folder, count):
    """A data set of two labels that are easy to tell apart."""
    for seed in range(count):
        pattern(folder / "fence" / f"fence-{seed}.mp4", seed)
        pattern(folder / "ladder" / f"ladder-{seed}.mp4", seed, upright=False)
    return folder


def version_trained_on(folder, *hashes):
    shutil.copytree(MODELS["rescue"].folder, folder)
    MODELS["rescue"].model_copy(update={"folder": folder, "trained_on": hashes}).write()
    return add_version(folder, Version.Origin.TAUGHT, None)
