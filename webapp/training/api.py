from pathlib import Path
from typing import cast

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import File, Router, Status, UploadedFile

from webapp.accounts.access import SignedInRequest
from webapp.analyses.api import get_thumbnail, get_video
from webapp.catalog.access import ADMINS_ONLY
from webapp.catalog.models import Version
from webapp.downloads import file_response
from webapp.jobs import queue
from webapp.training import data_sets, reviewed, runs, schemas
from webapp.training.comparisons import start_comparison
from webapp.training.models import Comparison, DataSet, Example, Run
from webapp.training.schemas import ComparisonOut, DataSetOut, ExampleOut, RunOut

router = Router(tags=["training"], auth=ADMINS_ONLY)


def find_data_set(request: SignedInRequest, data_set_id: int) -> DataSet:
    return get_object_or_404(request.user.team.data_sets, pk=data_set_id)


def find_example(request: SignedInRequest, example_id: int) -> Example:
    return get_object_or_404(Example, data_set__team=request.user.team, pk=example_id)


def find_run(request: SignedInRequest, run_id: int) -> Run:
    return get_object_or_404(request.user.team.runs, pk=run_id)


def find_comparison(request: SignedInRequest, comparison_id: int) -> Comparison:
    return get_object_or_404(request.user.team.comparisons, pk=comparison_id)


@router.get("/data-sets", response=list[DataSetOut])
def list_data_sets(request: SignedInRequest) -> list[DataSetOut]:
    return [schemas.data_set_out(each) for each in request.user.team.data_sets.order_by("pk")]


@router.post("/data-sets", response=DataSetOut)
def upload_data_set(request: SignedInRequest, file: File[UploadedFile]) -> DataSetOut:
    """A zip of labelled clips. A worker unpacks it."""
    path = Path(cast(TemporaryUploadedFile, file).temporary_file_path())
    return schemas.data_set_out(data_sets.accept_zip(path, file.name or "data.zip", request.user))


@router.post("/data-sets/reviewed", response=DataSetOut)
def gather_reviewed(request: SignedInRequest) -> DataSetOut:
    """Build the data set of the team's reviewed events, or bring it up to date."""
    return schemas.data_set_out(reviewed.gather(request.user.team))


@router.post("/data-sets/reviewed/teach", response=RunOut)
def teach_from_reviewed(request: SignedInRequest) -> RunOut:
    """Bring the reviewed events up to date, and teach the default model from them."""
    return schemas.run_out(runs.start_teaching(request.user, reviewed.gather(request.user.team)))


@router.get("/data-sets/{int:data_set_id}", response=DataSetOut)
def get_data_set(request: SignedInRequest, data_set_id: int) -> DataSetOut:
    return schemas.data_set_out(find_data_set(request, data_set_id))


@router.delete("/data-sets/{int:data_set_id}", response={204: None})
def delete_data_set(request: SignedInRequest, data_set_id: int) -> Status[None]:
    data_sets.delete_data_set(find_data_set(request, data_set_id), request.user)
    return Status(204, None)


@router.get("/data-sets/{int:data_set_id}/examples", response=list[ExampleOut])
def list_examples(request: SignedInRequest, data_set_id: int) -> list[ExampleOut]:
    return [schemas.example_out(each) for each in find_data_set(request, data_set_id).examples.order_by("pk")]


@router.patch("/examples/{int:example_id}", response=ExampleOut)
def fix_example(request: SignedInRequest, example_id: int, fix: schemas.FixIn) -> ExampleOut:
    """What is left out stays as it is. A new `part` moves every example of the recording."""
    example = find_example(request, example_id)
    data_sets.fix(example, **fix.model_dump())
    return schemas.example_out(example)


@router.get("/examples/{int:example_id}/video")
def get_example_video(request: SignedInRequest, example_id: int) -> HttpResponseBase:
    """An MP4 of the whole clip, whose time is the example's."""
    example = find_example(request, example_id)
    if example.event:
        return get_video(request, example.event.analysis_id)
    return file_response(request, example.playback, "video/mp4")


@router.get("/examples/{int:example_id}/thumbnail")
def get_example_thumbnail(request: SignedInRequest, example_id: int) -> HttpResponseBase:
    example = find_example(request, example_id)
    if example.event:
        return get_thumbnail(request, example.event.analysis_id, example.event.number)
    if not example.thumbnail:
        raise Http404
    return file_response(request, example.thumbnail, "image/jpeg")


@router.post("/data-sets/{int:data_set_id}/teach", response=RunOut)
def teach(request: SignedInRequest, data_set_id: int) -> RunOut:
    """Teach the default model. The curves also stream from `/ws/runs/ID`."""
    return schemas.run_out(runs.start_teaching(request.user, find_data_set(request, data_set_id)))


@router.post("/data-sets/{int:data_set_id}/train", response=RunOut)
def train(request: SignedInRequest, data_set_id: int, asked: schemas.TrainingIn) -> RunOut:
    data_set = find_data_set(request, data_set_id)
    return schemas.run_out(runs.start_training(request.user, data_set, asked.name, asked.architecture, asked.settings))


@router.get("/runs/{int:run_id}", response=RunOut)
def get_run(request: SignedInRequest, run_id: int) -> RunOut:
    return schemas.run_out(find_run(request, run_id))


@router.post("/runs/{int:run_id}/cancel", response=RunOut)
def cancel_run(request: SignedInRequest, run_id: int) -> RunOut:
    queue.cancel(find_run(request, run_id).job)
    return get_run(request, run_id)


@router.post("/data-sets/{int:data_set_id}/compare", response=ComparisonOut)
def compare(request: SignedInRequest, data_set_id: int, asked: schemas.ComparisonIn) -> ComparisonOut:
    """Run two versions on the test part, less any recording that either was trained on."""
    data_set = find_data_set(request, data_set_id)
    versions = (get_object_or_404(Version.objects.runnable(), pk=pk) for pk in (asked.baseline, asked.candidate))
    return schemas.comparison_out(start_comparison(data_set, *versions))


@router.get("/comparisons/{int:comparison_id}", response=ComparisonOut)
def get_comparison(request: SignedInRequest, comparison_id: int) -> ComparisonOut:
    return schemas.comparison_out(find_comparison(request, comparison_id))


@router.post("/comparisons/{int:comparison_id}/cancel", response=ComparisonOut)
def cancel_comparison(request: SignedInRequest, comparison_id: int) -> ComparisonOut:
    queue.cancel(find_comparison(request, comparison_id).job)
    return get_comparison(request, comparison_id)
