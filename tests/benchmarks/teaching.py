"""`rescue` before and after teaching, on sources that it was not taught from.

    .venv/bin/python -m tests.benchmarks.teaching [CACHE_FILE]

It prints the table of docs/teaching.md, and on stderr each answer. Both versions run whole, but a network's output
for an input is computed once, so this says nothing of speed. A cache file keeps those outputs for the next run.
"""

import hashlib
import json
import shelve
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ml.model import Model
from ml.registry import MODELS
from ml.training.examples import Example
from ml.training.excerpt import Excerpt
from ml.training.metrics import NOTHING
from ml.training.progress import finish
from ml.training.teaching import teach
from ml.types import RESCUE_ACTIONS, Options
from ml.vision import runtime
from tests.benchmarks.outside import FOOTAGE, truth

FOLDS = 3
OWN_LABELS = ("Archery", "BabyCrawling", "BalanceBeam", "BaseballPitch", "Basketball", "ApplyEyeMakeup")
CARE, OWN, ALIKE, UNLIKE, CPR = GROUPS = (
    "Photographs of the five care actions",
    "Six labels of a team's own",
    "No action, but like a taught scene",
    "No action, and unlike any taught scene",
    "CPR",
)


def remember_networks(outputs):
    load = cache(lambda path, shape, load=runtime.load_openvino: load(path, list(shape) or None))

    def load_remembering(path, shape=None):
        def run(batch):
            key = hashlib.sha256(f"{path} {batch.shape}".encode() + batch.tobytes()).hexdigest()
            if key not in outputs:
                outputs[key] = load(path, tuple(shape or ()))(batch)
            return outputs[key]

        return run

    runtime.load_openvino = load_remembering


def ucf(part, name, label, end_s):
    """The first clip of each recording."""
    clips = {path.stem[:-4]: path for path in sorted((FOOTAGE / "ucf9" / part / name).iterdir(), reverse=True)}
    return [Example(clips[source], label, source, end_s=end_s) for source in sorted(clips)]


def examples():
    """Those that are always taught, those that are taught in all folds but their own, and those that are only tested.

    Everything from one repository counts as one source.
    """
    sources = {each["file"]: each.get("repo") for each in json.loads((FOOTAGE / "SOURCES.json").read_text())}
    rotated, tested, everyday = [], [], []
    for clip in truth():
        path, source = FOOTAGE / clip["file"], sources.get(clip["file"]) or clip["file"]
        if clip["set"] == "stills":
            rotated.append((CARE, Example(path, clip["present"][0][0], source, end_s=1.0)))
        elif clip["set"] == "rescue" and clip.get("rescue") is False:
            rotated.append((ALIKE, Example(path, NOTHING, source, end_s=4.0)))
        elif clip.get("rescue") is False:
            everyday.append((UNLIKE, Example(path, NOTHING, source, end_s=2.0)))
        elif path.stem in ("home-practice-front", "osu-class"):
            tested.append((CPR, Example(path, "cpr", source, end_s=6.0)))
    tested += everyday[::5]
    tested += [(OWN, each) for name in OWN_LABELS for each in ucf("test", name, name, 2.0)]
    tested += [(UNLIKE, each) for each in ucf("test", "BandMarching", NOTHING, 2.0)]
    tested += [(ALIKE, each) for each in ucf("test", "ApplyLipstick", NOTHING, 2.0)]
    return [each for name in OWN_LABELS for each in ucf("train", name, name, 4.0)[:5]], rotated, tested


def analyse(pipeline, example):
    """Each scene label's best status, and everything that teaching must leave as it is."""
    updates = list(pipeline.run(Excerpt(example), Options()))
    events = {event["id"]: event for update in updates for event in update.events}.values()
    of_scene = [event for event in events if event["label"] in (*RESCUE_ACTIONS, *OWN_LABELS)]
    others = [{**event, "id": 0} for event in events if event not in of_scene]
    people = [frame["people"] for update in updates for frame in update.frames]
    statuses = {e["label"]: e["status"] for e in sorted(of_scene, key=lambda event: event["status"] == "likely")}
    return statuses, (people, others, updates[-1].summary["cpr"])


def counts(label, statuses):
    wrong = [status for said, status in statuses.items() if said != label]
    return statuses.get(label) == "likely", label in statuses, "likely" in wrong, bool(wrong)


def main(scratch):
    always, rotated, tested = examples()
    # The photographs are listed by label, so a label's sources fall into different folds.
    in_turn = list(dict.fromkeys(e.source for _, e in sorted(rotated, key=lambda pair: pair[0] != CARE)))
    untaught, rows, unchanged = MODELS["rescue"].load("cpu"), defaultdict(list), []
    for fold in range(FOLDS):
        held = [pair for pair in rotated if pair[1].source in in_turn[fold::FOLDS]] + tested[fold::FOLDS]
        held_sources = {example.source for _, example in held}
        lessons = always + [example for _, example in rotated if example.source not in held_sources]
        assert not held_sources & {example.source for example in lessons}
        finish(teach(MODELS["rescue"], lessons, scratch / str(fold), "cpu"))
        model = Model.read(scratch / str(fold))
        print(model.card["parts"][-1], file=sys.stderr)
        taught = model.load("cpu")
        for group, example in held:
            (before, kept), (after, still) = analyse(untaught, example), analyse(taught, example)
            rows[group].append((counts(example.label, before), counts(example.label, after)))
            unchanged.append(kept == still)
            print(example.path.stem, example.label, before, after, file=sys.stderr, flush=True)
    print(
        "| Test clips | Clips | Right, likely | Right, at least possible | Wrong, likely | Wrong, at least possible |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for group in GROUPS:
        cells = [" → ".join(str(sum(row[side][at] for row in rows[group])) for side in (0, 1)) for at in range(4)]
        print("|", " | ".join([group, str(len(rows[group])), *cells]), "|")
    print(f"People, their events, alerts and compressions are identical in {sum(unchanged)} of {len(unchanged)} clips.")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, shelve.open([*sys.argv[1:], f"{folder}/outputs"][0]) as remembered:
        remember_networks(remembered)
        main(Path(folder))
