"""The one training loop."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ml.errors import BadOptions
from ml.settings.training import TrainingSettings
from ml.training.design import Features
from ml.training.features import stacked
from ml.training.metrics import LEAST_PROBABILITY, Epoch
from ml.training.progress import Progress, Stage, Work
from ml.vision.runtime import Array

# Windows arrive example by example, and are shuffled this many batches at a time, so that memory stays bounded.
SHUFFLED_BATCHES = 16
LONGEST_GRADIENT = 5.0  # an LSTM's gradients can explode


@dataclass(frozen=True)
class Lesson:
    """One example, as the loop sees it."""

    label: int
    count: int  # of its windows
    windows: Callable[[int | None], Iterable[Features]]  # for an epoch; for None, without augmentation


@dataclass(frozen=True)
class Fitted:
    weights: dict[str, Tensor]
    epoch: int  # that the weights are from
    epochs: list[Epoch]


def probabilities(network: nn.Module, windows: list[Features], device: str) -> Array:
    """For each window, the probability of each label."""
    with torch.inference_mode(), _mixed_precision(device):
        found: Array = network(_tensors(windows, device))[0].float().softmax(-1).cpu().numpy()
    return found


def fit(
    build: Callable[[], nn.Module],
    lessons: Sequence[Lesson],
    validation: Sequence[Lesson],
    settings: TrainingSettings,
    device: str = "cpu",
    checkpoint: Path | None = None,
    stop_at: int | None = None,
) -> Work[Fitted]:
    """Keeps the epoch with the lowest validation loss, or the last one when there is no validation part.

    Each epoch is saved to `checkpoint`. A run that finds one goes on from it, and ends with the same weights.
    `stop_at` ends the schedule early, to repeat on more data a run whose best epoch is known.
    """
    torch.manual_seed(settings.seed)
    trainer = _Trainer(build().to(device), lessons, settings, device)
    epochs: list[Epoch] = []
    best = None
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        epochs, best = saved["epochs"], saved["best"]
        for name, part in trainer.parts.items():
            part.load_state_dict(saved[name])
    stage: Stage = "refitting" if stop_at else "training"
    total = stop_at or settings.epochs
    for number in range(len(epochs), total):
        for share in trainer.epoch(number):
            yield Progress(stage, number, total, (number + share) / total, tuple(epochs))
        (loss, accuracy), held = trainer.scores(), _validate(trainer.network, validation, settings.batch_size, device)
        epochs.append(
            Epoch(epoch=number + 1, loss=loss, accuracy=accuracy, validation_loss=held[0], validation_accuracy=held[1])
        )
        if _best_epoch(epochs) == number + 1:
            best = deepcopy(trainer.network.state_dict())
        if checkpoint:
            states = {name: part.state_dict() for name, part in trainer.parts.items()}
            torch.save({"epochs": epochs, "best": best, **states}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    yield Progress(stage, total, total, 1.0, tuple(epochs))
    assert best is not None
    return Fitted({name: tensor.cpu().contiguous() for name, tensor in best.items()}, _best_epoch(epochs), epochs)


def _best_epoch(epochs: list[Epoch]) -> int:
    return min(reversed(epochs), key=lambda epoch: epoch["validation_loss"] or 0.0)["epoch"]


class _Trainer:
    def __init__(self, network: nn.Module, lessons: Sequence[Lesson], settings: TrainingSettings, device: str) -> None:
        self.network, self._lessons, self._settings, self._device = network, lessons, settings, device
        rates: dict[str, Any] = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
        self._optimizer = (
            torch.optim.SGD(network.parameters(), momentum=0.9, **rates)
            if settings.optimizer == "sgd"
            else torch.optim.AdamW(network.parameters(), fused=True, **rates)
        )
        self._scaler = torch.GradScaler(device, enabled=device == "cuda")
        self.parts: dict[str, Any] = {"network": network, "optimizer": self._optimizer, "scaler": self._scaler}
        counts = np.bincount([lesson.label for lesson in lessons], [lesson.count for lesson in lessons])
        self._windows = int(counts.sum())
        # Every label weighs the same, however much footage it has.
        self._weights = torch.tensor(counts.mean() / counts.clip(1), dtype=torch.float32, device=device)
        self._seen, self._loss, self._correct = 0, 0.0, 0

    def epoch(self, number: int) -> Iterator[float]:
        """Yields the share done after each batch."""
        for group in self._optimizer.param_groups:
            group["lr"] = self._settings.learning_rate * (1 + math.cos(math.pi * number / self._settings.epochs)) / 2
        random = np.random.default_rng([self._settings.seed, number])
        self._seen, self._loss, self._correct = 0, 0.0, 0
        self.network.train()
        for batch in self._batches(number, random):
            # Other work may use torch's generator while this is paused.
            torch.manual_seed(int(random.integers(2**32)))
            self._step([window for window, _ in batch], torch.tensor([label for _, label in batch]).to(self._device))
            yield min(self._seen / self._windows, 1.0)
        self.network.eval()

    def scores(self) -> tuple[float, float]:
        """The last epoch's loss and accuracy."""
        return self._loss / self._seen, self._correct / self._seen

    def _batches(self, epoch: int, random: np.random.Generator) -> Iterator[list[tuple[Features, int]]]:
        lessons = (self._lessons[index] for index in random.permutation(len(self._lessons)))
        windows = ((window, lesson.label) for lesson in lessons for window in lesson.windows(epoch))
        size = self._settings.batch_size
        while pool := list(islice(windows, size * SHUFFLED_BATCHES)):
            for picks in np.array_split(random.permutation(len(pool)), math.ceil(len(pool) / size)):
                yield [pool[pick] for pick in picks]

    def _step(self, windows: list[Features], labels: Tensor) -> None:
        with _mixed_precision(self._device):
            outputs = self.network(_tensors(windows, self._device))
        smoothing = self._settings.label_smoothing
        losses = [cross_entropy(each.float(), labels, reduction="none", label_smoothing=smoothing) for each in outputs]
        loss = (torch.stack(losses).sum(0) * self._weights[labels]).mean()
        if not loss.isfinite():
            raise BadOptions("Training diverged: the loss is no longer a number. Lower learning_rate.")
        self._optimizer.zero_grad()
        self._scaler.scale(loss).backward()  # type: ignore[no-untyped-call]
        self._scaler.unscale_(self._optimizer)
        nn.utils.clip_grad_norm_(self.network.parameters(), LONGEST_GRADIENT)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._seen += len(labels)
        self._loss += cross_entropy(outputs[0].detach().float(), labels, reduction="sum").item()
        self._correct += int((outputs[0].argmax(1) == labels).sum())


def _validate(
    network: nn.Module, lessons: Sequence[Lesson], batch_size: int, device: str
) -> tuple[float, float] | tuple[None, None]:
    """Loss and accuracy, with each example judged by the mean of its windows."""
    if not lessons:
        return None, None
    sums = [np.zeros(1)] * len(lessons)
    windows = ((index, window) for index, lesson in enumerate(lessons) for window in lesson.windows(None))
    while batch := list(islice(windows, batch_size)):
        for (index, _), found in zip(batch, probabilities(network, [each for _, each in batch], device), strict=True):
            sums[index] = sums[index] + found
    scores, labels = np.stack(sums), np.array([lesson.label for lesson in lessons])
    chances = scores[np.arange(len(labels)), labels] / scores.sum(1)
    return float(-np.log(chances.clip(LEAST_PROBABILITY)).mean()), float((scores.argmax(1) == labels).mean())


def _tensors(windows: list[Features], device: str) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in stacked(windows).items()}


def _mixed_precision(device: str) -> torch.autocast:
    return torch.autocast(device, torch.float16, enabled=device == "cuda")
