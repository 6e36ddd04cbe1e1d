"""A generated person whose joints and outline are known exactly."""

import cv2
import numpy as np

from tests.ml.scenes import draw

COAT = (30, 40, 130)


def joints(x=160, left=0.0, right=0.0):
    """Somebody 160 pixels tall, with each arm raised by that many radians from the level."""
    found = {"head": (x, 40), "neck": (x, 66), "centre": (x, 95)}
    for name, side, raised in (("left", -1, left), ("right", 1, right)):
        shoulder, arm = np.array([x + side * 16, 68]), np.array([side * np.cos(raised), -np.sin(raised)])
        found |= {f"{name}_{joint}": shoulder + arm * length for joint, length in ARM.items()}
        found |= {f"{name}_{joint}": (x + side * across, y) for joint, (across, y) in LEG.items()}
    return {name: np.round(place).astype(int) for name, place in found.items()}


ARM = {"shoulder": 0, "elbow": 28, "hand": 56}
LEG = {"hip": (9, 123), "knee": (19, 159), "foot": (29, 195)}


def body(**pose):
    at, mask = joints(**pose), np.zeros((240, 320), np.uint8)
    cv2.circle(mask, at["head"] + (0, 12), 12, 1, cv2.FILLED)
    cv2.rectangle(mask, at["left_shoulder"] - (0, 6), at["right_hip"] + (7, 0), 1, cv2.FILLED)
    for side in ("left", "right"):
        cv2.line(mask, at[f"{side}_shoulder"], at[f"{side}_hand"], 1, 12)
        cv2.line(mask, at[f"{side}_hip"], at[f"{side}_foot"], 1, 14)
    return mask


def person(pan=0.0, seed=0, **pose):
    """In a dark coat, before a pale textured wall that is seen `pan` pixels along."""
    return np.where(body(**pose)[..., None], np.uint8(COAT), draw(pan, seed=seed) // 4 + 150)


def overlap(mask, truth):
    truth = cv2.resize(truth, mask.shape[::-1], interpolation=cv2.INTER_AREA)
    return (mask & truth).sum() / (mask | truth).sum()
