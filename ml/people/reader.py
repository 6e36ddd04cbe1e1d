"""Reading postures at a look. The costly evidence is gathered only where the cheap evidence leaves doubt."""

import numpy as np
from scipy.special import softmax

from ml.actions import phrases, posture
from ml.people.body import Body, Glimpse, Reading
from ml.people.effort import Allowance, Effort
from ml.types import Device
from ml.video.picture import Image, Size, resized
from ml.vision import boxes
from ml.vision.embeddings import SMALL_SIGLIP, Embedder
from ml.vision.ground import is_whole
from ml.vision.pose import PoseEstimator
from ml.vision.runtime import Array
from ml.vision.scout import Scan
from ml.vision.vocabulary import Vocabulary

LEAST_POSE_PIXELS = 48
POSE_EVERY_S, STILL_POSE_EVERY_S = 1.0, 3.0
MOST_POSES = 8
MOST_LOOKS = 2
LOOK_EVERY_S, STILL_LOOK_EVERY_S = 1.5, 6.0
CLEARLY_UPRIGHT, CERTAINLY_UPRIGHT = 0.62, 0.97
# Shape and skeleton alone raise too many false alarms, so a crop that there was no time to look at counts against.
UNCHECKED = np.array([1.0, 0, 0, -2])
# From above, a walker's outline is that of somebody lying. But nobody who is lying covers ground unaided.
TRAVELLING = 0.4  # body lengths a second
UNAIDED = np.array([5.0, 0, 0, -4])
# Of shape and skeleton. Thermal cameras often look down, and with no face the skeleton is often the wrong way up.
THERMAL_WEIGHT = 0.5
CONTEXT = 1.25
COMPACT = 1.4  # a body at full length is longer than this, and one that was not seen to fall is more likely huddled
NO_FIT = -6.0
PLAINLY_NOBODY = 0.9
LOOK_HOLDS_SHAPE = 0.55
CLEAR_SKELETON = 0.65
KEPT_HEIGHT = 0.88
CLEARLY_LYING = 0.6
HUDDLED = 1.6  # the log-odds against lying for such a body


