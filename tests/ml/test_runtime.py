"""The batched torch path, which CUDA takes, run on the CPU against the OpenVINO one."""

import numpy as np
import pytest
import torch

from ml.errors import ModelUnavailable
from ml.registry import MODELS
from ml.types import Options
from ml.video.decode import Video
from ml.vision import detector, runtime
from ml.vision.embeddings import SIGLIP, SMALL_SIGLIP, XCLIP
from ml.vision.runtime import load_torch
from tests.analysed import analyse_file


def pictures(footage, size, count):
    stream = Video(footage / "tracking" / "pets.mp4").pictures()
    return np.stack([picture.rgb(size) for picture, _ in zip(stream, range(count), strict=False)])


def both(recipe, batch):
    return load_torch(recipe.build(), "cpu")(batch), recipe.load("cpu")(batch)


def test_both_paths_find_the_same_people_in_each_frame_of_a_batch(footage):
    answers = both(detector.RECIPE, pictures(footage, (640, 480), 7)[::6])
    for frame in range(2):
        exact, quantised = (np.sort(boxes[frame][scores[frame, :, 1] > 0.9], axis=0) for scores, boxes in answers)
        assert len(exact) == 3
        assert quantised == pytest.approx(exact, abs=0.005)


@pytest.mark.parametrize("encoder", [SIGLIP, SMALL_SIGLIP, XCLIP], ids=lambda encoder: encoder.recipe.name)
def test_both_paths_give_the_same_embeddings_for_a_batch(footage, encoder):
    window = pictures(footage, (encoder.side, encoder.side), encoder.pictures)
    (exact,), (quantised,) = both(encoder.recipe, np.stack([window, 255 - window[:, ::-1]]))
    likeness = exact @ quantised.T
    assert likeness.diagonal().min() > 0.99 and likeness[0, 1] < 0.95


def test_an_analysis_in_batches_of_frames_agrees_with_the_usual_one(footage, analyse, monkeypatch):
    clip, sizes = footage / "falls" / "fall-11.mp4", []
    usual = analyse(clip, "people")

    def through_torch(recipe, device):
        network = load_torch(recipe.build(), "cpu")
        return lambda batch: sizes.append(len(batch)) or network(batch)

    monkeypatch.setattr(runtime.Recipe, "load", through_torch)
    monkeypatch.setattr(detector, "uses_cuda", lambda device: True)
    batched = analyse_file(clip, MODELS["people"], MODELS["people"].load("cpu"), Options())
    (fall,), (same,) = ([e for e in result["events"] if e["label"] == "lying"] for result in (usual, batched))
    assert max(sizes) > 3 and same["status"] == fall["status"] == "likely"
    assert (same["start_s"], same["end_s"]) == pytest.approx((fall["start_s"], fall["end_s"]), abs=0.5)


class Cramped(torch.nn.Module):
    def __init__(self, room):
        super().__init__()
        self.room, self.sizes = room, []

    def forward(self, batch):
        self.sizes.append(len(batch))
        if len(batch) > self.room:
            raise torch.OutOfMemoryError
        return (2 * batch,)


def test_a_batch_that_does_not_fit_is_shrunk_and_stays_so():
    module, batch = Cramped(3), np.arange(10.0)
    network = load_torch(module, "cpu")
    for _ in range(2):
        assert network(batch)[0].tolist() == (2 * batch).tolist()
    assert module.sizes == [10, 5, *[2] * 10]


def test_no_room_for_one_picture_is_said_in_words():
    with pytest.raises(ModelUnavailable, match="too little free memory"):
        load_torch(Cramped(0), "cpu")(np.arange(4.0))
