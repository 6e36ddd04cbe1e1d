import json

import numpy as np
import pytest
import torch
from torchvision.models.optical_flow import raft_small
from transformers import ConditionalDetrConfig, ConditionalDetrForObjectDetection, ResNetConfig

from ml.architectures import ARCHITECTURES
from ml.errors import BadOptions, ModelUnavailable
from ml.variants import DETECTOR, RAFT, add_detector, add_raft
from ml.video.decode import Video
from ml.vision.detector import SURE, Detector, Question
from ml.vision.motion import samples
from ml.vision.raft import Raft


def write_detector(folder, labels):
    """A tiny detector with sigmoid scores, whose every query gives its second class a score of one half."""
    backbone = ResNetConfig(embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_features=["stage4"])
    sizes = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    config = ConditionalDetrConfig(backbone_config=backbone, num_queries=3, id2label=dict(enumerate(labels)), **sizes)
    network = ConditionalDetrForObjectDetection(config)
    network.class_labels_classifier.weight.data.zero_()
    network.class_labels_classifier.bias.data = torch.tensor([-9.0, 0.0])
    network.save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps({"do_normalize": False}))
    (folder / "modelling.py").write_text("raise SystemExit")
    return folder


def test_another_detector_is_copied_without_its_code_and_read_on_its_own_scale(tmp_path):
    add_detector(tmp_path, str(write_detector(tmp_path / "mine", ["car", "Person"])))
    assert not list((tmp_path / DETECTOR).glob("*.py"))
    question = Question(np.zeros((120, 160, 3), np.uint8), 160 * 120, np.array([0, 0, 160, 120]))
    (found,) = Detector("cpu", tmp_path / DETECTOR, sure=0.5).find([question])
    assert [each.score for each in found.people] == pytest.approx([SURE] * 3)
    assert not found.cars


def test_a_detector_that_knows_no_people_or_is_not_there_is_refused(tmp_path):
    with pytest.raises(ModelUnavailable, match="no class called person"):
        Detector("cpu", write_detector(tmp_path / "tables", ["table", "row"]))
    with pytest.raises(ModelUnavailable, match="neither a folder"):
        add_detector(tmp_path, str(tmp_path / "missing"))
    with pytest.raises(ModelUnavailable, match=r"has no config\.json"):
        add_detector(tmp_path, str(tmp_path))


def test_raft_weights_are_kept_as_safetensors_and_give_the_flow(tmp_path, clip):
    network = raft_small()
    head = network.update_block.flow_head.conv2
    head.weight.data.zero_()
    head.bias.data = torch.tensor([1 / 96, 0])  # twelve updates, at an eighth of the size: one pixel to the right
    torch.save(network.state_dict(), tmp_path / "raft.pth")
    add_raft(tmp_path, tmp_path / "raft.pth")
    raft = Raft(tmp_path / RAFT, "cpu")
    grey = np.zeros((64, 128), np.uint8)
    assert raft(grey, grey).reshape(-1, 2).mean(0) == pytest.approx([1, 0], abs=0.01)
    asked = []
    walk = samples(Video(clip), lambda *pair: asked.append(pair) or raft(*pair))
    assert [next(walk).t for _ in range(2)] == [0, 0.1]
    assert len(asked) == 1


@pytest.mark.parametrize(
    ("content", "cause"), [({"weight": torch.zeros(1)}, "not the weights of"), ({"call": print}, "only weights")]
)
def test_a_file_that_is_not_raft_is_refused(tmp_path, content, cause):
    torch.save(content, tmp_path / "raft.pth")
    with pytest.raises(ModelUnavailable, match=cause):
        add_raft(tmp_path, tmp_path / "raft.pth")


@pytest.mark.parametrize("values", [{"cpr_phrases": []}, {"action_likely": 0.1}, {"lying_likely": 1}, {"other": 1}])
def test_settings_that_cannot_work_are_refused(values):
    with pytest.raises(BadOptions):
        ARCHITECTURES["rescue"].parse(values)
