"""Measure the built-in models on ../shared/footage, and write the figures into ml/builtin/ and docs/cards.md.

    .venv/bin/python -m tests.benchmarks.cards RESULTS

RESULTS holds a folder of results for each model. Clips that have no result there are analysed first.
"""

import json
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from ml.registry import MODELS
from ml.types import PERSON_LABELS, Options
from tests.analysed import analyse_file
from tests.benchmarks.outside import FOOTAGE, score, truth

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {
    "falls": "UR Fall",
    "home": "GMDCSA24",
    "gait": "KTH",
    "rescue": "model-labelled first-aid video",
    "stills": "model-labelled photographs",
    "thermal": "thermal video",
    "tracking": "PETS 2009",
    "overhead": "CAVIAR",
}
DESCRIBED_PER_CLASS = 3


@cache
def pipeline(name):
    return MODELS[name].load()


def result(name, clip, out, **options):
    path = out / f"{clip.stem}.json"
    if not path.exists():
        out.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(analyse_file(clip, MODELS[name], pipeline(name), Options(**options))))
    return json.loads(path.read_text())


def observations(name, out, sets):
    """For each figure, the values that each clip gave, with the clip."""
    seen = defaultdict(list)
    for clip in (clip for clip in truth() if clip["set"] in sets):
        result(name, FOOTAGE / clip["file"], out)
        own = defaultdict(list)
        for key, value in score().observe({k: v for k, v in clip.items() if k != "calibration"}, FOOTAGE, out):
            own[key].append(value)
        spells = [label for label, _, _ in clip["present"] if label in score().ACTIONS]
        for label, found in zip(spells, own["action_found"], strict=True):
            own[f"found {label}"].append(found)
        for key, values in own.items():
            seen[key].append((clip, values))
    return seen


def row(label, seen, wording, *keys):
    clips = {clip["file"]: clip["set"] for key in keys for clip, _ in seen[key]}
    sources = [source for name, source in SOURCES.items() if name in clips.values()]
    values = [[value for _, own in seen[key] for value in own] for key in keys]
    figures = map(score().summarise, keys, values)
    shown = sum(any(each[0] == label for each in clip["present"]) for clip in truth() if clip["file"] in clips)
    only = (
        f", of which {shown} clips show it"
        if 0 < shown < len(clips)
        else " only"
        if sources == [SOURCES["stills"]]
        else ""
    )
    return {
        "label": label,
        "measured_on": ", ".join(sources) + only,
        "clips": len(clips),
        "figure": wording.format(*figures, spells=len(values[0])),
    }


def people_rows(seen, labels):
    lying = "F1 {:.2f}; {:.0%} of spells raise a likely event; {:.0%} of clips where nobody lies raise one"
    return [
        row("lying", seen, lying, "down_f1", "down_found", "down_false"),
        *(row(label, seen, "recall {:.2f}", f"posture_recall {label}") for label in labels if label != "lying"),
        row("lying, thermal", seen, "F1 {:.2f}", "thermal_down_f1"),
        row("person, thermal", seen, "boxed {:.0%} of the time", "thermal_found"),
        row("person, from above", seen, "{:.0%} of boxes found", "overhead_found"),
        row("identity", seen, "MOTA {:.2f}, IDF1 {:.2f}", "mota", "idf1"),
        row("speed", seen, "mean error {:.1f} km/h without calibration", "speed_error"),
    ]


def care_rows(seen):
    return [
        row("cpr", seen, "F1 {:.2f}", "cpr_f1"),
        row("cpr rate", seen, "mean error {:.1f} a minute", "cpr_rate_error"),
        *(
            row(label, seen, "the best guess in {:.0%} of {spells} spells", f"found {label}")
            for label in score().ACTIONS
        ),
        row(
            "no rescue action",
            seen,
            "{:.0%} get a likely one; {:.0%} at least a possible one",
            "action_false",
            "action_doubt",
        ),
    ]


def describe_rows(out):
    """Each clip is asked about all nine classes, and then about the eight that it is not."""
    classes = {re.sub(r"(?<=.)([A-Z])", r" \1", f.name).lower(): f for f in sorted((FOOTAGE / "ucf9/test").iterdir())}
    right, misled = [], []
    for label, folder in classes.items():
        clips = sorted(folder.iterdir())
        for clip in clips[:: len(clips) // DESCRIBED_PER_CLASS][:DESCRIBED_PER_CLASS]:
            events = result("describe", clip, out, labels=tuple(classes))["events"]
            right.append(max(events, key=lambda event: event["confidence"], default={}).get("label") == label)
        others = tuple(other for other in classes if other != label)
        misled.append(result("describe", clips[0], out / "absent", labels=others)["main_action"] is not None)
    source = "nine UCF101 classes, typed as their names"
    return [
        {"label": label, "measured_on": source, "clips": len(values), "figure": wording.format(np.mean(values))}
        for label, values, wording in (
            ("one of your labels", right, "the best guess in {:.0%} of clips"),
            ("none of these", misled, "{:.0%} get a likely label when theirs is left out"),
        )
    ]


def page():
    lines = [
        "# Model cards",
        "",
        "The same cards are shown where a model is chosen. [Accuracy](accuracy.md) gives the method and the credits.",
        "`python -m tests.benchmarks.cards` writes this page.",
    ]
    for name, model in MODELS.items():
        card = model.card
        lines += [
            "",
            f"## {name}",
            "",
            model.description,
            "",
            "| Label | Measured on | Clips | Figure |",
            "|---|---|---|---|",
        ]
        lines += ["| {label} | {measured_on} | {clips} | {figure} |".format(**each) for each in card["measurements"]]
        for title, key in (("Bear in mind", "caveats"), ("Not measured", "not_measured"), ("Built from", "parts")):
            lines += ["", f"{title}:", "", *(f"- {text}" for text in card[key])]
    return "\n".join(lines) + "\n"


def main(results):
    # `rescue` labels people with the very code of `people`, so one run measures both.
    rescue = observations("rescue", results / "rescue", SOURCES)
    paper = observations("people-paper", results / "people-paper", set(SOURCES) - {"stills"})
    measured = {
        "rescue": care_rows(rescue) + people_rows(rescue, PERSON_LABELS),
        "people": people_rows(rescue, PERSON_LABELS),
        "people-paper": people_rows(paper, PERSON_LABELS[:4]),
        "describe": describe_rows(results / "describe"),
    }
    for name, rows in measured.items():
        MODELS[name].card["measurements"] = rows
        MODELS[name].write()
    (ROOT / "docs" / "cards.md").write_text(page())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
