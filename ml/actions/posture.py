"""Weighing the evidence for a posture: the box, the person's own height, the skeleton, and how the crop looks.

Each kind of evidence gives log-odds in the order of POSTURES, and they add up.
"""

from collections.abc import Mapping

import numpy as np

from ml.video.picture import Size
from ml.vision import boxes
from ml.vision.ground import is_whole
from ml.vision.pose import ANKLES, HIPS, KNEES, SHOULDERS, Pose
from ml.vision.runtime import Array

POSTURES = ("upright", "sitting", "kneeling", "lying")
UPRIGHT, SITTING, KNEELING, LYING = range(4)

# The paper's bands of speed, and of the trunk's angle.
WALKING_KMH, RUNNING_KMH = 1.0, 7.0
UPRIGHT_TRUNK_DEG = 65.0, 115.0


def _ramp(value: float, low: float, high: float) -> float:
    """0 at `low`, 1 at `high`."""
    return float(np.clip((value - low) / (high - low), 0, 1))


def from_shape(box: Array, size: Size) -> Array:
    """A box cut off by the edge of the picture may hold only a head and shoulders, so its width says less."""
    width, height = np.maximum(boxes.sides(box), 1)
    narrow = _ramp(height / width, 1.5, 2.6)
    wide = _ramp(width / height, 1.2, 1.9) * (1 if is_whole(box, size) else 0.5)
    tall = _ramp(height / width, 1.0, 2.0)
    # Arms that reach down into a close-up belong to somebody above, whatever lies under them.
    looming = box[1] < 0.02 * size[1] and height > 0.4 * size[1] and box[3] < 0.95 * size[1]
    return np.array([2 * narrow - 1.5 * wide, -0.5 * wide, -0.5 * wide, 1.5 * (wide - tall - looming)])


def from_height(box: Array, upright: Array, size: Size) -> Array:
    """Against the person's own box when last upright. Where the picture cuts them off, the head's drop stands in."""
    height = boxes.sides(upright)[1]
    share = boxes.sides(box)[1] / height
    cut_off = box[3] > 0.98 * size[1]
    if cut_off:
        share = min(share, 1 - (box[1] - upright[1]) / height)
    # A low box that is not also long is more often a head and shoulders above something in the way.
    low = _ramp(share, 0.5, 0.3) * (1 if cut_off else _ramp(np.divide(*boxes.sides(box)), 1.0, 1.4))
    return np.array([-2.5 * _ramp(share, 0.8, 0.5), -low, -0.5 * low, 1.5 * low - 1.5 * _ramp(share, 0.55, 0.8)])


def from_pose(pose: Pose) -> Array:
    evidence = np.zeros(4)
    trunk = _unit(pose.metres[SHOULDERS].mean(0) - pose.metres[HIPS].mean(0))
    head_up = pose.joints[SHOULDERS, 1].mean() < pose.joints[HIPS, 1].mean()
    if head_up and UPRIGHT_TRUNK_DEG[0] <= pose.trunk_deg <= UPRIGHT_TRUNK_DEG[1]:
        evidence[LYING] -= 2.5
    else:
        evidence[LYING] += 1.5 * _ramp(-trunk[1], 0.5, 0.2) - 1.5 * _ramp(-trunk[1], 0.5, 0.8)
    if np.all(np.diff([pose.joints[part, 1].mean() for part in (ANKLES, KNEES, HIPS, SHOULDERS)]) > 0):
        # Feet at the top and head at the bottom: lying towards the camera, or seen from above.
        return np.multiply((-3, -1, -1, 3), _ramp(pose.quality, 0.55, 0.95))
    if pose.sees(KNEES):
        thighs, shins = _unit(pose.metres[KNEES] - pose.metres[HIPS]), _unit(pose.metres[ANKLES] - pose.metres[KNEES])
        thigh, shin = thighs[:, 1].max(), shins[:, 1].mean()  # 1 points straight down
        bend_deg = np.degrees(np.arccos(np.clip((thighs * shins).sum(1), -1, 1))).min()
        on_feet = _ramp(thigh, 0.7, 0.9) * _ramp(shin, 0.6, 0.85) * _ramp(bend_deg, 70, 45)
        evidence[UPRIGHT] += 3 * on_feet - 2 * _ramp(thigh, 0.75, 0.5)
        evidence[SITTING] += 2 * _ramp(thigh, 0.85, 0.6) * _ramp(shin, 0.6, 0.85) * _ramp(bend_deg, 115, 95)
        evidence[KNEELING] += 2 * _ramp(bend_deg, 80, 110) * _ramp(shin, 0.75, 0.45)
    return evidence * _ramp(pose.quality, 0.55, 0.95)


def from_look(shares: Mapping[str, float]) -> Array:
    evidence = np.log([shares[posture] + 0.03 for posture in POSTURES])
    evidence[LYING] -= 4 * shares["nobody"]
    return evidence


def gait(speed_kmh: float | None) -> str:
    if speed_kmh is None or speed_kmh <= WALKING_KMH:
        return "standing"
    return "running" if speed_kmh > RUNNING_KMH else "walking"


def paper_label(speed_kmh: float | None, trunk_deg: float | None) -> str:
    """The four rules of the RGB and thermal paper."""
    if speed_kmh is not None and speed_kmh > WALKING_KMH:
        return gait(speed_kmh)
    if speed_kmh is None or trunk_deg is None:
        return "unknown"
    return "standing" if UPRIGHT_TRUNK_DEG[0] <= trunk_deg <= UPRIGHT_TRUNK_DEG[1] else "lying"


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6))
