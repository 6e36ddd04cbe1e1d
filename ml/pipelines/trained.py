"""Every trained model: each window gets its top label, and the clip gets the top label of their mean scores."""

from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file

from ml.actions.events import EventLog, Rule
from ml.architectures import ARCHITECTURES
from ml.errors import ModelUnavailable
from ml.model import WEIGHTS, Model
from ml.result import NOTHING_YET
from ml.training.design import Design
from ml.training.evaluation import ScoredUpdate
from ml.training.loop import probabilities
from ml.training.metrics import NOTHING
from ml.training.windows import Window, windows
from ml.types import BY_IMPORTANCE, Device, Frame, Options, Summary, Update
from ml.video.decode import Video
from ml.vision.quality import QualityGaps
from ml.vision.runtime import Array, torch_device

RULE = Rule(join_s=0.5, likely_s=1.5)
LIKELY = 0.7  # more than twice as probable as all the other labels together
# However a data set spells them, these are the labels that the inbox ranks, and the one that makes no event.
KNOWN: dict[str, str | None] = {**{label: label for label in BY_IMPORTANCE}, NOTHING: None}


class TrainedPipeline:
    def __init__(self, model: Model, device: Device, design: Design[Any] | None = None) -> None:
        """`design` is for a caller that has loaded the frozen networks already."""
        architecture = ARCHITECTURES[model.architecture]
        if not model.labels:
            raise ModelUnavailable(f"The {model.name} model has no labels, so it has not been trained.")
        self._model, self._device = model, torch_device(device)
        self._actions = [KNOWN.get(label.casefold(), label) for label in model.labels]
        self._design: Design[Any] = design or resolve_name(architecture.design)(
            architecture.parse(model.settings), device, model.folder
        )
        self._network = self._design.network(len(model.labels))
        try:
            self._network.load_state_dict(load_file(model.folder / WEIGHTS))
        except (OSError, SafetensorError):
            raise ModelUnavailable(f"The {model.name} model's {WEIGHTS} is missing or damaged.") from None
        except RuntimeError:
            raise ModelUnavailable(f"The {model.name} model's weights do not fit its settings and labels.") from None
        self._network.to(self._device).eval()

    def run(self, video: Video, options: Options) -> Iterator[Update]:
        labels, events, quality = self._model.labels, EventLog(), QualityGaps()
        votes, first_s = np.zeros(len(labels)), np.inf
        for window in windows(video, self._design):
            first_s = min(first_s, window.moments[0].times[0])
            if window.last:
                events.clip_s = video.end_s - first_s
            scores = None
            if values := window.values:
                scores = probabilities(self._network, [self._design.features(values, None)], self._device)[0]
                votes += len(values) * scores
            frames = list(self._label(window, scores, events, quality))
            analysed_s = video.end_s if window.last else frames[-1]["t"]
            summary: Summary = {
                **NOTHING_YET,
                "analysed_s": analysed_s,
                "gaps": sorted(video.gaps + quality.found(video.end_s), key=lambda gap: gap["start_s"]),
                "clock_jumps": list(video.jumps),
                "main_action": self._actions[votes.argmax()] if votes.any() else None,
                "looked_for": list(filter(None, self._actions)),
            }
            mean = dict(zip(labels, (votes / votes.sum()).tolist(), strict=True)) if votes.any() else {}
            progress = 1.0 if window.last else video.progress(analysed_s)
            yield ScoredUpdate(progress, summary, frames, events.changes(), mean)

    def _label(self, window: Window, scores: Array | None, events: EventLog, quality: QualityGaps) -> Iterator[Frame]:
        for moment in window.moments:
            span, action = (moment.times[0], moment.end_s), None
            quality.note(*span, moment.unusable)
            if moment.step and scores is not None and (action := self._actions[scores.argmax()]):
                confidence = float(scores.max())
                # A starter has seen too little for its confidence to mean anything.
                events.note(action, span, RULE, confidence, confidence >= LIKELY and not self._model.starter)
            first, *others = (Frame(t=t, action=action, people=[]) for t in moment.times)
            yield from (cast(Frame, {**first, **moment.step.marks}) if moment.step else first, *others)
