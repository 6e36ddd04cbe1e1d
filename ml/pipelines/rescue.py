"""`rescue`: `people`, with the six rescue actions over sliding windows and the rhythm of CPR."""

from collections.abc import Iterator

from ml.actions.care import CareWatch
from ml.actions.events import EventLog
from ml.actions.phrases import ACTIONS
from ml.actions.scenes import SceneJudge
from ml.model import Model
from ml.people.reader import PostureReader
from ml.people.watch import PeopleWatch
from ml.pipelines.stream import stream
from ml.types import Device, Options, Update
from ml.video.decode import Video
from ml.vision.detector import Detector
from ml.vision.embeddings import XCLIP, Embedder


class RescuePipeline:
    def __init__(self, model: Model, device: Device) -> None:
        self._detector, self._reader = Detector(device), PostureReader(device)
        self._judge = SceneJudge(self._reader.stills, Embedder(XCLIP, device), ACTIONS, fixed=True)

    def run(self, video: Video, options: Options) -> Iterator[Update]:
        events = EventLog()
        people = PeopleWatch(self._detector, self._reader, "onscene", video, options, events)
        return stream(video, CareWatch(people, self._judge, video, events), events)