class PostureReader:
    def __init__(self, device: Device) -> None:
        self._poses = PoseEstimator()
        self._stills = Embedder(SMALL_SIGLIP, device)
        self._vocabulary = Vocabulary(phrases.POSTURES)
        self._phrases = self._stills.text.fixed(self._vocabulary.phrases)

    def looks(self, image: Image, places: list[Array]) -> list[dict[str, float]]:
        """What the picture around each box is taken for: one of the postures, or nobody."""
        size = SMALL_SIGLIP.side, SMALL_SIGLIP.side
        crops = [[resized(boxes.patch(image, boxes.square(box, CONTEXT)), size)] for box in places]
        logits = (self._stills.scored(each, self._phrases) for each in (self._stills.batch(crops) if crops else ()))
        # The last label is nobody, so it takes the extra score: a crop that fits no phrase is not a person.
        return [self._vocabulary.shares(np.append(each, NO_FIT)) for each in logits]

    def has_skeleton(self, image: Image, box: Array) -> bool:
        (pose,) = self._poses.estimate(image, [(box, None)])
        return pose is not None and pose.quality > CLEAR_SKELETON

    def read(self, t: float, scan: Scan, bodies: list[Body], down: list[Array], effort: Effort) -> None:
        """Add a reading to each body. `down` are the boxes of those already known to be down."""
        image = scan.image
        size = image.shape[1], image.shape[0]
        self._pose(t, image, bodies, effort.poses)
        cheap = {body: _cheap_evidence(body, bodies, size, scan.thermal) for body in bodies}
        doubtful = [body for body in bodies if not _is_plainly_upright(body, cheap[body])]
        self._look(t, scan, {body: cheap[body][posture.LYING] for body in doubtful}, effort.crops)
        everybody = np.array([body.track.box for body in bodies])
        flat = down + [body.track.box for body in bodies if cheap[body][posture.LYING] > 0]
        for body in bodies:
            box, evidence = body.track.box, cheap[body]
            if body in doubtful:
                evidence += _crop_evidence(body, t, flat, everybody)
            pose_box = body.posed.box if body.posed else None
            body.readings.append(Reading(Glimpse.of(t, image, box), evidence, body.pose, pose_box, True))
            if softmax(evidence)[posture.UPRIGHT] > CLEARLY_UPRIGHT and _is_full_height(body, size):
                body.upright = box

    def _pose(self, t: float, image: Image, bodies: list[Body], poses: Allowance) -> None:
        for body in bodies:
            if body.posed and body.posed.same_shape(body.track.box) < 0.75:
                body.posed = body.pose = None
        due = [body for body in bodies if _needs_pose(body, t, image)]
        due.sort(key=lambda body: (body.posed.t if body.posed else -1, -boxes.area(body.track.box)))
        due = poses.grant(t, due[:MOST_POSES], [body for body in due if boxes.is_flat(body.track.box)])
        for body, pose in zip(due, self._poses.estimate(image, [(b.track.box, b.pose) for b in due]), strict=True):
            body.pose, body.posed = pose, Glimpse.of(t, image, body.track.box)

    def _look(self, t: float, scan: Scan, lying_odds: dict[Body, float], crops: Allowance) -> None:
        """A few crops at a time, the flattest and stalest first. Somebody new who may be down never has to wait."""
        due = [body for body in lying_odds if _needs_look(body, t, scan.image)]
        due.sort(key=lambda body: -lying_odds[body] - min(t - body.looked.t if body.looked else 3, 3))
        urgent = [body for body in due[MOST_LOOKS:] if not body.looked and lying_odds[body] > 0]
        due = crops.grant(t, due[:MOST_LOOKS] + urgent, [body for body in due if lying_odds[body] > 0])
        for body, look in zip(due, self.looks(scan.image, [body.track.box for body in due]), strict=True):
            found_fallen = body.is_down and body.track.seen_s == t
            if ((scan.dim or found_fallen) and body.upright is not None) or (scan.thermal and body.is_vouched_for):
                # In the dark, in heat or in a heap, anybody can look like nobody, which says nothing about posture.
                look = {label: share + look["nobody"] / 4 for label, share in look.items()} | {"nobody": 0}
            body.look, body.looked = look, Glimpse.of(t, scan.image, body.track.box)


def _cheap_evidence(body: Body, everybody: list[Body], size: Size, thermal: bool) -> Array:
    box = body.track.box
    weight = THERMAL_WEIGHT if thermal else 1
    evidence = weight * posture.from_shape(box, size)
    if body.upright is not None:
        evidence += posture.from_height(box, body.upright, size)
    elif boxes.sides(box).max() < COMPACT * boxes.sides(box).min():
        evidence[posture.LYING] -= HUDDLED
    if body.pose:
        evidence += weight * posture.from_pose(body.pose)
    alone = np.count_nonzero(boxes.iou(box, np.array([other.track.box for other in everybody]))) <= 1
    if alone and _travels(body, size):
        evidence += UNAIDED
    return evidence


def _crop_evidence(body: Body, t: float, flat: list[Array], everybody: Array) -> Array:
    box = body.track.box
    if not body.look or not body.looked or body.looked.same_shape(box) <= LOOK_HOLDS_SHAPE:
        return UNCHECKED
    evidence = posture.from_look(_own_look(box, body.look, flat, everybody))
    # Somebody who passes behind another can leave their track on a scrap of change, which is flat and keeps still.
    scrap = body.track.seen_s < t and body.look["nobody"] > PLAINLY_NOBODY
    return evidence + UNCHECKED if scrap else evidence


def _is_full_height(body: Body, size: Size) -> bool:
    """A stoop must not lower somebody's known height, but walking away from the camera must."""
    width, height = boxes.sides(body.track.box)
    slim = height > 2.5 * width and is_whole(body.track.box, size) and height > 0.5 * body.upright_height
    return bool(slim or height > max(1.8 * width, KEPT_HEIGHT * body.upright_height))


