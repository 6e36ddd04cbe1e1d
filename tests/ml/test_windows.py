"""Cutting clips into windows, caching their features and streaming their labels, with brightness as the feature."""

import numpy as np
import pytest
from safetensors.torch import save_file
from torch import nn

from ml.errors import BadVideo
from ml.model import WEIGHTS, Model
from ml.pipelines.trained import TrainedPipeline
from ml.settings.training import TrainingSettings
from ml.training.cards import trained_card
from ml.training.design import Design, Step
from ml.training.evaluation import evaluate
from ml.training.examples import Example
from ml.training.excerpt import Excerpt
from ml.training.features import FeatureCache
from ml.training.progress import finish
from ml.training.windows import windows
from ml.types import Options
from tests.ml.scenes import film, texture


class Brightness(Design):
    """Its first label is for a dim window, and its second for a bright one."""

    def __init__(self, cut_s=None, **values):
        self.settings, self.cut_s, self.calls = TrainingSettings(**{"window_s": 1, "rate": 5, **values}), cut_s, 0

    def follow(self, size):
        return lambda picture: Step(picture.grey(size).mean(), cut=picture.t == self.cut_s)

    def features(self, values, augment):
        self.calls += 1
        return {"level": np.float32([np.mean(values) - 128 + (augment.random() if augment else 0)])}

    def network(self, labels):
        class Threshold(nn.Module):
            def forward(self, features):
                return (features["level"] * features["level"].new_tensor([-1, 1]),)

        return Threshold()


@pytest.fixture(scope="module")
def dawn(tmp_path_factory):
    """Dim for two seconds, then bright for 3.2."""
    wall = texture(0, 64, 48) // 2
    return film(tmp_path_factory.mktemp("dawn") / "dawn.mp4", lambda t: wall + np.uint8(120 * (t >= 2)), 5.2, fps=10)


def load(folder, labels, starter=False):
    save_file({}, folder / WEIGHTS)
    known = {"name": "level", "version": "1", "architecture": "few-shot", "description": "", "starter": starter}
    model = Model(**known, labels=labels, card=trained_card("", [], [], []), folder=folder)
    return model, TrainedPipeline(model, "cpu", Brightness())


def spans(cut):
    return [(window.moments[0].times[0], window.moments[-1].end_s) for window in cut]


def test_windows_follow_each_other_and_the_last_takes_a_short_remainder(dawn):
    cut = list(windows(dawn, Brightness()))
    assert spans(cut) == [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5.2)]
    assert [len(window.values) for window in cut] == [5, 5, 5, 5, 6]


def test_no_window_spans_a_cut(dawn):
    assert spans(windows(dawn, Brightness(cut_s=1.6))) == [
        (0, 1),
        (1, 1.6),
        (1.6, 2.6),
        (2.6, 3.6),
        (3.6, 4.6),
        (4.6, 5.2),
    ]


def test_an_excerpt_is_its_span_of_the_clip(dawn):
    assert spans(windows(Excerpt(Example(dawn.path, "", "", 1.5, 2.5)), Brightness())) == [(1.5, 2.5)]
    with pytest.raises(BadVideo, match="before the example starts"):
        list(Excerpt(Example(dawn.path, "", "", 9)).pictures())


def test_labels_are_streamed_before_the_clip_has_been_read(dawn, tmp_path):
    run = load(tmp_path, ("dim", "CPR"))[1].run(dawn, Options())
    first = next(run)
    assert dawn.end_s < 2 and first.summary["main_action"] == "dim"
    updates = [first, *run]
    assert [frame["action"] for update in updates for frame in update.frames] == ["dim"] * 20 + ["cpr"] * 32
    events = {e["id"]: (e["label"], e["start_s"], e["end_s"], e["status"]) for each in updates for e in each.events}
    assert list(events.values()) == [("dim", 0, 2, "likely"), ("cpr", 2, 5.2, "likely")]
    assert updates[-1].summary["main_action"] == "cpr"


def test_nothing_makes_no_event_and_a_starter_is_never_sure(dawn, tmp_path):
    updates = list(load(tmp_path, ("dim", "Nothing"), starter=True)[1].run(dawn, Options()))
    assert {(event["label"], event["status"]) for update in updates for event in update.events} == {("dim", "possible")}
    assert (updates[-1].summary["main_action"], updates[-1].summary["looked_for"]) == (None, ["dim"])


def test_evaluation_scores_each_span_and_skips_what_it_cannot_read(dawn, tmp_path):
    listed = [("Dim", 0, 2), ("nothing", 2, 4), ("nothing", 0, 1), ("Dim", 8, 9)]
    examples = [Example(dawn.path, label, "", *span) for label, *span in listed]
    evaluation = finish(evaluate(*load(tmp_path, ("dim", "nothing")), examples))
    assert [prediction.label for prediction in evaluation.predictions] == ["Dim", "nothing", "Dim"]
    assert evaluation.metrics["confusion"]["counts"] == [[1, 0], [1, 1]]
    assert [each.name for each in evaluation.skipped] == ["dawn.mp4"]


def test_features_are_made_once_for_the_same_footage_and_frozen_settings(dawn, tmp_path):
    def calls(path=dawn.path, **values):
        design = Brightness(window_stride=2, **values)
        assert finish(FeatureCache(design, tmp_path, tmp_path).fill(Example(path, "", ""), None)) == 3
        return design.calls

    (tmp_path / "renamed.mp4").write_bytes(dawn.path.read_bytes())
    assert calls() == 3
    assert calls(epochs=2, seed=5) == calls(tmp_path / "renamed.mp4") == 0
    assert calls(copies=1) == calls(rate=10) == 3


@pytest.mark.parametrize(("cached", "different"), [(True, 2), (False, 4)])
def test_epochs_see_augmented_copies_and_validation_does_not(cached, different, dawn, tmp_path):
    features = FeatureCache(Brightness(copies=1, cache_features=cached), tmp_path, tmp_path)
    example = Example(dawn.path, "", "", 0, 1)
    finish(features.fill(example, None))
    plain, *levels = (next(features.windows(example, epoch))["level"][0] for epoch in (None, 0, 1, 2, 3))
    assert len(set(levels)) == different and plain <= min(levels)
    assert any(tmp_path.iterdir()) == cached
