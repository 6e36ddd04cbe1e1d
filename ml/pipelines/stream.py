"""The loop that every pipeline runs: samples in, and updates out once their labels can no longer change."""

from collections.abc import Iterable, Iterator
from math import inf
from typing import Protocol, TypeVar

from ml.actions.events import EventLog
from ml.lanes import Stage, ahead
from ml.result import NOTHING_YET
from ml.types import Frame, Summary, Update
from ml.video.decode import Video
from ml.vision.motion import Flow, Sample, samples
from ml.vision.quality import QualityGaps

UPDATE_EVERY_S = 0.5
# How far one stage may run ahead of the next: far enough to even out their bursts, unless the pictures are large.
AHEAD_S, MOST_AHEAD, MOST_AHEAD_PIXELS = 3.0, 30, 40_000_000

T = TypeVar("T")


class Watch(Protocol[T]):
    """A pipeline's state for one clip."""

    look_ahead_s: float

    def prepare(self, samples: Iterable[Sample], depth: int) -> Stage[tuple[Sample, T]]:
        """Each sample with what can be worked out before `see` has had those before it, up to `depth` ahead."""

    def see(self, sample: Sample, prepared: T, /) -> None: ...

    def finish(self, until_s: float) -> list[Frame]:
        """The frames up to `until_s` that have not been returned before."""

    def summarise(self, summary: Summary) -> Summary:
        """Add what this pipeline knows about the clip as a whole."""


def stream(video: Video, watch: Watch[T], events: EventLog, flow: Flow | None = None) -> Iterator[Update]:
    quality, sent_s, first_s = QualityGaps(), -inf, inf
    depth = max(min(round(AHEAD_S * video.fps), MOST_AHEAD, MOST_AHEAD_PIXELS // (video.width * video.height)), 2)
    for sample, prepared in watch.prepare(ahead(samples(video, flow), depth), depth):
        quality.note(sample.t, sample.end_s, sample.unusable)
        first_s = min(first_s, sample.t)
        if sample.last:
            events.clip_s = sample.end_s - first_s
        watch.see(sample, prepared)
        until_s = sample.t - watch.look_ahead_s
        if not sample.last and (until_s < 0 or until_s - sent_s < UPDATE_EVERY_S):
            continue
        sent_s = until_s
        frames = watch.finish(inf if sample.last else until_s)
        if not frames:
            continue
        read = sample.video
        analysed_s = read.end_s if sample.last else frames[-1]["t"]
        gaps = sorted(read.gaps + quality.found(read.end_s), key=lambda gap: gap["start_s"])
        summary = watch.summarise({**NOTHING_YET, "analysed_s": analysed_s, "gaps": gaps, "clock_jumps": read.jumps})
        yield Update(1.0 if sample.last else read.progress(analysed_s), summary, frames, events.changes())
