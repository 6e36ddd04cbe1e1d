"""`rescue`: `people`, with the six rescue actions over sliding windows and the rhythm of CPR."""

from collections.abc import Iterator

from ml.actions.care import CareWatch
from ml.actions.events import EventLog
from ml.actions.scenes import SceneJudge
from ml.actions.taught import Taught
from ml.model import Model
from ml.people.networks import PeopleNetworks
from ml.people.watch import PeopleWatch
from ml.pipelines.stream import stream
from ml.settings.rescue import RescueSettings
from ml.types import Device, Options, Update
from ml.video.decode import Video
from ml.vision.embeddings import SIGLIP, XCLIP, Embedder


class RescuePipeline:
    def __init__(self, model: Model, device: Device) -> None:
        self._settings = model.settings_as(RescueSettings)
        self._taught = Taught.read(model) if model.labels else None
        self._networks = PeopleNetworks(model, self._settings, device)
        self._judge = SceneJudge(Embedder(SIGLIP, device), Embedder(XCLIP, device), self._settings.phrases, fixed=True)

    def run(self, video: Video, options: Options) -> Iterator[Update]:
        events = EventLog()
        people = PeopleWatch(self._networks, "onscene", video, options, events)
        care = CareWatch(people, self._judge, self._taught, self._settings, video, events)
        return stream(video, care, events, self._networks.flow)
