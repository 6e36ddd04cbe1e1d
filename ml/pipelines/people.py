"""`people`: detection, tracking by flow, pose, speed and a label for each person, after the RGB and thermal paper."""

from collections.abc import Iterator

from ml.actions.events import EventLog
from ml.model import Model
from ml.people.reader import PostureReader
from ml.people.watch import PeopleWatch
from ml.pipelines.stream import stream
from ml.settings.rescue import PeopleSettings
from ml.types import Device, Options, Update
from ml.video.decode import Video
from ml.vision.detector import Detector


class PeoplePipeline:
    def __init__(self, model: Model, device: Device) -> None:
        self._detector, self._reader, self._rules = (
            Detector(device),
            PostureReader(device),
            model.settings_as(PeopleSettings).rules,
        )

    def run(self, video: Video, options: Options) -> Iterator[Update]:
        events = EventLog()
        return stream(video, PeopleWatch(self._detector, self._reader, self._rules, video, options, events), events)
