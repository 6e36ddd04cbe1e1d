"""From a data set to a measured model bundle, for every trainable architecture."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from safetensors.torch import save_file

from ml.architectures import ARCHITECTURES
from ml.digests import digest
from ml.errors import BadVideo
from ml.model import MANIFEST, WEIGHTS, Model
from ml.pipelines.trained import TrainedPipeline
from ml.training.cards import measured_card, trained_card
from ml.training.datasets import require_enough
from ml.training.design import SUPPLIED, Design
from ml.training.evaluation import Evaluation, evaluate
from ml.training.examples import Example, Skipped
from ml.training.features import FeatureCache
from ml.training.loop import Fitted, Lesson, fit
from ml.training.plan import Plan
from ml.training.progress import Progress, Work, within
from ml.training.sources import split_by_source
from ml.types import Device
from ml.vision.runtime import torch_device

UNFINISHED = ".onscene-unfinished"  # a folder in the output, with the checkpoints and the draft of the bundle
# Roughly where reading, training and refitting end, as shares of the whole.
READ, TRAINED, REFITTED = 0.55, 0.7, 0.75


@dataclass(frozen=True)
class Trained:
    model: Model
    epoch: int  # that was kept
    evaluation: Evaluation | None  # on the test part, if there is one
    skipped: list[Skipped]  # besides those that the data set lists


def train(plan: Plan, out: Path, cache: Path, device: Device = "auto") -> Work[Trained]:
    """Write the bundle to `out`. Features are kept under `cache`.

    Called again with the same plan and folders, it goes on from the last finished epoch. A model that is already
    in `out` stays as it is until the new one is complete.
    """
    draft = out / UNFINISHED
    draft.mkdir(parents=True, exist_ok=True)
    (draft / SUPPLIED).unlink(missing_ok=True)
    kind: type[Design[Any]] = resolve_name(ARCHITECTURES[plan.architecture].design)
    design = kind(kind.prepare(plan.settings, draft), device, draft)
    features = FeatureCache(design, draft, cache)
    counts, skipped = yield from within(_read(plan.data.train, features), 0, READ)
    examples = [example for example in plan.data.train if example in counts]
    require_enough(examples)
    labels = sorted({example.label for example in examples})
    lessons = {e: Lesson(labels.index(e.label), counts[e], partial(features.windows, e)) for e in examples}
    run = digest(design.settings.model_dump(), device, [(features.key(e), e.label, e.source) for e in lessons])
    fitted = yield from _fit(design, lessons, len(labels), torch_device(device), draft / run)
    save_file(fitted.weights, draft / WEIGHTS)
    model = Model(
        name=plan.name,
        version="1",
        architecture=plan.architecture,
        description=f"The {plan.architecture} architecture, trained on {plan.data.name}.",
        settings=design.settings.model_dump(mode="json"),
        labels=tuple(labels),
        trained_on=tuple(sorted({features.file_digest(example.path) for example in examples})),
        card=trained_card(plan.data.name, examples, design.parts, fitted.epochs),
        folder=draft,
    )
    evaluation = None
    if plan.data.test:
        pipeline = TrainedPipeline(model, device, design)
        evaluation = yield from within(evaluate(model, pipeline, plan.data.test), REFITTED, 1)
        card = measured_card(model.card, labels, evaluation.metrics, f"the test part of {plan.data.name}")
        model, skipped = model.model_copy(update={"card": card}), skipped + evaluation.skipped
    model.write()
    _publish(draft, out)
    return Trained(Model.read(out), fitted.epoch, evaluation, skipped)


def _read(examples: list[Example], features: FeatureCache) -> Work[tuple[dict[Example, int], list[Skipped]]]:
    """How many windows each usable example has, and the examples that have none."""
    counts, skipped = {}, []
    for done, example in enumerate(examples):
        try:
            count = yield from features.fill(example, Progress("reading", done, len(examples), done / len(examples)))
            if not count:
                raise BadVideo("It is too dark, too blurred or too still to learn from.")
            counts[example] = count
        except BadVideo as error:
            skipped.append(Skipped(example.path.name, str(error)))
    yield Progress("reading", len(examples), len(examples), 1.0)
    return counts, skipped


def _fit(design: Design[Any], lessons: dict[Example, Lesson], labels: int, device: str, run: Path) -> Work[Fitted]:
    """Choose the epoch on recordings that are set aside. Then, with `refit`, learn from those as well."""
    settings, build = design.settings, partial(design.network, labels)
    parts = split_by_source(list(lessons), settings.validation_share, settings.seed)
    kept, held = ([lessons[example] for example in part] for part in parts)
    chosen = yield from within(fit(build, kept, held, settings, device, run.with_suffix(".pt")), READ, TRAINED)
    if not (held and settings.refit):
        return chosen
    again = fit(build, kept + held, [], settings, device, run.with_suffix(".refit"), stop_at=chosen.epoch)
    return Fitted((yield from within(again, TRAINED, REFITTED)).weights, chosen.epoch, chosen.epochs)


def _publish(draft: Path, out: Path) -> None:
    """The manifest goes first and comes last, so that it never describes another run's weights."""
    for name in (MANIFEST, SUPPLIED):
        (out / name).unlink(missing_ok=True)
    for name in (SUPPLIED, WEIGHTS, MANIFEST):
        if (draft / name).exists():
            (draft / name).replace(out / name)
    shutil.rmtree(draft)
