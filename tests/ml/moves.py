"""A generated data set: a red block that slides, or a green one that rises, before a new grey wall each time."""

import cv2
import numpy as np

from tests.ml.scenes import film, texture

SIDE, FPS, SECONDS = 96, 12, 1
MOVES = {"slide": (36, 0), "rise": (0, -36)}  # pixels a second
COLOURS = {"slide": 0, "rise": 1}
# Settings with which each architecture trains on it in a second or two.
SMALL = {"backbone": "resnet18.a1_in1k", "size": 64, "window_s": 1.0, "copies": 0, "epochs": 20, "batch_size": 4}
BRIEF = {
    "few-shot": {"window_s": 1.2},
    "two-stream": {**SMALL, "flow_size": 64, "segments": 2, "context": 0},
    "keyframe-fusion": {**SMALL, "clip_size": 48, "clip_frames": 6},
    "saliency": {"window_s": 1.0, "copies": 1, "epochs": 20},
}


def moving(label, seed=0, colour=None):
    """The picture at each time."""
    wall, block = texture(seed, SIDE, SIDE)[..., [0, 0, 0]] // 3 + 20, texture(100, 48, 48) // 3
    block[..., COLOURS[label] if colour is None else colour] += 160
    start = np.random.default_rng(seed).uniform((2, 36), (12, 46))

    def picture_at(t):
        place = np.column_stack([np.eye(2), start + t * np.array(MOVES[label])])
        return cv2.warpAffine(block, place, (SIDE, SIDE), wall.copy(), borderMode=cv2.BORDER_TRANSPARENT)

    return picture_at


def write_moves(folder, train=4, test=3, colour=None):
    for part, seeds in (("train", range(train)), ("test", range(50, 50 + test))):
        for label in MOVES:
            for seed in seeds:
                (folder / part / label).mkdir(parents=True, exist_ok=True)
                film(folder / part / label / f"{seed}.mp4", moving(label, seed, colour), SECONDS, FPS)
    return folder
