"""Unpacking an uploaded data set: each clip is stored with a copy that browsers play."""

from collections import defaultdict
from collections.abc import Generator, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.base import ContentFile
from django.db import transaction

from ml.errors import BadDataSet, BadVideo, OnsceneError
from ml.model import LONGEST_LABEL
from ml.result import clip_facts
from ml.training import examples
from ml.training.datasets import read_data_set
from ml.training.progress import Progress, Work
from ml.video.decode import Video
from ml.video.moment import still_at
from ml.video.playback import write_playback
from webapp.analyses.intake import extension_of
from webapp.analyses.labels import known_label
from webapp.jobs.models import Job
from webapp.jobs.queue import report
from webapp.storage import delete_folder, local_file, store_file
from webapp.training.data_sets import place
from webapp.training.models import DataSet, Example
from workers.examples import reported

Listed = list[tuple[examples.Example, Example.Part]]


def run_unpacking(job: Job) -> Generator[None, None, None]:
    data_set = DataSet.objects.get(job=job)
    if not data_set.archive:  # an earlier worker stopped just before it could say that it was done
        return
    try:
        with TemporaryDirectory() as scratch, local_file(data_set.archive) as archive:
            rows = yield from reported(job, _unpack(data_set, archive, Path(scratch)))
    except OnsceneError:
        DataSet.objects.filter(pk=data_set.pk).update(archive="")
        delete_folder(data_set.folder)
        raise
    with transaction.atomic():
        report(job)
        Example.objects.bulk_create(rows)
        DataSet.objects.filter(pk=data_set.pk).update(archive="", skipped=data_set.skipped)
    data_set.archive.delete(save=False)


def _unpack(data_set: DataSet, archive: Path, scratch: Path) -> Work[list[Example]]:
    found = read_data_set(archive, scratch / "unzipped")
    if any(len(example.label) > LONGEST_LABEL for example in found.train + found.test):
        raise BadDataSet(f"A label can have at most {LONGEST_LABEL} characters.")
    data_set.skipped = [vars(each) for each in found.skipped]
    by_file: defaultdict[Path, Listed] = defaultdict(list)
    for part, listed in ((Example.Part.TRAIN, found.train), (Example.Part.TEST, found.test)):
        for example in listed:
            by_file[example.path].append((example, part))
    rows: list[Example] = []
    for done, (path, of_file) in enumerate(by_file.items()):
        try:
            video, copy = Video(path), scratch / "playback.mp4"
            for _ in write_playback(video, copy):
                yield Progress("reading", done, len(by_file), done / len(by_file))
            rows += _stored(data_set, video, copy, of_file)
        except BadVideo as error:
            data_set.skipped.append({"name": path.name, "cause": str(error)})
    if not found.test:
        place(rows)
    return rows


def _stored(data_set: DataSet, video: Video, copy: Path, listed: Listed) -> list[Example]:
    rows = list(_rows(data_set, video, listed))
    for row in rows:
        if still := still_at(copy, video.size, (row.start_s + row.end_s) / 2):
            row.thumbnail.save(f"{row.folder}/{round(row.start_s * 1000)}.jpg", ContentFile(still.thumbnail()), False)
    original = store_file(f"{rows[0].folder}/original{extension_of(video.path.name)}", video.path)
    playback = store_file(f"{rows[0].folder}/playback.mp4", copy)
    for row in rows:
        row.original, row.playback = original, playback
    return rows


def _rows(data_set: DataSet, video: Video, listed: Listed) -> Iterator[Example]:
    sha256 = clip_facts(video.path, video)["sha256"]
    if not (video.end_s or video.claimed_s):
        sum(1 for _ in video.pictures())
    length_s = round(video.end_s or video.claimed_s or 0, 3)
    for example, part in listed:
        yield Example(
            data_set=data_set,
            name=video.path.name,
            sha256=sha256,
            source=example.source,
            part=part,
            label=known_label(example.label),
            start_s=example.start_s,
            end_s=min(example.end_s or length_s, length_s),
            length_s=length_s,
        )
