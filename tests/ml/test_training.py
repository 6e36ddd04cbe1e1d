"""From a data set to a bundle, with the real networks."""

from dataclasses import replace
from math import log
from pathlib import Path

import numpy as np
import pytest

from ml.architectures import ARCHITECTURES
from ml.errors import BadDataSet, BadOptions, ModelUnavailable
from ml.model import Model
from ml.registry import MODELS
from ml.settings.two_stream import TwoStreamSettings
from ml.training.datasets import read_data_set
from ml.training.evaluation import evaluate, unseen
from ml.training.examples import Example
from ml.training.metrics import Prediction, measure
from ml.training.plan import Plan
from ml.training.progress import finish
from ml.training.train import train
from tests.ml.moves import BRIEF, write_moves
from tests.ml.scenes import film

TRAINABLE = [name for name, each in ARCHITECTURES.items() if each.trainable]
TINY = {**BRIEF["two-stream"], "backbone": "test_resnet", "pretrained": False, "size": 32, "fusion": "rgb", "epochs": 6}


def run(data, folder, **values):
    return train(
        Plan.checked("moves", "two-stream", {**TINY, **values}, data), folder / "model", folder / "cache", "cpu"
    )


def weights(folder):
    return (folder / "model" / "weights.safetensors").read_bytes()


@pytest.mark.parametrize("name", TRAINABLE)
def test_each_architecture_learns(name, trained):
    card = trained(name).model.card
    assert card["epochs"][-1]["loss"] < card["epochs"][0]["loss"] / 2
    assert card["evaluation"]["accuracy"] == 1
    assert sorted(path.name for path in trained(name).model.folder.iterdir()) == ["model.json", "weights.safetensors"]


def test_the_flow_stream_learns_from_movement_alone(tmp_path):
    data = read_data_set(write_moves(tmp_path / "red", colour=0), tmp_path)
    assert finish(run(data, tmp_path, fusion="flow", pretrained=True, epochs=12)).evaluation.metrics["accuracy"] == 1


def test_a_fine_tuned_bundle_scores_the_same_when_it_is_read_back(moves, tmp_path):
    made = finish(run(moves, tmp_path, fusion="mid", fine_tune=True, cache_features=False, copies=1, epochs=2))
    model = Model.read(tmp_path / "model")
    assert finish(evaluate(model, model.load("cpu"), moves.test)).metrics == model.card["evaluation"]
    assert made.model == model and not (tmp_path / "cache").exists()


def test_the_test_part_has_no_say_in_the_weights_and_a_dropped_run_resumes(moves, tmp_path):
    whole, dropped, seen = tmp_path / "whole", tmp_path / "dropped", []
    finish(run(moves, whole), seen.append)
    assert [each.fraction for each in seen] == sorted(each.fraction for each in seen) and seen[-1].fraction == 1
    assert list(dict.fromkeys(each.stage for each in seen)) == ["reading", "training", "refitting", "measuring"]
    untested, seen = replace(moves, test=[]), []
    next(each for each in run(untested, dropped) if each.stage == "training" and each.done == 4)
    card = finish(run(untested, dropped), seen.append).model.card
    assert min(each.done for each in seen if each.stage == "training") == 4
    assert weights(dropped) == weights(whole)
    assert not card["measurements"] and "not measured" in card["not_measured"][0]


def test_a_model_stays_whole_until_the_next_in_its_folder_is_finished(moves, tmp_path):
    first, before = finish(run(moves, tmp_path, epochs=1)), weights(tmp_path)
    next(each for each in run(moves, tmp_path, epochs=2) if each.stage == "measuring")
    assert (Model.read(tmp_path / "model"), weights(tmp_path)) == (first.model, before)


def test_a_black_clip_is_listed_and_training_goes_on(moves, tmp_path):
    black = film(tmp_path / "black.mp4", lambda t: np.zeros((48, 64, 3), np.uint8), 1)
    data = replace(moves, train=[*moves.train, Example(black.path, "rise", "black")], test=[])
    made = finish(run(data, tmp_path, epochs=1))
    assert [each.name for each in made.skipped] == ["black.mp4"] and len(made.model.trained_on) == len(moves.train)


@pytest.mark.parametrize(
    ("architecture", "values", "message"),
    [
        ("rescue", {}, "cannot be trained. Choose from few-shot"),
        ("two-stream", {"epoch": 3}, "epoch: "),
        ("two-stream", {"preset": "huge"}, "'fast' or 'paper'"),
        ("keyframe-fusion", {"backbone": "hf-hub:somebody/network"}, "backbone: "),
    ],
)
def test_bad_settings_are_refused_before_any_work(architecture, values, message, moves):
    with pytest.raises(BadOptions, match=message):
        Plan.checked("moves", architecture, values, moves)


def test_too_few_examples_are_refused_before_any_work(moves):
    with pytest.raises(BadDataSet, match='"slide" has 1'):
        Plan.checked("moves", "few-shot", {}, replace(moves, train=moves.train[:5]))


def test_a_given_value_wins_over_the_preset():
    settings = TwoStreamSettings(preset="paper", fusion="late")
    assert (settings.fusion, settings.backbone) == ("late", "vgg16.tv_in1k")
    assert TwoStreamSettings(**settings.model_dump()) == settings


def test_weights_that_do_not_fit_are_explained(trained, tmp_path):
    model = trained("saliency").model
    with pytest.raises(ModelUnavailable, match="do not fit"):
        model.model_copy(update={"labels": ("a", "b", "c")}).load("cpu")
    with pytest.raises(ModelUnavailable, match="missing or damaged"):
        model.model_copy(update={"folder": tmp_path}).load("cpu")


def test_a_recording_that_was_trained_on_is_not_new(moves, trained):
    same_recording = replace(moves.test[0], source=moves.train[0].source)
    assert unseen([*moves.train, same_recording, *moves.test[1:]], trained("saliency").model) == moves.test[1:]


def test_a_model_without_probabilities_is_measured_too(moves, pipeline):
    examples = [replace(moves.test[0], label="nothing", end_s=0.2), replace(moves.test[1], label="lying", end_s=0.2)]
    metrics = finish(evaluate(MODELS["people"], pipeline("people"), examples)).metrics
    assert (metrics["confusion"]["counts"], metrics["loss"]) == ([[0, 1], [0, 1]], None)


def test_the_metrics_of_a_worked_example():
    answers = [("a", "a", 0.5), ("a", "a", 0.5), ("a", "b", 0.25), ("b", "b", 1), ("c", "b", 0.25), ("c", None, 0.25)]
    metrics = measure([Prediction(Example(Path(), true, ""), given, {true: p}) for true, given, p in answers])
    assert (metrics["accuracy"], metrics["loss"]) == (0.5, pytest.approx(8 * log(2) / 6))
    assert [(each["precision"], each["recall"], each["f1"]) for each in metrics["labels"]] == [
        (1, 2 / 3, 0.8),
        (1 / 3, 1, 0.5),
        (None, 0, 0),
    ]
    assert metrics["confusion"]["columns"] == ["a", "b", "c", None]
    assert metrics["confusion"]["counts"] == [[2, 1, 0, 0], [0, 1, 0, 0], [0, 1, 0, 1]]
