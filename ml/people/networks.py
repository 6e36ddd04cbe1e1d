"""The networks that following people needs, as a model's settings choose them."""

from ml.errors import ModelUnavailable
from ml.model import Model
from ml.people.reader import PostureReader
from ml.settings.rescue import TrackingSettings
from ml.types import Device
from ml.variants import DETECTOR, RAFT
from ml.vision.detector import Detector
from ml.vision.motion import Flow


class PeopleNetworks:
    def __init__(self, model: Model, settings: TrackingSettings, device: Device) -> None:
        self.settings = settings
        self.detector = Detector(device, model.folder / DETECTOR if settings.detector else None, settings.detector_sure)
        self.reader = PostureReader(device)
        self.flow: Flow | None = None
        if settings.flow == "raft":
            from ml.vision.raft import Raft

            if not (model.folder / RAFT).is_file():
                raise ModelUnavailable("RAFT needs a weights file, and this model has none.")
            self.flow = Raft(model.folder / RAFT, device)
