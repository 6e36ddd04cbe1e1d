"""A comparison's figures, worked out from the answers that are still there."""

from dataclasses import dataclass
from pathlib import Path

from django.db.models import Q
from scipy.stats import binomtest

from ml.training.examples import Example
from ml.training.metrics import Metrics, Prediction, measure
from webapp.catalog.models import Version
from webapp.jobs.models import Job
from webapp.training.models import Comparison

CHANCE = 0.05  # the usual level, here for the exact form of McNemar's test


@dataclass(frozen=True)
class Scores:
    baseline: Metrics
    candidate: Metrics
    gained: int  # examples that only the candidate got right
    lost: int

    @property
    def could_be_chance(self) -> bool:
        return self.gained == self.lost or binomtest(self.gained, self.gained + self.lost).pvalue > CHANCE


def scores_of(comparison: Comparison) -> Scores | None:
    rows = list(comparison.answers.values_list("truth", "baseline", "candidate"))
    if not rows:
        return None
    baseline, candidate = (
        measure([Prediction(Example(Path(), row[0], ""), row[side]) for row in rows]) for side in (1, 2)
    )
    gained = sum(before != truth == after for truth, before, after in rows)
    lost = sum(before == truth != after for truth, before, after in rows)
    return Scores(baseline, candidate, gained, lost)


def warning_for(version: Version) -> str | None:
    """Why to think twice before promoting it. Any team's comparison counts, so the words name no data."""
    in_use = Version.objects.current().values("pk")
    comparisons = Comparison.objects.filter(Q(candidate=version) | Q(baseline=version, candidate__in=in_use))
    seen = set()
    for comparison in comparisons.filter(job__status=Job.Status.DONE).order_by("-pk"):
        pairing = comparison.data_set_id, frozenset(comparison.versions)
        if pairing in seen or (scores := scores_of(comparison)) is None:
            continue
        seen.add(pairing)
        by_version = dict(zip(comparison.versions, (scores.baseline, scores.candidate), strict=True))
        own = by_version.pop(version)
        [(other, theirs)] = by_version.items()
        if own["correct"] < theirs["correct"]:
            right = f"{own['correct']} of {own['examples']} test examples right, against {theirs['correct']}"
            return f"{version} scored worse than {other} in a comparison: {right}."
    return None
