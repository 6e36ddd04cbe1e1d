"""Which of `rescue`'s windows get an embedding of their own, with a judge that counts them."""

import numpy as np
import pytest

from ml.actions.care import _with_windows
from ml.vision.motion import samples
from tests.ml.scenes import draw, film, texture


class Judge:
    def __init__(self, turning):
        self.turning, self.starts_s = turning, []

    def embed(self, window, region):
        self.starts_s.append(round(window.start_s))
        angle = self.turning * len(self.starts_s)
        return np.array([np.cos(angle), np.sin(angle)])


def embedded(tmp_path, scene, seconds, turning=0):
    judge, video = Judge(turning), film(tmp_path / "a.mp4", scene, seconds)
    prepared = [each for _, each in _with_windows(((sample, None) for sample in samples(video)), judge)]
    return judge.starts_s, [one.window for each in prepared for one in (each.before, each.last) if one]


def walker(t):
    return draw(blocks=[(20 + 20 * t, 80)])


@pytest.mark.parametrize(("turning", "starts_s"), [(0, [0, 2, 6, 10]), (1, [0, 2, 4, 6, 8, 10])], ids=["same", "new"])
def test_every_second_window_is_spared_only_while_the_scene_stays_the_same(tmp_path, turning, starts_s):
    assert embedded(tmp_path, walker, 11.9, turning)[0] == starts_s


@pytest.mark.parametrize(("cut_s", "windows"), [(0.7, 2), (2.7, 2), (3.3, 3)])
def test_a_short_shot_is_judged_but_not_the_short_end_of_a_longer_one(tmp_path, cut_s, windows):
    after = texture(7, *walker(0).shape[1::-1])
    assert len(embedded(tmp_path, lambda t: walker(t) if t < cut_s else after, cut_s + 1.5)[1]) == windows
