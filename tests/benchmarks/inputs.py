"""Clips for timing, made from UCF101 footage, on which nothing in `rescue` was tuned."""

import random
from itertools import chain, cycle

import cv2
import numpy as np

from ml.video.decode import Video
from tests.benchmarks.outside import FOOTAGE
from tests.clips import write_clip

FPS, HD, ULTRA_HD = 30, (1280, 720), (3840, 2160)
TILE, ROWS, COLUMNS = (320, 240), 3, 4
H264 = {"encoding": {"preset": "veryfast", "crf": "23", "g": "60"}}
PHONE_RATE = {"b": "25M", "qmax": "51"}
HEVC = {"codec": "libx265", "encoding": {"preset": "ultrafast", "x265-params": "log-level=error", **PHONE_RATE}}


def one_after_another(seed, size):
    """A cut about every six seconds."""
    paths = sorted((FOOTAGE / "ucf9").rglob("*.mp4"))
    random.Random(seed).shuffle(paths)
    return (picture.rgb(size) for picture in chain.from_iterable(Video(path).pictures() for path in cycle(paths)))


def side_by_side():
    """Twelve scenes at once, with somebody moving in each."""
    for tiles in zip(*(one_after_another(seed, TILE) for seed in range(ROWS * COLUMNS)), strict=True):
        yield np.vstack([np.hstack(tiles[row::ROWS]) for row in range(ROWS)])


def street():
    """PETS 2009, whose seven frames a second are faded into thirty."""
    pictures = Video(FOOTAGE / "tracking" / "pets.mp4").pictures()
    before, after = next(pictures), next(pictures)
    for t in np.arange(0, 100, 1 / FPS):
        if t > after.t:
            before, after = after, next(pictures)
        share = (t - before.t) / (after.t - before.t)
        yield cv2.addWeighted(before.rgb(HD), 1 - share, after.rgb(HD), share, 0)


def write_generated(path, seconds, size, options, images):
    times = [number / FPS for number in range(seconds * FPS)]
    return write_clip(path, times, FPS, size=size, draw=lambda *_: next(images), **options)


def write_inputs(folder):
    """By name. Those that are in the folder already are kept."""
    wanted = {
        "3 s": (3, HD, H264, one_after_another(0, HD)),
        "10 minutes": (600, HD, H264, one_after_another(1, HD)),
        "4K HEVC, 10 s": (10, ULTRA_HD, HEVC, one_after_another(2, ULTRA_HD)),
        "Street, 30 s": (30, HD, H264, street()),
        "Twelve scenes, 30 s": (30, HD, H264, side_by_side()),
    }
    paths = {name: folder / f"{number}.mp4" for number, name in enumerate(wanted)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, making in wanted.items():
        if not paths[name].exists():
            write_generated(folder / "draft.mp4", *making).replace(paths[name])
    return paths
