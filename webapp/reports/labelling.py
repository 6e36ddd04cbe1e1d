"""MOT and AVA archives for labelling tools. A box kept for somebody who is no longer found is in neither."""

import io
import json
import re
import zipfile
from collections.abc import Mapping
from pathlib import PurePath

from ml import types
from webapp.analyses.models import Analysis
from webapp.reports.frames import corrected_frames
from webapp.reports.tables import events_csv
from webapp.review.corrected import certainty, corrected_version

MOT_CLASSES = ("person", "car")
# An action keeps its number from clip to clip; users' own labels follow these.
AVA_ACTIONS = (*types.PERSON_LABELS, *types.RESCUE_ACTIONS, *types.ALERTS)
NEAR_SECOND_S = 0.5


def mot_archive(analysis: Analysis) -> bytes:
    """Rows are frame, track, left, top, width, height, not ignored, class, visibility. Frames count from 1."""
    rows = []
    last_person = max(analysis.spans.values_list("person", flat=True), default=0)  # cars are numbered after people
    for number, (frame, _) in enumerate(corrected_frames(analysis, corrected_version(analysis)), 1):
        boxes = [(person["id"], 1, person["box"]) for person in _in_view(frame)]
        boxes += [(last_person + 1 + car["id"], 2, car["box"]) for car in frame.get("cars", ())]
        rows += [
            f"{number},{track},{x1},{y1},{x2 - x1},{y2 - y1},1,{kind},1\n" for track, kind, (x1, y1, x2, y2) in boxes
        ]
    return _archive({"gt/gt.txt": "".join(rows), "gt/labels.txt": "\n".join(MOT_CLASSES) + "\n"}, analysis)


def ava_archive(analysis: Analysis) -> bytes:
    """Rows are video, second, the box as shares of the picture, action, person."""
    clip, corrected = analysis.clip, corrected_version(analysis)
    video_id = re.sub(r"[^\w-]+", "_", PurePath(clip.name).stem).lstrip("-") or "clip"
    actions = list(dict.fromkeys([*AVA_ACTIONS, *sorted(event["label"] for event in corrected.events)]))
    rows, second = [], 0
    for frame, events in corrected_frames(analysis, corrected):
        if frame["t"] < second:
            continue
        second = int(frame["t"]) + 1
        if frame["t"] % 1 > NEAR_SECOND_S:
            continue
        for person in _in_view(frame):
            firm = (event for event in events if event["person"] == person["id"] and certainty(event) != "possible")
            labels = {person["label"], *(event["label"] for event in firm)} & set(actions)
            sides = (clip.width, clip.height) * 2
            box = ",".join(f"{min(max(at / side, 0), 1):.3f}" for at, side in zip(person["box"], sides, strict=True))
            numbers = sorted(actions.index(label) + 1 for label in labels)
            rows += [f"{video_id},{second - 1:04},{box},{number},{person['id']}\n" for number in numbers]
    names = "".join(
        f"label {{\n  name: {json.dumps(label, ensure_ascii=False)}\n  label_id: {number}\n}}\n"
        for number, label in enumerate(actions, 1)
    )
    files = {"annotations/ava_train_v2.2.csv": "".join(rows), "annotations/ava_action_list_v2.2.pbtxt": names}
    return _archive(files, analysis)


def _in_view(frame: types.Frame) -> list[types.Person]:
    return [person for person in frame["people"] if "last_seen_s" not in person]


def _archive(files: Mapping[str, str], analysis: Analysis) -> bytes:
    """Neither format can hold an action of the whole scene, a gap or a confirmation, so the events go with it."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        archive.writestr("events.csv", events_csv(analysis))
    return packed.getvalue()
