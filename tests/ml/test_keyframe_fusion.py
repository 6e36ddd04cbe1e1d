import argparse

import numpy as np
import pytest
import torch

from ml.errors import BadOptions, ModelUnavailable
from ml.networks.backbones import Backbone
from ml.networks.keyframe_fusion import Classifier
from ml.networks.resnet3d import ResNet3d, convert_checkpoint
from ml.pipelines.keyframe_fusion import KeyframeFusion, clip_indices, keyframe, sample
from ml.settings.keyframe_fusion import KeyframeSettings
from ml.training.pictures import Seen
from tests.ml.moves import moving


def frames(count):
    return [Seen(index / 25, moving("slide")(index / count), None) for index in range(count)]


@pytest.mark.parametrize("change", [1, 9, 15])
def test_the_keyframe_is_the_one_least_like_the_frame_before(change):
    clip = [moving("slide", colour=int(index >= change))(index / 16) for index in range(16)]
    assert keyframe(clip) == change


def test_clips_lie_end_to_end_and_a_short_video_loops():
    assert clip_indices(48, 16, 3).ravel().tolist() == list(range(48))
    assert clip_indices(3, 8, 1).tolist() == [[0, 1, 2, 0, 1, 2, 0, 1]]


def test_an_inflated_network_answers_a_still_clip_as_the_2d_one_answers_its_picture():
    flat, inflated = Backbone("resnet18.a1_in1k", True).eval(), ResNet3d("resnet18.a1_in1k", True, 1).eval()
    clip = torch.from_numpy(np.stack([moving("slide")(index / 8)[32:, :64] for index in range(8)]))
    with torch.no_grad():
        still, picture = inflated(clip[:1].expand(8, -1, -1, -1)[None]), flat(flat.pixels(clip[:1]))
        assert torch.allclose(still[:, : flat.width], picture, atol=1e-3)
        assert not torch.allclose(inflated(clip[None])[:, : flat.width], picture, atol=0.1)


def test_an_inflated_networks_second_pass_sees_movement_and_not_the_scene():
    inflated = ResNet3d("resnet18.a1_in1k", True, 1).eval()
    clip = torch.from_numpy(np.stack([moving("slide")(index / 8)[32:, :64] for index in range(8)]))
    still = clip[:1].expand(8, -1, -1, -1)
    with torch.no_grad():
        one, other, forwards, backwards = inflated(torch.stack([still, 255 - still, clip, clip.flip(0)])).chunk(2, 1)[1]
    assert torch.allclose(one, other, atol=1e-3)
    assert not torch.allclose(forwards, one, atol=0.1) and not torch.allclose(forwards, backwards, atol=0.1)


@pytest.mark.parametrize(("fusion", "layers"), [("image", 0), ("video", 0), ("early", 3), ("late", 1)])
def test_a_fusion_has_the_papers_layers_and_leaves_the_streams_alone(fusion, layers):
    widths = {fusion: 8} if fusion in ("image", "video") else {"image": 8, "video": 8}
    classifier = Classifier(widths, 5, KeyframeSettings(fusion=fusion))
    answer, *streams = classifier({name: torch.rand(2, 3, 8) for name in widths})
    assert answer.shape == (2, 5) and len(streams) == (2 if layers else 0)
    answer[:, 0].sum().backward()
    reached = {name for name, weights in classifier.named_parameters() if weights.grad is not None}
    assert len([name for name in reached if name.startswith("fuse")]) == 2 * layers
    assert len(reached) == (2 * layers or len(list(classifier.parameters())))


def test_the_paper_preset_has_two_resnet101_and_fine_tunes_only_the_2d_one(tmp_path):
    window = sample(frames(128), KeyframeSettings(preset="paper"), None)
    assert (window["image"].shape, window["video"].shape) == ((8, 224, 224, 3), (8, 16, 112, 112, 3))
    settings = KeyframeSettings(preset="paper", pretrained=False, window_s=0.64, size=64, clip_size=32)
    design = KeyframeFusion(settings, "cpu", tmp_path)
    features, network = design.features(frames(16), None), design.network(101)
    assert (features["image"].shape, features["video"].shape) == ((1, 64, 64, 3), (1, 2 * 2048))
    assert network({name: torch.from_numpy(array)[None] for name, array in features.items()})[0].shape == (1, 101)
    assert len(network[0].image.upper[0]) == 23 and network[1].lstm.num_layers == 2


def test_a_kinetics_checkpoint_goes_into_the_bundle_and_its_path_is_not_read_again(tmp_path):
    weights = ResNet3d("resnet18", False, 1).layers.state_dict()
    weights["conv1.weight"] = weights["conv1.weight"].chunk(2)[0]  # a checkpoint has no second pass
    assert weights["conv1.weight"].shape == (64, 3, 7, 7, 7) and "layer2.0.downsample.0.weight" in weights
    weights |= {"layer4.1.bn2.bias": torch.full((512,), 1e4), "fc.weight": torch.zeros(400, 512)}
    checkpoint = tmp_path / "r3d18_K_200ep.pth"
    torch.save({"arch": "resnet-18", "state_dict": {f"module.{k}": v for k, v in weights.items()}}, checkpoint)
    given = KeyframeSettings(fusion="video", clip_size=32, kinetics_checkpoint=str(checkpoint))
    stored = KeyframeFusion.prepare(given, tmp_path)
    checkpoint.unlink()
    assert stored.kinetics_checkpoint == checkpoint.name
    assert KeyframeFusion(stored, "cpu", tmp_path).features(frames(16), None)["video"].min() > 9000
    with pytest.raises(ModelUnavailable, match="not a 3D resnet26"):
        ResNet3d("resnet26", False, 1, next(tmp_path.glob("*.safetensors")))


@pytest.mark.parametrize("content", [{"options": argparse.Namespace()}, [1, 2], {"state_dict": {"a": 1}}, b"", b"text"])
def test_a_checkpoint_of_anything_but_weights_is_refused(content, tmp_path):
    path = tmp_path / "checkpoint.pth"
    path.write_bytes(content) if isinstance(content, bytes) else torch.save(content, path)
    with pytest.raises(BadOptions, match="more than plain weights"):
        convert_checkpoint(path, tmp_path / "weights.safetensors")


@pytest.mark.parametrize("name", ["resnet999", "resnet18.no_such_tag", "test_vit"])
def test_an_unusable_backbone_is_named(name):
    with pytest.raises(ModelUnavailable, match=name):
        Backbone(name, False)
