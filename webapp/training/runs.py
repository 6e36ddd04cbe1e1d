"""Queueing training and teaching. Whatever can be refused is refused here, before any work."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.db import transaction

from ml.errors import BadDataSet, ModelUnavailable
from ml.training.datasets import require_enough
from ml.training.plan import training_settings
from ml.training.syllabus import Syllabus
from webapp.accounts.models import User
from webapp.catalog.models import MOST_THOROUGH, Version
from webapp.catalog.versions import check_name, record
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.training.models import DataSet, Example, Run


def start_training(user: User, data_set: DataSet, name: str, architecture: str, values: Mapping[str, Any]) -> Run:
    settings = training_settings(architecture, values).model_dump(mode="json")
    check_name(name, architecture)
    require_enough([example.to_learn(Path()) for example in part_of(data_set, Example.Part.TRAIN)])
    return _queue(user, data_set, Run(name=name, architecture=architecture, settings=settings))


def start_teaching(user: User, data_set: DataSet) -> Run:
    syllabus_of(data_set).check()
    parent = pupil()
    return _queue(user, data_set, Run(name=parent.name, architecture=parent.architecture, parent=parent))


def pupil() -> Version:
    """The version that teaching starts from: the default model's if that is a kind of `rescue`, else `rescue`'s own."""
    current = Version.objects.current().filter(architecture=MOST_THOROUGH, retired=False)
    found = current.filter(listing__default=True).first() or current.filter(listing__name=MOST_THOROUGH).first()
    if found is None:
        raise ModelUnavailable(f"{MOST_THOROUGH} has no current version to teach. Promote one.")
    return found


def syllabus_of(data_set: DataSet) -> Syllabus:
    return Syllabus.of(example.label for example in part_of(data_set, Example.Part.TRAIN))


def part_of(data_set: DataSet, part: Example.Part) -> list[Example]:
    if not data_set.ready:
        raise BadDataSet(f"{data_set} has not been unpacked.")
    return list(data_set.kept.filter(part=part))


def enqueue_for(examples: list[Example]) -> Job:
    """A job on little footage, such as teaching, goes before a long one."""
    return enqueue(Job.Kind.TRAINING, sum(example.end_s - example.start_s for example in examples))


@transaction.atomic
def _queue(user: User, data_set: DataSet, run: Run) -> Run:
    run.team, run.started_by, run.data_set = user.team, user, data_set
    run.job = enqueue_for(part_of(data_set, Example.Part.TRAIN))
    run.save()
    record(user, f"Started {str(run).lower()} on {data_set}")
    return run
