"""What a report is about, and what its reader may see."""

from dataclasses import dataclass
from typing import cast

from ml.video.overlay import Blur
from webapp.analyses.models import Analysis
from webapp.incidents.clock import Placed, clips_on_clock
from webapp.incidents.models import Incident
from webapp.reports.models import Share
from webapp.review.models import Note


@dataclass(frozen=True)
class Shown:
    video: bool = False
    pictures: bool = False
    location: bool = False  # and the names of cameras and zones, which tell it too
    notes: bool = False
    names: bool = False  # of files and of the incident
    users: bool = False  # never in a link
    blur: Blur = "frame"


TO_THE_TEAM = Shown(pictures=True, location=True, notes=True, names=True, users=True, blur="none")


@dataclass(frozen=True)
class Scope:
    incident: Incident | None
    clips: list[Placed]
    shown: Shown = TO_THE_TEAM
    share: Share | None = None
    left_out: int = 0  # clips that joined the incident after the link was made

    @classmethod
    def of(cls, subject: Analysis | Incident) -> "Scope":
        if isinstance(subject, Incident):
            return cls(subject, clips_on_clock(subject))
        return cls(None, [Placed(subject, 0.0)])

    @classmethod
    def of_share(cls, share: Share) -> "Scope":
        shown = Shown(
            share.video, share.pictures, share.location, share.notes, share.names, blur=cast(Blur, share.blur)
        )
        if share.analysis:
            return cls(None, [Placed(share.analysis, 0.0)], shown, share)
        assert share.incident
        shared, every = set(share.clips.values_list("pk", flat=True)), clips_on_clock(share.incident)
        clips = [placed for placed in every if placed.analysis.clip_id in shared]
        return cls(share.incident, clips, shown, share, len(every) - len(clips))

    def notes(self) -> list[Note]:
        """A link has only the notes that its sharer could have read."""
        if not self.shown.notes:
            return []
        notes = Note.objects.filter(clip__in=[placed.analysis.clip_id for placed in self.clips])
        if self.share:
            notes = notes.filter(written_at__lte=self.share.created_at)
        return list(notes.select_related("author").order_by("written_at"))
