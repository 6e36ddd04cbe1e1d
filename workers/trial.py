"""The trial of a variant: make its bundle, run it on the start of a clip, and add it to the catalogue if that works."""

import shutil
import time
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory

from ml import types
from ml.errors import BadVideo, ModelUnavailable
from ml.model import Card, Model
from ml.settings.rescue import TrackingSettings
from ml.variants import DETECTOR, RAFT, add_detector, add_raft
from ml.video.decode import Video
from webapp.catalog.models import Trial, Version
from webapp.catalog.versions import add_version, model_of
from webapp.jobs.models import Job
from webapp.jobs.queue import ClaimLost, report
from webapp.storage import local_file
from workers.model_cache import asked_device, in_use
from workers.pace import Pace

UNMEASURED = "This variant's accuracy. It ran on one clip, which shows only that it works."


def run_trial(job: Job) -> Generator[None, None, None]:
    trial = Trial.objects.select_related("clip", "base__listing").filter(job=job).first()
    if trial is None:
        raise ClaimLost
    if trial.version_id:  # an earlier worker stopped just before it could say so
        return
    if trial.base is None or trial.base.retired:
        raise ModelUnavailable("The version that this variant starts from is no longer there.")
    with TemporaryDirectory() as scratch, in_use(f"{trial.name} (trial)"):
        model = _variant(trial, model_of(trial.base), Path(scratch, "bundle"))
        yield
        yield from _try(job, trial, model)
        report(job)
        trial.version = add_version(model.folder, Version.Origin.VARIANT, trial.started_by, parent=trial.base)
    trial.raft_weights.delete(save=False)
    found = {name: getattr(trial, name) for name in ("version", "events", "tracks", "analysed_s", "spent_s")}
    Trial.objects.filter(pk=trial.pk).update(raft_weights="", **found)


def _variant(trial: Trial, base: Model, folder: Path) -> Model:
    """It keeps the base's files, and so a taught head, unless the settings replace them."""
    before, after = (TrackingSettings.model_validate(each, extra="ignore") for each in (base.settings, trial.settings))
    parts = base.card["parts"]
    shutil.copytree(base.folder, folder, copy_function=shutil.copyfile)
    folder.chmod(0o700)  # an installed package may be read-only
    if after.detector != before.detector:
        shutil.rmtree(folder / DETECTOR, ignore_errors=True)
        if after.detector:
            add_detector(folder, after.detector)
        named = f"{after.detector}, chosen by an admin, under its own terms" if after.detector else "the built-in one"
        parts = [f"Detector: {named}.", *(part for part in parts if not part.startswith("Detector:"))]
    if after.flow != "raft" or trial.raft_weights:
        (folder / RAFT).unlink(missing_ok=True)
        parts = [part for part in parts if not part.startswith("Flow:")]
    if trial.raft_weights:
        with local_file(trial.raft_weights) as weights:
            add_raft(folder, weights)
        parts = [*parts, "Flow: RAFT, with weights that an admin supplied, under their own terms."]
    not_measured = list(dict.fromkeys([UNMEASURED, *base.card["not_measured"]]))
    card = Card(measurements=[], caveats=base.card["caveats"], not_measured=not_measured, parts=parts)
    own = {"name": trial.name, "description": trial.description, "settings": trial.settings, "card": card}
    model = base.model_copy(update={**own, "folder": folder})
    model.write()
    return model


def _try(job: Job, trial: Trial, model: Model) -> Generator[None, None, None]:
    """With the camera and rate of the clip's own analysis, so that the two can be set side by side."""
    usual = trial.clip.analyses.current().first()
    options = usual.options if usual and not usual.labels else types.Options()
    pipeline, pace = model.load(asked_device()), Pace()
    events: dict[int, types.Event] = {}
    people: set[int] = set()
    unseen_s, from_s = 0.0, time.monotonic()
    with local_file(trial.clip.original) as path:
        for update in pipeline.run(Video(path, options.fps), options):
            events |= {event["id"]: event for event in update.events}
            people |= {person["id"] for frame in update.frames for person in frame["people"]}
            trial.analysed_s = update.summary["analysed_s"]
            unseen_s = sum(gap["end_s"] - gap["start_s"] for gap in update.summary["gaps"])
            if trial.analysed_s >= Trial.LONGEST_S:
                break
            if pace.report_is_due():
                report(job, progress=max(update.progress, trial.analysed_s / Trial.LONGEST_S))
                trial.spent_s += time.monotonic() - from_s
                yield
                from_s = time.monotonic()
    if trial.analysed_s <= unseen_s:
        raise BadVideo("Nothing in the start of that clip could be analysed, so it shows nothing. Try another clip.")
    trial.spent_s += time.monotonic() - from_s
    trial.events, trial.tracks = sorted(events.values(), key=lambda event: event["start_s"]), len(people)
