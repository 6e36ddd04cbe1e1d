"""A retry, or the same file sent twice, finds the same events again. The inbox lists each of them once."""

from collections.abc import Collection

from webapp.analyses.models import Analysis, Event


def mark_repeats(analysis: Analysis, numbers: Collection[int]) -> None:
    """Of two twins, the one that reaches further is listed. One that somebody reviewed is never hidden."""
    others = Event.objects.filter(analysis__clip=analysis.clip_id, number__in=numbers, repeated=False)
    twins = {
        _identity(twin): twin
        for twin in others.exclude(analysis=analysis).select_related("analysis").defer("analysis__stored_summary")
    }
    if not twins:
        return
    for event in analysis.events.filter(number__in=numbers):
        if (twin := twins.get(_identity(event))) is None:
            continue
        event.repeated = event.end_s <= twin.end_s if twin.reviewed_at else event.end_s < twin.end_s
        if not event.repeated and not twin.reviewed_at:
            twin.repeated = True
            twin.save(update_fields=["repeated"])
            if twin.acknowledged_at:
                event.acknowledged_urgency = twin.acknowledged_urgency
                event.acknowledged_by, event.acknowledged_at = twin.acknowledged_by, twin.acknowledged_at
        event.save(update_fields=["repeated", *Event.ACKNOWLEDGEMENT])


def _identity(event: Event) -> tuple[object, ...]:
    """Only the same model with the same options is sure to mean the same person."""
    analysis = event.analysis
    options = analysis.camera_type, tuple(analysis.labels), analysis.fps, str(analysis.calibration)
    return analysis.model_name, analysis.model_version, options, event.number, event.label, event.person, event.start_s
