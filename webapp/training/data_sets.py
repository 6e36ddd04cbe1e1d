"""Making, mending and deleting data sets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import is_zipfile

from django.db import transaction
from django.db.models import QuerySet

from ml.errors import BadDataSet, BadOptions
from ml.training.metrics import NOTHING
from ml.training.sources import split_by_source
from webapp.accounts.models import User
from webapp.analyses.labels import known_label
from webapp.analyses.models import Clip
from webapp.audit.models import Entry
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.storage import delete_folder, store_file
from webapp.training.models import DataSet, Example
from webapp.uploads.models import DeletedFolder

TEST_SHARE = 0.25


@dataclass(frozen=True)
class Count:
    label: str
    train: int
    test: int
    recordings: int


def accept_zip(path: Path, name: str, user: User) -> DataSet:
    """Takes the file from `path`, and queues its unpacking."""
    if not is_zipfile(path):
        raise BadDataSet(f"{name} is not a zip file, or only a part of one.")
    data_set = DataSet(team=user.team, name=Path(name).stem)
    try:
        data_set.archive = store_file(f"{data_set.folder}/upload.zip", path)
        with transaction.atomic():
            data_set.job = queue.enqueue(Job.Kind.TRAINING)
            data_set.save()
            Entry.record(user, Entry.Action.UPLOAD, f"Uploaded the data set {data_set}")
    except BaseException:
        delete_folder(data_set.folder)
        raise
    return data_set


def place(new: Sequence[Example], placed: Sequence[Example] = ()) -> None:
    """Give each new example its part. One from a recording that has a part already joins it."""
    every = [example.to_learn(Path()) for example in (*new, *placed) if not example.dropped]
    parts: dict[str, str] = {example.source: Example.Part.TEST for example in split_by_source(every, TEST_SHARE)[1]}
    parts |= {example.source: example.part for example in placed}
    for example in new:
        example.part = parts.get(example.source, Example.Part.TRAIN)


def counts_of(data_set: DataSet) -> list[Count]:
    """By label, with the negative examples last."""
    rows = list(data_set.kept.values_list("label", "part", "source"))
    parts = Counter((label, part) for label, part, _ in rows)
    recordings = Counter(label for label, _ in {(label, source) for label, _, source in rows})
    labels = sorted(recordings, key=lambda label: (label == NOTHING, label.casefold()))
    return [Count(label, parts[label, "train"], parts[label, "test"], recordings[label]) for label in labels]


@transaction.atomic
def fix(
    example: Example,
    label: str | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    part: str | None = None,
    dropped: bool | None = None,
) -> None:
    """None leaves a field as it is. A new part moves the whole recording. The event, if it has one, is not changed."""
    others = example.data_set.examples
    if label is not None:
        example.label = known_label(label, others.exclude(pk=example.pk).values_list("label", flat=True).distinct())
    example.start_s = example.start_s if start_s is None else start_s
    example.end_s = example.end_s if end_s is None else end_s
    example.dropped = example.dropped if dropped is None else dropped
    if not example.start_s < example.end_s <= example.length_s:
        raise BadOptions(f"An example must end after it starts, and within its clip of {example.length_s:g} seconds.")
    example.save(update_fields=["label", "start_s", "end_s", "dropped"])
    if part is not None:
        example.part = part
        others.filter(source=example.source).update(part=part)


@transaction.atomic
def delete_data_set(data_set: DataSet, user: User) -> None:
    """Its comparisons go with it. Clips, and the versions that were trained on it, stay."""
    _stop(Job.objects.filter(run__data_set=data_set), "Its data set was deleted.")
    owned = [data_set.job_id, *data_set.comparisons.values_list("job", flat=True)]
    Entry.record(user, Entry.Action.DELETION, f"Deleted the data set {data_set}")
    data_set.delete()
    Job.objects.filter(pk__in=[pk for pk in owned if pk]).delete()
    DeletedFolder.objects.create(key=data_set.key)
    transaction.on_commit(lambda: delete_folder(data_set.folder), robust=True)


def forget(clip: Clip) -> None:
    """Take a clip that is being deleted out of its team's data sets, also where a zip brought the same file."""
    examples = Example.objects.filter(data_set__team=clip.team_id, sha256=clip.sha256)
    begun = Job.objects.filter(run__data_set__in=examples.values("data_set"), claim__isnull=False)
    _stop(begun, "A clip in its data set was deleted. Start it again to learn from the rest.")
    folders = {example.folder for example in examples.filter(event=None).select_related("data_set")}
    transaction.on_commit(lambda: list(map(delete_folder, folders)), robust=True)
    examples.delete()
    for data_set in DataSet.objects.filter(team=clip.team_id, job=None):
        kept = [each for each in data_set.skipped if each["sha256"] != clip.sha256]
        DataSet.objects.filter(pk=data_set.pk).update(skipped=kept)


def _stop(jobs: QuerySet[Job], cause: str) -> None:
    for job in jobs.filter(status__in=Job.ACTIVE):
        Job.objects.filter(pk=job.pk).update(cause=cause)
        queue.cancel(job)
