"""A comparison: two versions analyse the same test examples."""

from collections.abc import Generator
from dataclasses import replace

from django.db import transaction

from ml.training.evaluation import Evaluation, evaluate
from ml.training.metrics import NOTHING
from ml.training.progress import Work
from webapp.catalog.versions import model_of
from webapp.jobs.models import Job
from webapp.jobs.queue import report
from webapp.training.comparisons import untouched
from webapp.training.models import Answer, Comparison
from workers.examples import on_disk, reported
from workers.model_cache import asked_device, in_use


def run_comparison(job: Job) -> Generator[None, None, None]:
    comparison = Comparison.objects.get(job=job)
    rows = untouched(comparison)
    with on_disk(rows) as local, in_use(str(comparison)):
        models = [model_of(version) for version in comparison.versions]
        works = [evaluate(model, model.load(asked_device()), local) for model in models]
        baseline, candidate = yield from reported(job, _by_turns(works))
    before, after = ({each.example: each.label or NOTHING for each in e.predictions} for e in (baseline, candidate))
    with transaction.atomic():
        report(job)
        if not Comparison.objects.filter(job=job).exists():
            return
        left = set(comparison.data_set.examples.values_list("pk", flat=True))  # a clip may have been deleted since
        comparison.answers.all().delete()
        Answer.objects.bulk_create(
            Answer(comparison=comparison, example=row, truth=row.label, baseline=before[each], candidate=after[each])
            for row, each in zip(rows, local, strict=True)
            if row.pk in left and each in before and each in after
        )
        comparison.baseline_fps, comparison.candidate_fps = baseline.frames_per_s, candidate.frames_per_s
        comparison.save(update_fields=["left_out", "baseline_fps", "candidate_fps"])


def _by_turns(works: list[Work[Evaluation]]) -> Work[list[Evaluation]]:
    """Example by example, so that whatever else the machine is doing slows both alike."""
    reached, results = dict.fromkeys(works, 0.0), {}
    while reached:
        behind = min(reached, key=reached.__getitem__)
        try:
            progress = next(behind)
        except StopIteration as end:
            results[behind] = end.value
            del reached[behind]
        else:
            reached[behind] = progress.fraction
            yield replace(progress, fraction=(sum(reached.values()) + len(results)) / len(works))
    return [results[work] for work in works]
