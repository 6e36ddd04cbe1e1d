from typing import Annotated, Any, Literal

from ninja import Schema
from pydantic import ConfigDict, Field, StringConstraints
from typing_extensions import TypedDict

from ml.model import LONGEST_LABEL
from ml.training.metrics import Epoch, Metrics
from webapp.jobs.models import Job
from webapp.review.schemas import ONE_LINE, Seconds
from webapp.training.data_sets import counts_of
from webapp.training.models import Comparison, DataSet, Example, Run
from webapp.training.scores import scores_of

Id = Annotated[int, Field(ge=0, lt=2**63)]
Label = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_LABEL, pattern=ONE_LINE)
]


class Strict(Schema):
    model_config = ConfigDict(extra="forbid")  # a misspelt key must not pass for a choice that was made


class FixIn(Strict):
    label: Label | None = None
    start_s: Seconds | None = None
    end_s: Seconds | None = None
    part: Literal["train", "test"] | None = None
    dropped: bool | None = None


class TrainingIn(Strict):
    name: str
    architecture: str
    settings: dict[str, Any] = {}


class ComparisonIn(Strict):
    baseline: Id = Field(description="The id of a version.")
    candidate: Id


class State(TypedDict):
    id: int
    url: str  # of its page
    status: str
    progress: float
    cause: str


class DataSetOut(State):
    name: str
    labels: list[dict[str, Any]]
    skipped: list[dict[str, str]]


class ExampleOut(TypedDict):
    id: int
    name: str
    label: str
    start_s: float
    end_s: float
    part: str
    dropped: bool


class RunOut(State):
    stage: str
    left_s: float | None
    epochs: list[Epoch]
    parent: int | None  # the version that it teaches
    version: int | None  # that it made


class Side(TypedDict):
    version: int
    frames_per_s: float
    metrics: Metrics | None


class ComparisonOut(State):
    left_out: int
    baseline: Side
    candidate: Side


def _state(row: DataSet | Run | Comparison) -> State:
    job = row.job or Job(status=Job.Status.DONE, progress=1)
    return State(id=row.pk, url=row.get_absolute_url(), status=job.status, progress=job.progress, cause=job.cause)


def data_set_out(data_set: DataSet) -> DataSetOut:
    labels = [vars(count) for count in counts_of(data_set)]
    return {**_state(data_set), "name": data_set.name, "labels": labels, "skipped": data_set.skipped}


def example_out(each: Example) -> ExampleOut:
    return ExampleOut(
        id=each.pk,
        name=each.name,
        label=each.label,
        start_s=each.start_s,
        end_s=each.end_s,
        part=each.part,
        dropped=each.dropped,
    )


def run_out(run: Run) -> RunOut:
    return {
        **_state(run),
        "stage": run.stage,
        "left_s": run.job.left_s,
        "epochs": run.epochs,
        "parent": run.parent_id,
        "version": run.version_id,
    }


def comparison_out(each: Comparison) -> ComparisonOut:
    scores = scores_of(each)
    baseline, candidate = (scores.baseline, scores.candidate) if scores else (None, None)
    return {
        **_state(each),
        "left_out": each.left_out,
        "baseline": Side(version=each.baseline_id, frames_per_s=each.baseline_fps, metrics=baseline),
        "candidate": Side(version=each.candidate_id, frames_per_s=each.candidate_fps, metrics=candidate),
    }
