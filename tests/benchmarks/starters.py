"""Trains and measures the three starter models, and writes them into ml/builtin.

    .venv/bin/python -m tests.benchmarks.starters FOOTAGE [ARCHITECTURE]...

They learn only from the labelled spells of `home`, whose MIT terms allow the weights to be shipped.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ml.model import Measurement
from ml.training.cards import measured_card
from ml.training.evaluation import evaluate
from ml.training.examples import DataSet, Example
from ml.training.metrics import measure
from ml.training.plan import Plan
from ml.training.progress import finish
from ml.training.train import train

BUILT_IN = Path(__file__).parents[2] / "ml" / "builtin"
# The spells of lying last a second, so windows are short. There are too few recordings to set any aside.
SHARED = {"window_s": 1.28, "window_stride": 1, "validation_share": 0, "batch_size": 8}
RESNET18 = {**SHARED, "backbone": "resnet18.a1_in1k", "copies": 1}
STARTERS = {
    "two-stream": (RESNET18, "Pictures and optical flow, read by a Bi-LSTM."),
    "keyframe-fusion": ({**RESNET18, "clip_frames": 8}, "Keyframes and short clips, fused."),
    "saliency": ({**SHARED, "epochs": 24}, "The outline of what moves, read by an LSTM."),
}
MEASURED_ON = "labelled spells of UR Fall and KTH"
HOME = "GMDCSA24 by Alam, Sufian, Dutta, Leo and Hameed (MIT)"


def spells(footage, sets, kind="present"):
    clips = [clip for clip in json.loads((footage / "truth.json").read_text()) if clip["set"] in sets]
    return [
        Example(footage / clip["file"], label, clip["file"], *span) for clip in clips for label, *span in clip[kind]
    ]


def make(architecture, footage, cache):
    values, description = STARTERS[architecture]
    plan = Plan.checked(architecture, architecture, values, DataSet(HOME, spells(footage, ["home"]), []))
    model = finish(train(plan, BUILT_IN / architecture, cache, "cpu")).model
    pipeline = model.load("cpu")
    known = [example for example in spells(footage, ["falls", "gait"]) if example.label in model.labels]
    predictions = finish(evaluate(model, pipeline, known)).predictions
    card = measured_card(model.card, model.labels, measure(predictions), MEASURED_ON)
    # UR Fall labels only lying, so saying it of everything there would look right.
    upright = [each for each in spells(footage, ["falls"], "absent") if each.path.name.startswith("fall")]
    alarms = finish(evaluate(model, pipeline, upright)).metrics["correct"]
    figure = f"said of {alarms} of {len(upright)}"
    card["measurements"].append(
        Measurement(label="lying", measured_on="UR Fall, before each fall", clips=len(upright), figure=figure)
    )
    card["caveats"][:0] = [
        "A starter, for trying the architecture. It has seen two people at home, so do not act on what it says.",
        "It has no label for running, so KTH's running is left out of its accuracy.",
    ]
    if architecture == "saliency":
        card["caveats"].append("It labels motion: somebody who keeps still gets no label. It follows one person.")
    card["not_measured"].insert(0, "Rescue footage of any kind.")
    del card["epochs"]
    model.model_copy(update={"description": description, "starter": True, "card": card}).write()
    for each in card["measurements"]:
        print(f"{architecture}, {each['label']}, {each['measured_on']}: {each['figure']}", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or STARTERS:
            make(name, Path(sys.argv[1]), Path(scratch))
