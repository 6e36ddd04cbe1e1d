"""A run: train or teach a model on a data set, and add it to the catalogue."""

from collections.abc import Generator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ml.errors import ModelUnavailable
from ml.training import examples
from ml.training.plan import Plan
from ml.training.progress import Progress, Work
from ml.training.teaching import teach
from ml.training.train import train
from webapp.catalog.models import Version
from webapp.catalog.versions import add_version, model_of
from webapp.jobs.models import Job
from webapp.jobs.queue import report
from webapp.training.models import Example, Run
from workers.examples import on_disk, reported
from workers.model_cache import asked_device, in_use

STAGES = {
    "reading": "Reading example {} of {}",
    "training": "Epoch {} of {}",
    "refitting": "Training again with the validation part: epoch {} of {}",
    "measuring": "Measuring on test example {} of {}",
}


def run_learning(job: Job) -> Generator[None, None, None]:
    """Features are made from footage, so they go when the run ends. One that was interrupted starts again."""
    run = Run.objects.get(job=job)
    if run.version_id or run.data_set is None:  # an earlier worker stopped just before it could say that it was done
        return
    Run.objects.filter(pk=run.pk).update(stage="Loading the networks", epochs=[])
    rows = list(run.data_set.kept)
    with TemporaryDirectory() as scratch, on_disk(rows) as local, in_use(f"{run.name} (training)"):
        train_part, test_part = (
            [e for e, row in zip(local, rows, strict=True) if row.part == part] for part in Example.Part
        )
        # Every team can read a card, so it does not give the data set's name.
        data = examples.DataSet(
            "an uploaded data set" if run.data_set.job_id else "reviewed events", train_part, test_part
        )
        bundle = Path(scratch, "bundle")
        skipped = yield from reported(job, _learn(run, data, bundle), partial(_store, run))
        report(job)
        origin = Version.Origin.TAUGHT if run.teaches else Version.Origin.TRAINED
        parent = Version.objects.filter(pk=run.parent_id).first() if run.parent_id else None
        version = add_version(bundle, origin, run.started_by, run.name, parent)
    Run.objects.filter(pk=run.pk).update(version=version, skipped=len(skipped), stage="")


def _learn(run: Run, data: examples.DataSet, bundle: Path) -> Work[list[examples.Skipped]]:
    if not run.teaches:
        plan = Plan.checked(run.name, run.architecture, run.settings, data)
        return (yield from train(plan, bundle, bundle.with_name("features"), asked_device())).skipped
    if run.parent is None:
        raise ModelUnavailable("The version that was to be taught is no longer there.")
    return (yield from teach(model_of(run.parent), data.train, bundle, asked_device()))


def _store(run: Run, progress: Progress) -> None:
    stage = STAGES[progress.stage].format(min(progress.done + 1, progress.total), progress.total)
    curve = {"epochs": progress.epochs} if progress.stage == "training" else {}
    Run.objects.filter(pk=run.pk).update(stage=stage, **curve)
