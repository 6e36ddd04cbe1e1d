"""Where an entry of the inbox comes from."""

from datetime import datetime

from typing_extensions import TypedDict

from webapp.analyses.models import Analysis


class Source(TypedDict):
    analysis: int
    status: str  # of the analysis
    model: str
    clip: int
    clip_name: str
    uploaded_at: datetime
    incident: int | None
    incident_name: str | None


def source_of(analysis: Analysis) -> Source:
    clip = analysis.clip
    return Source(
        analysis=analysis.pk,
        status=analysis.job.status,
        model=analysis.model_name,
        clip=clip.pk,
        clip_name=clip.name,
        uploaded_at=clip.uploaded_at,
        incident=clip.incident_id,
        incident_name=clip.incident.name if clip.incident else None,
    )
