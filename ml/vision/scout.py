"""Looking for people over the whole picture, as often as its movement calls for.

This goes by the pictures and its own finds alone, so it can run ahead of the tracking, and on several frames at once.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ml.lanes import Stage
from ml.types import CameraType
from ml.video.picture import Image
from ml.vision import boxes, views
from ml.vision.detector import CERTAIN, SURE, Detection, Detector, Found, Question
from ml.vision.motion import Sample
from ml.vision.runtime import Array
from ml.vision.search import distinct
from ml.vision.unrest import LATER_S, SOON_S, Unrest

# The detector does best when people are neither tiny nor huge in its input.
NEAR_PIXELS, FAR_PIXELS = 384 * 288, 640 * 480
FAR_SIZE = 0.2  # a person's length, as a share of the picture's side
FAR_HOLDS_S = 3.0
# Far looks are the dearest, and half as many will follow this many people under this size, except during a fall.
CROWD_PEOPLE, CROWD_SIZE, FALL_S = 3, 0.35, 2.0
WIDE_EVERY_S = 4.0  # a new shot gets a far look, in case there are small people, but not each of a quick run of them
TURNED_PIXELS = 320 * 256
SWEEP_EVERY_S = 8.0
WORTH_A_LOOK = 0.5
CERTAIN_IN_HEAT = 0.96


@dataclass(frozen=True)
class Scan:
    bright: Image  # the picture, with its shadows raised if it is dim
    image: Image  # that, as the networks are shown it
    view: str
    dim: bool
    thermal: bool
    people: list[Detection]
    cars: list[Detection]
    hints: list[Array]  # the boxes of what was doubted or taken for something else, but is worth a closer look


@dataclass(frozen=True)
class _Plan:
    t: float
    new_shot: bool
    light: views.Light
    bright: Image
    questions: dict[str, Question]  # by view


class Scout:
    def __init__(self, detector: Detector, camera: CameraType) -> None:
        self._detector, self._camera = detector, camera
        self._views = views.ViewChooser()
        self._unrest: Unrest | None = None  # since the last look in this shot
        self._known = np.zeros((0, 4))
        self._swept_s = self._far_s = self._wide_s = self._fall_s = -np.inf
        self._far_is_owed, self._is_crowd = True, False

    def scans(self, samples: Iterable[Sample], most_held: int) -> Stage[tuple[Sample, Scan | None]]:
        held: list[Sample] = []
        plans: list[_Plan] = []
        for sample in samples:
            held.append(sample)
            if self._is_due(sample):
                plans.append(self._plan(sample))
            waits = plans and len(plans) < self._detector.batch and not plans[-1].new_shot
            if not waits or sample.last or len(held) >= most_held:
                scans = self._carry_out(plans)
                yield from ((each, scans.get(each.t)) for each in held)
                held, plans = [], []

    def _is_due(self, sample: Sample) -> bool:
        if sample.motion.cut:
            self._unrest = None
        if self._unrest:
            self._unrest.add(sample.motion)
        if sample.unusable:
            return False
        if self._unrest is None:
            # Fast movement can pass for a run of cuts, and looking at every one of them would be slow.
            first = sample.motion.step_s == 0
            return not sample.motion.cut or first or sample.last or sample.end_s - sample.t > SOON_S / 2
        if self._is_crowd and self._unrest.shows_a_fall(sample, self._known):
            self._fall_s = sample.t
        least_s = LATER_S if self._is_crowd and sample.t - self._fall_s > FALL_S else SOON_S
        return sample.last or self._unrest.calls_for_a_look(sample, self._known, least_s)

    def _plan(self, sample: Sample) -> _Plan:
        new_shot, self._unrest = self._unrest is None, Unrest(sample)
        rgb, filled = sample.rgb, views.between_bars(sample.grey) / boxes.at_both_corners(sample.motion.scale)
        light = views.Light.of(boxes.patch(rgb, filled), self._camera)
        bright, area = light.lifted(rgb), rgb.shape[0] * rgb.shape[1]
        pixels = round(min(self._pixels(sample.t, new_shot), 2 * area) * float(boxes.area(filled)) / area)
        questions = {view: Question(views.render(bright, view), pixels, filled) for view in self._views.to_try(light)}
        return _Plan(sample.t, new_shot, light, bright, questions)

    def _pixels(self, t: float, new_shot: bool) -> int:
        if new_shot:
            self._known, self._far_s, self._far_is_owed = np.zeros((0, 4)), -np.inf, True
        if self._far_is_owed and t - self._wide_s >= WIDE_EVERY_S:
            self._wide_s, self._far_is_owed = t, False
            return FAR_PIXELS
        return FAR_PIXELS if t - self._far_s < FAR_HOLDS_S else NEAR_PIXELS

    def _carry_out(self, plans: list[_Plan]) -> dict[float, Scan]:
        answers = iter(self._detector.find([question for plan in plans for question in plan.questions.values()]))
        return {plan.t: self._scan(plan, {view: next(answers) for view in plan.questions}) for plan in plans}

    def _scan(self, plan: _Plan, by_view: dict[str, Found]) -> Scan:
        view = self._views.choose(by_view)
        found, question = by_view[view], plan.questions[view]
        thermal = self._camera == "thermal" or plan.light.views == views.FALSE_COLOUR_VIEWS or view == views.INVERTED
        people = distinct(found.people)
        turned, hints = self._sweep(plan, question, found)
        sure = distinct(turned, [each for each in people if each.score >= SURE])
        self._note(plan, [each for each in people if each.score > WORTH_A_LOOK], sure)
        people = sure + [each for each in people if each.score < SURE]
        people = [_allowing_for_heat(each) for each in people] if thermal else people
        return Scan(plan.bright, question.image, view, plan.light.dim, thermal, people, distinct(found.cars), hints)

    def _note(self, plan: _Plan, likely: list[Detection], sure: list[Detection]) -> None:
        self._known = np.array([each.box for each in likely + sure]).reshape(-1, 4)
        side = np.sqrt(plan.bright.shape[0] * plan.bright.shape[1])
        sizes = [boxes.sides(each.box).max() / side for each in sure]
        if min(sizes, default=1) < FAR_SIZE:
            self._far_s = plan.t
        self._is_crowd = len(sizes) >= CROWD_PEOPLE and max(sizes) < CROWD_SIZE

    def _sweep(self, plan: _Plan, question: Question, upright: Found) -> tuple[list[Detection], list[Array]]:
        """Now and then, the whole picture on each side, for anybody who was already down. Gives people and hints."""
        if plan.t - self._swept_s < (1.0 if plan.new_shot else SWEEP_EVERY_S):
            return [], []
        self._swept_s = plan.t
        found = self._detector.find(
            [replace(question, pixels=min(TURNED_PIXELS, question.pixels), turns=turns) for turns in (1, 3)]
        )
        alike = [each for one in (upright, *found) for each in one.look_alikes if each.score >= SURE]
        middling = [each for each in upright.people if WORTH_A_LOOK < each.score < SURE]
        people = [each for one in found for each in one.people if each.score >= SURE]
        return people, [each.box for each in distinct(alike + middling)]


def _allowing_for_heat(person: Detection) -> Detection:
    """The detector is seldom certain of a warm body, and the other networks cannot vouch for one either."""
    score = float(np.interp(person.score, (0, SURE, CERTAIN_IN_HEAT, 1), (0, SURE, CERTAIN, 1)))
    return Detection(person.box, score, person.doubtful and score <= CERTAIN)
