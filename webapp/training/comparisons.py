"""Queueing a comparison, on test examples that neither version has seen."""

from django.db import transaction

from ml.errors import BadDataSet, BadOptions
from webapp.catalog.models import Version
from webapp.training.models import Comparison, DataSet, Example
from webapp.training.runs import enqueue_for, part_of


@transaction.atomic
def start_comparison(data_set: DataSet, baseline: Version, candidate: Version) -> Comparison:
    if baseline == candidate:
        raise BadOptions("Choose two different versions.")
    comparison = Comparison(team=data_set.team, data_set=data_set, baseline=baseline, candidate=candidate)
    comparison.job = enqueue_for(untouched(comparison))
    comparison.save()
    return comparison


def untouched(comparison: Comparison) -> list[Example]:
    """The test examples, less every recording of which either version was trained on any clip. Sets `left_out`."""
    data_set = comparison.data_set
    tested = part_of(data_set, Example.Part.TEST)
    if not tested:
        raise BadDataSet(f"{data_set} has no test part. Add more recordings, or move some to the test part.")
    trained = {sha256 for version in comparison.versions for sha256 in version.described.trained_on}
    known = Example.objects.filter(data_set__team=data_set.team_id).values_list("source", "sha256")
    touched = {source for source, sha256 in known if sha256 in trained}
    fair = [example for example in tested if example.source not in touched]
    if not fair:
        raise BadDataSet(f"Every test example in {data_set} is from a recording that one of the two was trained on.")
    comparison.left_out = len(tested) - len(fair)
    return fair