def _needs_pose(body: Body, t: float, image: Image) -> bool:
    box, posed = body.track.box, body.posed
    # A search that finds nothing has tried every way round, so it is the one that costs most to repeat.
    every_s = POSE_EVERY_S if body.pose else 2 * POSE_EVERY_S
    stale = not posed or t - posed.t >= (STILL_POSE_EVERY_S if posed.holds(image, box) else every_s)
    return bool(stale and boxes.sides(box).max() >= LEAST_POSE_PIXELS)


def _travels(body: Body, size: Size) -> bool:
    """Whether the box has been covering ground at a steady size. In a fall it shrinks, or sinks out of the picture."""
    track = body.track
    _, path = track.steady(track.placed_s - 1, track.placed_s)
    lengths = boxes.sides(path).max(1)
    keeps_size = lengths.min() > 0.6 * lengths.max() and boxes.sides(track.box)[1] > 0.7 * body.upright_height
    first_height = boxes.sides(path[0])[1]
    toppling = path[-1, 1] - path[0, 1] > 0.3 * first_height and boxes.sides(path[-1])[1] < 0.75 * first_height
    fast = np.linalg.norm(track.velocity) > TRAVELLING * lengths[-1]
    return bool(track.sightings > 1 and is_whole(track.box, size) and keeps_size and fast and not toppling)


def _is_plainly_upright(body: Body, evidence: Array) -> bool:
    """The skeleton often straightens the legs of somebody seated, so it is not enough for a box that was never tall."""
    if body.look and body.looked and body.look["upright"] < 0.5 and body.looked.same_shape(body.track.box) > 0.8:
        return False  # nobody gets up and keeps their shape
    width, height = boxes.sides(body.track.box)
    tall = body.upright is not None or height > 2 * width
    return bool(softmax(evidence)[posture.UPRIGHT] > (CLEARLY_UPRIGHT if tall else CERTAINLY_UPRIGHT))


def _needs_look(body: Body, t: float, image: Image) -> bool:
    box, looked = body.track.box, body.looked
    if not looked or not body.look:
        return True
    height = boxes.sides(looked.box)[1]
    # A walker's strides change the width of their box, but nobody gets down and keeps its height.
    kept_height = boxes.sides(box)[1] > KEPT_HEIGHT * max(height, body.upright_height)
    still_up = body.look["upright"] > CLEARLY_UPRIGHT and kept_height and not boxes.is_flat(box)
    # A crop from the end of a fall can be unclear, and must not stand for as long as they lie still.
    just_down = body.is_down and any(each.evidence.argmax() != posture.LYING for each in body.readings)
    unclear = just_down and body.look["lying"] < CLEARLY_LYING
    if still_up or (looked.holds(image, box) and not unclear):
        return t - looked.t >= STILL_LOOK_EVERY_S
    sinking = box[1] - looked.box[1] > 0.15 * height
    return bool(sinking or looked.same_shape(box) < 0.7 or t - looked.t >= LOOK_EVERY_S)


def _own_look(box: Array, look: dict[str, float], flat: list[Array], everybody: Array) -> dict[str, float]:
    """A crop of a rescuer or a casualty shows both. Whoever rises above a flatter neighbour is the one kneeling."""
    for other in flat:
        flatter = np.divide(*boxes.sides(other)) > 1.2 * np.divide(*boxes.sides(box))
        if flatter and _is_beneath(other, box, 0.2):
            return {**look, "lying": 0.0, "kneeling": look["kneeling"] + look["lying"] / 2}
    wide = np.divide(*boxes.sides(box)) > 0.9
    if wide and look["lying"] > 0.1 and any(_is_beneath(box, other, 0.45) for other in everybody):
        return {**look, "lying": look["lying"] + 0.8 * look["kneeling"], "kneeling": 0.2 * look["kneeling"]}
    return look


def _is_beneath(lower: Array, upper: Array, drop: float) -> bool:
    """Whether a box shows in the crop of another, and begins this share of the way down it."""
    near = boxes.inside(lower, boxes.square(upper, CONTEXT)) > 0.3
    return bool(near and lower[1] > upper[1] + drop * boxes.sides(upper)[1])
