"""`people`: detection, tracking by flow, pose, speed and a label for each person, after the RGB and thermal paper."""

from collections.abc import Iterator

from ml.actions.events import EventLog
from ml.model import Model
from ml.people.networks import PeopleNetworks
from ml.people.watch import PeopleWatch
from ml.pipelines.stream import stream
from ml.settings.rescue import PeopleSettings
from ml.types import Device, Options, Update
from ml.video.decode import Video


class PeoplePipeline:
    def __init__(self, model: Model, device: Device) -> None:
        settings = model.settings_as(PeopleSettings)
        self._networks, self._rules = PeopleNetworks(model, settings, device), settings.rules

    def run(self, video: Video, options: Options) -> Iterator[Update]:
        events = EventLog()
        people = PeopleWatch(self._networks, self._rules, video, options, events)
        return stream(video, people, events, self._networks.flow)
