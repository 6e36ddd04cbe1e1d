"""`describe`: the user's own labels, each against the others and against everyday scenes, over sliding windows."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ml.actions.events import EventLog, Rule
from ml.actions.scenes import SceneJudge, Verdict
from ml.actions.timeline import ActionTimeline
from ml.lanes import Stage
from ml.model import Model
from ml.pipelines.stream import stream
from ml.types import Device, Frame, Options, Summary, Update
from ml.video.decode import Video
from ml.vision.embeddings import SIGLIP, XCLIP, Embedder
from ml.vision.motion import Sample
from ml.vision.windows import WINDOW_S, Window, Windows

RULE = Rule(join_s=0.5, likely_s=1.5)
POSSIBLE = Verdict(share=0.35, fit=-7.5)
LIKELY = Verdict(share=0.75, fit=-4.0)


class DescribePipeline:
    def __init__(self, model: Model, device: Device) -> None:
        self._stills, self._windows = Embedder(SIGLIP, device), Embedder(XCLIP, device)

    def run(self, video: Video, options: Options) -> Iterator[Update]:
        phrases = {label: (label, f"a video of {label}") for label in options.labels}
        judge, events = SceneJudge(self._stills, self._windows, phrases, fixed=False), EventLog()
        return stream(video, _LabelWatch(judge, options.labels, events), events)


class _LabelWatch:
    look_ahead_s = WINDOW_S

    def __init__(self, judge: SceneJudge, labels: tuple[str, ...], events: EventLog) -> None:
        self._judge, self._labels, self._events = judge, labels, events
        self._timeline = ActionTimeline()
        self._judged: tuple[Window, dict[str, Verdict]] | None = None
        self._times: list[float] = []
        self._windows_won: Counter[str] = Counter()

    def prepare(self, samples: Iterable[Sample], depth: int) -> Stage[tuple[Sample, list[Window]]]:
        windows = Windows()
        return ((each, list(filter(None, (windows.before(each), windows.add(each))))) for each in samples)

    def see(self, sample: Sample, ended: list[Window]) -> None:
        self._times += sample.frame_times
        for window in ended:
            if not self._judged or not window.repeats(self._judged[0]):
                self._judged = window, self._judge.judge(window, None)
            span = window.start_s, window.end_s
            for label, verdict in self._judged[1].items():
                if verdict.reaches(POSSIBLE) and self._events.note(
                    label, span, RULE, verdict.share, verdict.reaches(LIKELY)
                ):
                    self._timeline.add(label, *span, rank=verdict.share)
                    self._windows_won[label] += 1

    def finish(self, until_s: float) -> list[Frame]:
        frames = [Frame(t=t, action=None, people=[]) for t in self._times if t <= until_s]
        del self._times[: len(frames)]
        return self._timeline.label(frames)

    def summarise(self, summary: Summary) -> Summary:
        main_action = self._events.main_action(label for label, _ in self._windows_won.most_common())
        return {**summary, "main_action": main_action, "looked_for": list(self._labels)}
