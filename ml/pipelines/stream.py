"""The loop that every pipeline runs: samples in, and updates out once their labels can no longer change."""

from collections.abc import Iterator
from math import inf
from typing import Protocol

from ml.actions.events import EventLog
from ml.result import NOTHING_YET
from ml.types import Frame, Summary, Update
from ml.video.decode import Video
from ml.vision.motion import Flow, Sample, samples
from ml.vision.quality import QualityGaps

UPDATE_EVERY_S = 0.5


class Watch(Protocol):
    """A pipeline's state for one clip."""

    look_ahead_s: float

    def see(self, sample: Sample) -> None: ...

    def finish(self, until_s: float) -> list[Frame]:
        """The frames up to `until_s` that have not been returned before."""

    def summarise(self, summary: Summary) -> Summary:
        """Add what this pipeline knows about the clip as a whole."""


def stream(video: Video, watch: Watch, events: EventLog, flow: Flow | None = None) -> Iterator[Update]:
    quality, sent_s, first_s = QualityGaps(), -inf, inf
    for sample in samples(video, flow):
        quality.note(sample.t, sample.end_s, sample.unusable)
        first_s = min(first_s, sample.t)
        if sample.last:
            events.clip_s = sample.end_s - first_s
        watch.see(sample)
        until_s = sample.t - watch.look_ahead_s
        if not sample.last and (until_s < 0 or until_s - sent_s < UPDATE_EVERY_S):
            continue
        sent_s = until_s
        frames = watch.finish(inf if sample.last else until_s)
        if not frames:
            continue
        analysed_s = video.end_s if sample.last else frames[-1]["t"]
        gaps = sorted(video.gaps + quality.found(video.end_s), key=lambda gap: gap["start_s"])
        summary = watch.summarise(
            {**NOTHING_YET, "analysed_s": analysed_s, "gaps": gaps, "clock_jumps": list(video.jumps)}
        )
        yield Update(1.0 if sample.last else video.progress(analysed_s), summary, frames, events.changes())
