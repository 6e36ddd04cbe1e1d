"""The papers' comparisons, with one pass of the frozen networks serving every row.

    .venv/bin/python -m tests.benchmarks.papers two-stream|keyframe-fusion|few-shot DATASET CACHE

Each row is trained on the whole training part for the preset's epochs, with several seeds. It is scored on every
window of the test part, weighted as the pipeline weights them.
"""

import random
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from torch import nn

from ml.networks import keyframe_fusion, two_stream
from ml.networks.backbones import Frozen
from ml.pipelines.few_shot import FewShot
from ml.pipelines.keyframe_fusion import KeyframeFusion
from ml.pipelines.two_stream import TwoStream
from ml.settings.few_shot import FewShotSettings
from ml.settings.keyframe_fusion import KeyframeSettings
from ml.settings.two_stream import TwoStreamSettings
from ml.training.datasets import read_data_set
from ml.training.features import FeatureCache
from ml.training.loop import Lesson, fit, probabilities
from ml.training.progress import finish

SEEDS, SEEDS_OF_MANY_ROWS = 5, 3
SHOTS, DRAWS = 5, 10
# Small enough for the layers above conv3 to run once for each kind of fusion.
SMALL = {"backbone": "resnet18.a1_in1k", "size": 112, "flow_size": 112, "segments": 2, "copies": 0, "fusion": "mid"}


class EveryFusion(nn.Module):
    """What `Streams` gives for each fusion, with the layers below conv3 run only once."""

    def __init__(self, settings):
        super().__init__()
        self.settings = settings
        self.early, self.mid = (two_stream.Streams(settings.model_copy(update={"fusion": f})) for f in ("early", "mid"))

    def forward(self, window):
        blocks = two_stream.blocks(window["flow"][0], self.settings.stack, self.settings.block_stride)
        rgb = self.mid.rgb.lower(self.mid.rgb.pixels(window["rgb"][0]))
        flow = self.mid.flow.lower(blocks.flatten(0, 1) * two_stream.FLOW_SCALE)
        paired = rgb.repeat_interleave(blocks.shape[1], 0)
        maps = {"rgb": rgb, "flow": flow, **{name: fuse(paired, flow) for name, fuse in two_stream.MID_FUSIONS.items()}}
        return {name: self.mid.rgb.pooled(each)[None] for name, each in maps.items()} | self.early(window)


class TwoStreamEveryFusion(TwoStream):
    def __init__(self, settings, device, folder):
        self.settings, self._frozen = settings, Frozen(EveryFusion(settings), device)


def read(design, examples, cache):
    features = FeatureCache(design, cache, cache)
    for example in examples:
        finish(features.fill(example, None))
    return [(example, list(features.windows(example, None))) for example in examples]


def read_parts(kind, settings, data, cache):
    class Weighed(kind):
        def features(self, values, augment):
            return {**super().features(values, augment), "weight": np.array(len(values))}

    every_window = settings.model_copy(update={"window_stride": 1})
    train = read(kind(settings, "cpu", cache), data.train, cache)
    return train, read(Weighed(every_window, "cpu", cache), data.test, cache)


def correct(build, settings, train, test, seed):
    labels = sorted({example.label for example, _ in train})
    lessons = [Lesson(labels.index(e.label), len(each), lambda epoch, each=each: each) for e, each in train if each]
    settings, network = settings.model_copy(update={"seed": seed}), build(len(labels))
    network.load_state_dict(finish(fit(partial(build, len(labels)), lessons, [], settings)).weights)
    return sum(
        labels[np.argmax([w["weight"] for w in each] @ probabilities(network.eval(), each, "cpu"))] == example.label
        for example, each in test
        if each
    )


def report(name, counts, total):
    print(f"{name:28}{np.mean(counts) / total:6.1%}   {counts} of {total}", flush=True)


def compare_two_stream(data, cache):
    settings = TwoStreamSettings(**SMALL)
    parts = read_parts(TwoStreamEveryFusion, settings, data, cache)

    def chosen(window, names, synchronous):
        def middle(vectors):
            each = vectors.reshape(settings.segments, -1, vectors.shape[-1])
            return each[:, each.shape[1] // 2]

        sequences = {name: middle(window[name]) if synchronous else window[name] for name in names}
        return {**sequences, "weight": window.get("weight", np.array(1))}

    for names in (["rgb"], ["flow"], ["early"], ["sum"], ["max"], ["mean"], ["rgb", "flow"]):
        for synchronous in (True,) if names == ["rgb"] else (True, False):
            train, test = ([(e, [chosen(w, names, synchronous) for w in each]) for e, each in part] for part in parts)
            build = partial(two_stream.Classifier, dict.fromkeys(names, 512), settings=settings)
            counts = [correct(build, settings, train, test, seed) for seed in range(SEEDS_OF_MANY_ROWS)]
            report(f"{' + '.join(names)}, {'' if synchronous else 'a'}synchronous", counts, len(test))


def compare_keyframe_fusion(data, cache):
    train, test = read_parts(KeyframeFusion, KeyframeSettings(), data, cache)
    for fusion in ("image", "video", "early", "late"):
        settings, window = KeyframeSettings(fusion=fusion), train[0][1][0]
        widths = {name: window[name].shape[-1] for name in ([fusion] if fusion in window else ["image", "video"])}
        build = partial(keyframe_fusion.Classifier, widths, settings=settings)
        report(fusion, [correct(build, settings, train, test, seed) for seed in range(SEEDS)], len(test))


def compare_few_shot(data, cache):
    settings = FewShotSettings()
    train, test = read_parts(FewShot, settings, data, cache)
    build, labels = FewShot(settings, "cpu", cache).network, sorted({example.label for example in data.train})

    def draw(seed):
        shuffled = random.Random(seed).sample(train, len(train))
        return [each for label in labels for each in [pair for pair in shuffled if pair[0].label == label][:SHOTS]]

    report("every clip", [correct(build, settings, train, test, seed) for seed in range(SEEDS)], len(test))
    report(
        f"{SHOTS} clips a label", [correct(build, settings, draw(seed), test, 0) for seed in range(DRAWS)], len(test)
    )


if __name__ == "__main__":
    compare = {
        "two-stream": compare_two_stream,
        "keyframe-fusion": compare_keyframe_fusion,
        "few-shot": compare_few_shot,
    }
    with TemporaryDirectory() as scratch:
        compare[sys.argv[1]](read_data_set(Path(sys.argv[2]), Path(scratch)), Path(sys.argv[3]))
