"""What every model in the registry promises, on generated video."""

import json

import numpy as np
import pytest
from pydantic import TypeAdapter

from ml.architectures import ARCHITECTURES
from ml.bundles import size_of
from ml.errors import ModelUnavailable
from ml.registry import MODELS
from ml.types import Options, Result
from ml.vision.runtime import uses_cuda
from tests.ml.scenes import draw, film

# An architecture with no built-in model is trained first.
EVERY = [*MODELS, *sorted(ARCHITECTURES.keys() - {model.architecture for model in MODELS.values()})]


def options(model):
    return {"labels": ("a dog catching a ball",)} if model.takes_labels else {}


@pytest.fixture(scope="module")
def blackout(tmp_path_factory):
    """Four seconds, of which the second is black."""
    path = tmp_path_factory.mktemp("blackout") / "blackout.mp4"
    return film(path, lambda t: draw() * np.uint8(not 1 <= t < 2), 4, fps=25)


@pytest.mark.parametrize("name", EVERY)
def test_every_frame_is_sent_once_and_the_same_way_each_time(name, model, pipeline, blackout):
    first, second = (list(pipeline(name).run(blackout, Options(**options(model(name))))) for _ in range(2))
    assert first == second
    assert [frame["t"] for update in first for frame in update.frames] == [round(i / 25, 3) for i in range(100)]
    progress = [update.progress for update in first]
    assert len(progress) > 1 and progress == sorted(progress) and progress[-1] == 1


@pytest.mark.parametrize("name", EVERY)
def test_darkness_is_a_gap_and_an_empty_scene_has_no_events(name, model, analyse, blackout):
    result = analyse(blackout.path, name, **options(model(name)))
    TypeAdapter(Result).validate_json(json.dumps(result, allow_nan=False), strict=True)
    (gap,) = result["gaps"]
    assert (gap["start_s"], gap["end_s"], gap["cause"]) == (pytest.approx(1, abs=0.1), 2, "too dark to judge")
    assert result["partial"] and result["looked_for"]
    if not model(name).labels:
        assert (result["events"], result["main_action"], result["cpr"]) == ([], None, None)
    # A trained model has only its labels to choose from, but gives none of them to the dark.
    assert not any(frame["action"] for frame in result["frames"] if 1.1 < frame["t"] < 2)
    assert not any(event["start_s"] < 1.5 < event["end_s"] for event in result["events"])


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("shape", [(240, 320), (16, 16), (16, 320)])
def test_a_single_frame_of_any_shape_is_analysed(name, shape, model, analyse, tmp_path):
    video = film(tmp_path / "one.mp4", lambda t: draw()[: shape[0], : shape[1]].copy(), 1, fps=1)
    assert len(analyse(video.path, name, **options(model(name)))["frames"]) == 1


@pytest.mark.parametrize("name", MODELS)
def test_every_model_has_a_card_with_figures_and_limits(name):
    card = MODELS[name].card
    assert card["measurements"] and card["not_measured"] and card["parts"]


@pytest.mark.parametrize("name", ["two-stream", "keyframe-fusion", "saliency"])
def test_each_trainable_paper_ships_a_small_measured_starter(name):
    starter = MODELS[name]
    assert starter.starter and starter.architecture == name and starter.card["evaluation"]["examples"]
    assert size_of(starter) <= 3_000_000


@pytest.mark.skipif(uses_cuda("auto"), reason="This machine has a GPU.")
def test_asking_for_cuda_without_a_gpu_says_so():
    with pytest.raises(ModelUnavailable, match="no GPU"):
        MODELS["people"].load("cuda")
