"""The training loop, on points whose label is known."""

import numpy as np
import pytest
import torch
from torch import nn

from ml.errors import BadOptions
from ml.pipelines.few_shot import fit_head
from ml.settings.few_shot import FewShotSettings
from ml.settings.training import TrainingSettings
from ml.training.head import Head
from ml.training.loop import Lesson, fit
from ml.training.progress import finish

SETTINGS = TrainingSettings(epochs=6, batch_size=4, learning_rate=0.05)


class Network(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Dropout(0.2), nn.Linear(4, 2))

    def forward(self, features):
        return (super().forward(features["point"]),)


def lessons(count=12, seed=0, swapped=False):
    points = np.random.default_rng(seed).normal(size=(count, 4)).astype(np.float32) + np.arange(count)[:, None] % 2 * 3
    points = (points - 1.5).astype(np.float32)
    return [Lesson((i + swapped) % 2, 1, lambda epoch, p=p: [{"point": p}]) for i, p in enumerate(points)]


def same(one, other):
    return all(torch.equal(one.weights[name], other.weights[name]) for name in one.weights)


def test_the_seed_decides_the_weights():
    first, again, other = (
        finish(fit(Network, lessons(), [], SETTINGS.model_copy(update={"seed": seed}))) for seed in (1, 1, 2)
    )
    assert same(first, again) and not same(first, other)
    assert first.epoch == 6 and first.epochs[-1]["loss"] < first.epochs[0]["loss"]


@pytest.mark.parametrize("optimizer", ["adamw", "sgd"])
def test_a_run_that_was_dropped_goes_on_and_ends_with_the_same_weights(optimizer, tmp_path):
    arguments = Network, lessons(), lessons(seed=1), SETTINGS.model_copy(update={"optimizer": optimizer}), "cpu"
    next(progress for progress in fit(*arguments, tmp_path / "run.pt") if progress.done == 3)
    seen = []
    resumed = finish(fit(*arguments, tmp_path / "run.pt"), lambda progress: seen.append((progress, torch.rand(1))))
    whole = finish(fit(*arguments))
    assert seen[0][0].done == len(seen[0][0].epochs) == 3
    assert same(resumed, whole) and resumed.epochs == whole.epochs


def test_the_validation_part_chooses_the_epoch():
    misled = finish(fit(Network, lessons(), lessons(swapped=True), SETTINGS))
    assert misled.epoch == 1 and len(misled.epochs) == 6
    assert same(misled, finish(fit(Network, lessons(), [], SETTINGS, stop_at=1)))


def test_a_loss_that_is_not_a_number_stops_training():
    broken = [Lesson(label, 1, lambda epoch: [{"point": np.full(4, np.inf, np.float32)}]) for label in (0, 1)]
    with pytest.raises(BadOptions, match="diverged"):
        finish(fit(Network, broken, [], SETTINGS))


def test_the_head_weighs_a_rare_label_like_a_common_one(tmp_path):
    one, other = np.eye(2, 8)
    finish(fit_head(np.array([one] * 20 + [other] * 2), [0] * 20 + [1] * 2, FewShotSettings())).write(tmp_path / "head")
    common, rare, between = Head.read(tmp_path / "head").probabilities(np.array([one, other, (one + other) / 2]))
    assert common[0] > 0.85 and rare[1] > 0.85
    assert between == pytest.approx([0.5, 0.5], abs=0.1)
