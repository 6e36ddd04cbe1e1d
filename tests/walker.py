"""A clip with something in it that moves."""

import numpy as np

from tests.clips import write_clip


def write_walker(path, length_s, seed=0):
    """A figure that goes to and fro over still ground, at 10 frames a second."""
    ground = np.random.default_rng(seed).integers(60, 120, (12, 20, 3), np.uint8).repeat(8, 0).repeat(8, 1)

    def draw(number, size):
        image, left = ground.copy(), 10 + 3 * abs(number % 80 - 40)
        image[20:80, left : left + 20] = (230, 200, 40)
        return image

    return write_clip(path, [number / 10 for number in range(10 * length_s)], draw=draw)
