"""What the jobs on a data set share: its files as local paths, and reporting how far the work has come."""

import resource
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TypeVar

from django.db import transaction

from ml.training import examples
from ml.training.progress import Progress, Work
from webapp.jobs.models import Job
from webapp.jobs.queue import report
from webapp.storage import local_file
from webapp.training.models import Example
from workers.pace import Pace

T = TypeVar("T")


@contextmanager
def on_disk(rows: Sequence[Example]) -> Iterator[list[examples.Example]]:
    """In the order of `rows`."""
    # Each copy from a bucket is held open, and a data set can have more files than the usual limit of 1,024.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS refuses its own "unlimited"
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as stack:
        paths = {name: stack.enter_context(local_file(name)) for name in {str(row.original) for row in rows}}
        yield [row.to_learn(paths[str(row.original)]) for row in rows]


def reported(
    job: Job, work: Work[T], store: Callable[[Progress], object] = lambda progress: None
) -> Generator[None, None, T]:
    """Do `work` as a job's steps. `store` runs with each report. The end of a stage is always reported."""
    pace = Pace()
    with closing(work):
        while True:
            try:
                progress = next(work)
            except StopIteration as end:
                result: T = end.value
                return result
            if pace.report_is_due() or progress.done == progress.total:
                with transaction.atomic():
                    report(job, progress=progress.fraction, left_s=pace.left_s(progress.fraction))
                    store(progress)
                with pace.paused():
                    yield
