"""Teaching `rescue`: a few-shot head on the embedding that it makes of every window anyway."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ml.actions.taught import Taught
from ml.digests import file_digest
from ml.errors import BadVideo
from ml.model import Card, Model
from ml.pipelines.few_shot import fit_head
from ml.settings.few_shot import FewShotSettings
from ml.training.examples import Example, Skipped
from ml.training.excerpt import Excerpt
from ml.training.metrics import NOTHING
from ml.training.progress import Progress, Work, within
from ml.training.syllabus import Syllabus
from ml.types import RESCUE_ACTIONS, Device
from ml.vision.embeddings import SIGLIP, Embedder
from ml.vision.motion import samples
from ml.vision.runtime import Array
from ml.vision.windows import WINDOW_S, Window, Windows

# A handful of examples make one batch, so an epoch is one step, and the usual settings would leave the head unsure.
FITTING = FewShotSettings.model_validate(
    {"optimizer": "adamw", "epochs": 100, "learning_rate": 0.03, "weight_decay": 0.1, "label_smoothing": 0.05}
)
MOST_WINDOWS = 6  # of one example; more of the same scene teach little
# Products of embeddings. Unrelated scenes give about 0.6, one action in two places 0.8, and one room 0.95.
LEAST_REACH = 0.78
SLACK = 0.05
READ = 0.9  # the share of the work that is reading
MARK = "Taught"  # begins each line that teaching adds to a card


def teach(parent: Model, examples: Sequence[Example], out: Path, device: Device) -> Work[list[Skipped]]:
    """Write `parent` with a new head, in place of any that it has, to the new folder `out`."""
    Syllabus.of(example.label for example in examples).check()
    seen, skipped = yield from within(_embed(examples, Embedder(SIGLIP, device)), 0, READ)
    taught = yield from within(learn(seen), READ, 1)
    shutil.copytree(parent.folder, out, copy_function=shutil.copyfile)
    out.chmod(0o700)  # an installed package may be read-only
    taught.write(out)
    own = {
        "labels": taught.labels,
        "trained_on": tuple(sorted(map(file_digest, {example.path for example in seen}))),
        "card": _card(parent.card, Syllabus.of(example.label for example in seen), len({e.source for e in seen})),
    }
    parent.model_copy(update={**own, "folder": out}).write()
    return skipped


def learn(seen: dict[Example, Array]) -> Work[Taught]:
    """From the embeddings of each example's windows, one a row."""
    syllabus = Syllabus.of(example.label for example in seen)
    syllabus.check()
    order = syllabus.heard + syllabus.rivals
    embeddings = np.vstack(list(seen.values())).astype(np.float32)
    rows = np.array([order.index(example.label) for example, windows in seen.items() for _ in windows])
    head = yield from fit_head(embeddings, rows.tolist(), FITTING)
    reaches = [
        LEAST_REACH if label == NOTHING else _reach([windows for e, windows in seen.items() if e.label == label])
        for label in syllabus.heard
    ]
    return Taught(tuple(syllabus.heard), head, embeddings, rows, np.array(reaches))


def _reach(examples: list[Array]) -> float:
    """About as near as a label's examples are to each other. Those of one fixed camera reach no further than it."""
    nearest = [(own @ np.vstack(examples[:at] + examples[at + 1 :]).T).max(1).mean() for at, own in enumerate(examples)]
    return max(float(np.median(nearest)) - SLACK, LEAST_REACH)


def _embed(examples: Sequence[Example], embedder: Embedder) -> Work[tuple[dict[Example, Array], list[Skipped]]]:
    seen, skipped = {}, []
    for done, example in enumerate(examples):
        embeddings = []
        try:
            for window in _chosen_windows(example):
                if window:
                    embeddings.append(embedder.pictures(window.still(None)))
                yield Progress("reading", done, len(examples), done / len(examples))
            if not embeddings:
                raise BadVideo("It is too dark or too blurred to learn from.")
            seen[example] = np.stack(embeddings)
        except BadVideo as error:
            skipped.append(Skipped(example.path.name, str(error)))
    return seen, skipped


def _chosen_windows(example: Example) -> Iterator[Window | None]:
    """Cut as an analysis cuts them, and spread over the example. None stands for one that is passed over."""
    video, windows = Excerpt(example), Windows()
    length_s = (example.end_s or video.claimed_s or 0) - example.start_s
    apart_s = length_s / MOST_WINDOWS if length_s > MOST_WINDOWS * WINDOW_S else 0
    last: Window | None = None
    for sample in samples(video):
        for window in filter(None, (windows.before(sample), windows.add(sample))):
            passed_over = last and (window.start_s - last.start_s < apart_s or window.repeats(last))
            last = last if passed_over else window
            yield None if passed_over else window


def _card(parent: Card, syllabus: Syllabus, recordings: int) -> Card:
    """The parent's figures for people and for the rhythm of CPR still hold. Those for a taught action do not."""

    def inherited(lines: list[str]) -> list[str]:
        return [line for line in lines if not line.startswith(MARK)]

    counts = ", ".join(f"{label} ({syllabus.counts[label]})" for label in syllabus.heard)
    caveats = [f"{MARK} labels are found only in scenes like their examples. Elsewhere only the text prompts are used."]
    if NOTHING not in syllabus.counts:
        caveats.append(f"{MARK} without negative examples: a scene that only looks like an example can give an event.")
    untaught = [action for action in RESCUE_ACTIONS if action not in syllabus.taught]
    rest = f" These keep their text prompts: {', '.join(untaught)}." if untaught else ""
    changed = {*syllabus.taught, "no rescue action"} - {"cpr"}
    return Card(
        measurements=[each for each in parent["measurements"] if each["label"] not in changed],
        caveats=caveats + inherited(parent["caveats"]),
        not_measured=[
            f"{MARK} labels, and false events since teaching. A comparison measures them on a team's own clips.",
            *inherited(parent["not_measured"]),
        ],
        parts=[*inherited(parent["parts"]), f"{MARK} from examples in {recordings} recordings: {counts}.{rest}"],
    )
