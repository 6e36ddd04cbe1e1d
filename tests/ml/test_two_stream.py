import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ml.networks.two_stream import MID_FUSIONS, Classifier, Streams, blocks, flow_filters
from ml.pipelines.two_stream import around, flow_fields, sample
from ml.saliency.preprocessing import GREY
from ml.settings.two_stream import TwoStreamSettings
from ml.training.design import segment_picks
from ml.training.pictures import Seen, View, follow_pictures
from tests.ml.moves import SIDE, moving
from tests.ml.scenes import draw, film

TINY = {"backbone": "resnet10t", "flow_backbone": "resnet10t", "pretrained": False, "size": 32, "flow_size": 32}


def frames(picture_at, count=12, fps=12):
    return [Seen(index / fps, picture_at(index / fps), None) for index in range(count)]


def batch(window):
    return {name: torch.from_numpy(array)[None] for name, array in window.items()}


@given(st.integers(1, 200), st.integers(1, 25), st.none() | st.integers(0, 99))
def test_each_segment_gives_one_of_its_own_frames(steps, segments, seed):
    picks = segment_picks(steps, segments, None if seed is None else np.random.default_rng(seed))
    assert len(picks) == segments
    assert all(i * steps // segments <= pick < (i + 1) * steps / segments for i, pick in enumerate(picks))


def test_the_flow_window_is_centred_stays_inside_and_loops_when_short():
    assert list(around(50, 40, 100)) == list(range(30, 70))
    assert (around(3, 40, 100)[0], around(98, 40, 100)[-1]) == (0, 99)
    assert list(around(1, 5, 3)) == [0, 1, 2, 0, 1]


def test_forty_fields_are_cut_into_seven_blocks_of_twenty_channels():
    numbered = (2 * torch.arange(40).view(1, 40, 1, 1, 1) + torch.arange(2)).expand(1, 40, 4, 4, 2)
    cut = blocks(numbered, stack=10, stride=5)
    assert cut.shape == (1, 7, 20, 4, 4)
    assert cut[0, :, :, 0, 0].tolist() == [list(range(10 * block, 10 * block + 20)) for block in range(7)]


@pytest.mark.parametrize("fps", [12, 25])
def test_flow_is_the_known_speed_at_any_frame_rate(fps):
    fields = flow_fields(frames(lambda t: draw(pan=64 * t), 3, fps), 160)
    assert np.median(fields, axis=(0, 1, 2)) == pytest.approx([-64 / 320, 0], abs=0.02)


def test_augmented_flow_is_the_flow_of_the_augmented_frames():
    view, filmed = View(1.2, (0.05, -0.05), flip=True), frames(lambda t: draw(pan=64 * t), 2)
    altered = [Seen(each.t, view.picture(each.image, 160), None) for each in filmed]
    fields = view.flow(flow_fields(filmed, 160)[0], 160), flow_fields(altered, 160)[0]
    turned, measured = (np.median(field, axis=(0, 1)) for field in fields)
    assert turned == pytest.approx(measured, abs=0.02) and turned[0] == pytest.approx(0.24, abs=0.03)


def test_only_the_asynchronous_window_sees_what_moved_before_the_frame():
    early_move = frames(lambda t: moving("slide")(min(t, 0.5)), count=36)
    moved = [
        np.abs(sample(early_move, TwoStreamSettings(**TINY, segments=1, context=k), None)["flow"]).max()
        for k in (0, 10)
    ]
    assert moved[0] < 10 and moved[1] > 60


def test_the_flow_filters_tell_x_from_y():
    colour = torch.tensor([1.0, 0, 0, 0, 0, 1]).view(2, 3, 1, 1)
    steady = torch.tensor([3.0, -2]).repeat(10).view(1, 20, 1, 1)
    assert torch.conv2d(steady, flow_filters(colour, 10)).flatten().tolist() == pytest.approx([3, -2])


def test_the_mid_fusions():
    rgb, flow = torch.tensor([1.0, 4]), torch.tensor([3.0, 2])
    fused = {name: fuse(rgb, flow).tolist() for name, fuse in MID_FUSIONS.items()}
    assert fused == {"sum": [4, 6], "max": [3, 4], "mean": [2, 3]}


@pytest.mark.parametrize("fusion", ["rgb", "flow", "early", "mid", "late"])
def test_each_fusion_depends_on_the_streams_that_it_names(fusion):
    settings = TwoStreamSettings(**TINY, fusion=fusion)
    streams = Streams(settings).eval()
    network = torch.nn.Sequential(streams, Classifier(streams.widths, 4, settings)).eval()
    one, other = (sample(frames(moving(label)), settings, None) for label in ("slide", "rise"))
    assert set(one) == ({fusion} if fusion in ("rgb", "flow") else {"rgb", "flow"})
    answer = network(batch(one))[0]
    assert answer.shape == (1, 4)
    assert not any(torch.equal(answer, network(batch({**one, name: other[name]}))[0]) for name in one)


def test_late_fusion_averages_the_probabilities_of_the_streams():
    classifier = Classifier({"rgb": 8, "flow": 8}, 3, TwoStreamSettings(flow_weight=0.25)).eval()
    fused, rgb, flow = (
        each.softmax(1) for each in classifier({"rgb": torch.rand(2, 3, 8), "flow": torch.rand(2, 9, 8)})
    )
    assert torch.allclose(fused, 0.75 * rgb + 0.25 * flow)


def test_the_paper_preset_fuses_two_vgg16_at_conv3_and_trains_both():
    window = sample(frames(moving("rise")), TwoStreamSettings(preset="paper"), None)
    assert (window["rgb"].shape, window["flow"].shape) == ((3, 224, 224, 3), (3, 40, 224, 224, 2))
    settings = TwoStreamSettings(preset="paper", pretrained=False, size=32, flow_size=32, segments=1)
    streams = Streams(settings)
    assert streams.flow.lower(torch.zeros(1, 20, 32, 32)).shape == (1, 256, 8, 8)
    fused = streams(batch(sample(frames(moving("rise")), settings, None)))
    assert fused["mid"].shape == (1, 7, 512)
    Classifier(streams.widths, 12, settings)(fused)[0].sum().backward()
    assert streams.rgb.first.weight.grad.any() and streams.flow.first.weight.grad.any()


def test_saliency_in_front_cancels_a_pan_and_fades_the_wall(tmp_path):
    video = film(tmp_path / "pan.mp4", lambda t: draw(60 * t, [(140 + 130 * t, 70)]), 0.6, fps=12)
    found = {}
    for saliency in (False, True):
        read = follow_pictures(video.size, TwoStreamSettings(size=SIDE, saliency=saliency))
        seen = [read(picture).value for picture in video.pictures()]
        wall_speed = np.abs(np.median(flow_fields(seen, SIDE)[-1][:, :30, 0]))
        found[saliency] = wall_speed, np.abs(seen[-1].rgb[:, :20].astype(int) - GREY).mean()
    assert found[False][0] == pytest.approx(60 / 320, abs=0.03)
    assert found[True][0] < 0.02 and found[True][1] < found[False][1] / 3
