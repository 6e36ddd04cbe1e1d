"""One clip's people, from samples to finished frames and events."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ml.actions.events import EventLog
from ml.lanes import Stage, ahead
from ml.people.alarms import Alarms
from ml.people.follower import Follower
from ml.people.labels import Labeller, shown_box
from ml.people.networks import PeopleNetworks
from ml.settings.rescue import Rules
from ml.types import ALERTS, BY_IMPORTANCE, PERSON_LABELS, Car, Frame, Options, Summary
from ml.video.decode import Video
from ml.vision import boxes
from ml.vision.ground import GroundPlane, to_working
from ml.vision.motion import Sample, working_size
from ml.vision.scout import Scan, Scout
from ml.vision.views import COLOUR

HISTORY_S = 3.5
NEED_MOVEMENT = ("walking", "running", "crowd_running")


@dataclass(frozen=True)
class _Moment:
    frame_times: list[float]
    end_s: float
    cut: bool


class PeopleWatch:
    look_ahead_s = 2.0

    def __init__(
        self, networks: PeopleNetworks, rules: Rules, video: Video, options: Options, events: EventLog
    ) -> None:
        self._size = working_size(video)
        self._scale = np.divide(video.size, self._size)
        ground, zones = None, {}
        if calibration := options.calibration:
            ground = GroundPlane(calibration, video.size, self._size) if calibration.points else None
            zones = {
                zone.name: to_working(zone.pixels, calibration, video.size, self._size) for zone in calibration.zones
            }
        self._calibrated, self._events = ground is not None, events
        labels = PERSON_LABELS[:4] if rules == "paper" else PERSON_LABELS
        unseeable = NEED_MOVEMENT if video.photograph else ()
        self._looked_for = [each for each in (*labels, *(ALERTS if zones else ALERTS[:1])) if each not in unseeable]
        self.follower = Follower(networks.detector, networks.reader, self._size)
        self._scout, self._view = Scout(networks.detector, options.camera), COLOUR
        self._labeller = Labeller(rules, self._size, ground)
        self.alarms = Alarms(events, zones, video.photograph, networks.settings.lying_likely)
        self._waiting: list[_Moment] = []

    def prepare(self, samples: Iterable[Sample], depth: int) -> Stage[tuple[Sample, Scan | None]]:
        return ahead(self._scout.scans(samples, depth), depth)

    def see(self, sample: Sample, scan: Scan | None) -> None:
        self.follower.see(sample, scan)
        self._view = scan.view if scan else self._view
        self._waiting.append(_Moment(sample.frame_times, sample.end_s, sample.motion.cut))

    def finish(self, until_s: float) -> list[Frame]:
        """The frames of every sample up to `until_s`, which are then final."""
        frames: list[Frame] = []
        while self._waiting and self._waiting[0].frame_times[0] <= until_s:
            frames += self._frames(self._waiting.pop(0))
        if frames:
            self.follower.forget(frames[-1]["t"] - HISTORY_S)
        return frames

    def summarise(self, summary: Summary) -> Summary:
        return {
            **summary,
            "main_action": self._events.main_action(BY_IMPORTANCE),
            "looked_for": self._looked_for,
            "view": self._view,
            "speeds": "calibrated" if self._calibrated else "estimated",
        }

    def _frames(self, moment: _Moment) -> list[Frame]:
        start_s = moment.frame_times[0]
        states = self._labeller.states(start_s, moment.cut, self.follower.bodies)
        self.alarms.note((start_s, moment.end_s), moment.cut, states)
        cars = list(self.follower.cars.at(start_s))
        frames = []
        for t in moment.frame_times:
            frame = Frame(t=t, action=None, people=[state.person(t, self._size, self._scale) for state in states])
            if cars:
                frame["cars"] = [
                    Car(id=car.id, box=shown_box(boxes.clipped(car.box_at(t), self._size), self._scale)) for car in cars
                ]
            frames.append(frame)
        return frames
