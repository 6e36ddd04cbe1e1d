"""A team's reviewed events as a data set. There is one, brought up to date on request, so that its fixes last."""

from collections import defaultdict
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Q

from ml.model import LONGEST_LABEL
from ml.training.metrics import NOTHING
from ml.training.sources import named_source
from ml.training.syllabus import NEVER_TAUGHT
from webapp.accounts.models import Team
from webapp.analyses.labels import known_label
from webapp.analyses.models import Event
from webapp.training.data_sets import place
from webapp.training.models import DataSet, Example

NAME = "Reviewed events"
LONGEST_S = 30.0  # of an event's middle; the rest would only make training and comparing slow
REJECTED = Event.Verdict.REJECTED


@transaction.atomic
def gather(team: Team) -> DataSet:
    """Add what was reviewed since, and remove what was undone. Every recording stays in the part that it is in."""
    data_set, _ = DataSet.objects.select_for_update().get_or_create(team=team, job=None, defaults={"name": NAME})
    present = {example.event_id: example for example in data_set.examples.all()}
    data_set.skipped, unchanged, new = [], [], []
    for example, cause in _examples(data_set):
        earlier = present.get(example.event_id)
        if cause:
            data_set.skipped.append({"name": example.name, "sha256": example.sha256, "cause": cause})
        elif earlier and earlier.reviewed_at == example.reviewed_at:
            unchanged.append(present.pop(example.event_id))
        else:
            new.append(example)
    place(new, [*unchanged, *present.values()])
    Example.objects.filter(pk__in=[example.pk for example in present.values()]).delete()
    Example.objects.bulk_create(new)
    data_set.save()
    return data_set


def _examples(data_set: DataSet) -> Iterator[tuple[Example, str | None]]:
    """One for each reviewed event, with the cause if it cannot be used."""
    reviewed = Event.objects.filter(analysis__clip__team=data_set.team_id, reviewed_at__isnull=False)
    firm = Event.objects.filter(Q(reviewed_at__isnull=False) | Q(status="likely"))
    events = firm.filter(analysis__in=reviewed.values("analysis")).select_related("analysis__clip")
    by_clip = defaultdict(list)
    for event in events.defer("analysis__stored_summary").order_by("pk"):
        if not (event.added and event.verdict == REJECTED):  # an addition that was taken back says nothing
            by_clip[event.analysis.clip_id].append(_example(data_set, event))
    for of_clip in by_clip.values():
        actions = [each for each in of_clip if each.label not in (NOTHING, *NEVER_TAUGHT)]
        made = {(each.label, each.start_s, each.end_s): each for each in reversed(of_clip) if each.reviewed_at}
        causes = {id(example): _unusable(example, actions) for example in made.values()}
        for example in reversed(made.values()):
            spare_s = max(example.end_s - example.start_s - LONGEST_S, 0) / 2
            example.start_s, example.end_s = round(example.start_s + spare_s, 3), round(example.end_s - spare_s, 3)
            yield example, causes[id(example)]


def _example(data_set: DataSet, event: Event) -> Example:
    analysis, clip, corrected = event.analysis, event.analysis.clip, event.as_corrected()
    label = NOTHING if event.verdict == REJECTED else known_label(corrected["label"])
    return Example(
        data_set=data_set,
        name=clip.name,
        sha256=clip.sha256,
        source=named_source(clip.name, label) or clip.sha256,
        label=label,
        start_s=corrected["start_s"],
        end_s=corrected["end_s"],
        length_s=max(analysis.clip_facts["duration_s"], corrected["end_s"]),
        file_s_per_s=(analysis.fps or clip.fps) / clip.fps,
        original=clip.original.name,
        event=event,
        reviewed_at=event.reviewed_at,
    )


def _unusable(example: Example, actions: list[Example]) -> str | None:
    """A false "person down" during real CPR is no example of a scene in which nothing happens."""
    if len(example.label) > LONGEST_LABEL:
        return f"A label to learn can have at most {LONGEST_LABEL} characters."
    if example.label in (NOTHING, *NEVER_TAUGHT) and (action := next(filter(example.overlaps, actions), None)):
        return f"The event at {example.start_s:.1f} s is during {action.label}, which nobody has rejected."
    return None
