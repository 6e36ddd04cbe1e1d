"""The jobs of the worker that runs at low priority: unpacking, training, teaching, comparing and trying a variant."""

from collections.abc import Generator
from pkgutil import resolve_name

from webapp.jobs.models import Job

# By the row that owns the job. Each is imported on first use, so that an idle worker holds no torch.
STEPS = {
    "dataset": "workers.unpacking:run_unpacking",
    "run": "workers.learning:run_learning",
    "comparison": "workers.comparing:run_comparison",
    "trial": "workers.trial:run_trial",
}


def run_training(job: Job) -> Generator[None, None, None]:
    owner = next((name for name in STEPS if Job.objects.filter(pk=job.pk, **{f"{name}__isnull": False}).exists()), None)
    if owner:  # a comparison goes when one of its versions is deleted, and leaves nothing to do
        yield from resolve_name(STEPS[owner])(job)
