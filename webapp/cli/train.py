"""`onscene train` and `onscene evaluate`: a data set in, a model or its scores out, with no server and no database."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import TYPE_CHECKING

import click
from platformdirs import user_cache_path

from ml.errors import OnsceneError
from webapp.cli.options import device_option

if TYPE_CHECKING:
    from ml.training.evaluation import Evaluation
    from ml.training.examples import DataSet, Skipped
    from ml.training.progress import Progress
    from ml.types import Device

REPORT_EVERY_S = 5.0
FOLDER = click.Path(file_okay=False, path_type=Path)
data_set_argument = click.argument("dataset", type=click.Path(path_type=Path))


def _pairs(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [each for each in given if "=" not in each]:
        raise click.BadParameter(f"{wrong[0]!r} is not KEY=VALUE.")
    return dict(each.split("=", 1) for each in given)


@click.command()
@data_set_argument
@click.option(
    "--architecture", required=True, metavar="NAME", help="few-shot, two-stream, keyframe-fusion or saliency."
)
@click.option("--out", required=True, type=FOLDER, help="Folder for the model, which is named after it.")
@click.option("--set", "values", multiple=True, metavar="KEY=VALUE", callback=_pairs, help="Such as preset=paper.")
@click.option("--cache", type=FOLDER, help="Folder for cached features.  [default: in the user's cache folder]")
@device_option
def train(
    dataset: Path, architecture: str, out: Path, values: dict[str, str], cache: Path | None, device: "Device"
) -> None:
    """Train a model on DATASET and measure it on the test part. Run it again to resume."""
    from ml.training.plan import Plan, training_settings
    from ml.training.progress import finish

    with _explained():
        training_settings(architecture, values)
        with _data_set(dataset) as data:
            plan = Plan.checked(out.resolve().name, architecture, values, data)
            from ml.training.train import train  # after the checks, because importing torch takes seconds

            cache = cache or user_cache_path("onscene", appauthor=False) / "features"
            trained = finish(train(plan, out, cache, device), _Reporter())
    _list(trained.skipped)
    click.echo(_table(trained.evaluation) if trained.evaluation else trained.model.card["not_measured"][0])
    click.echo(f"{click.format_filename(out)}: {', '.join(trained.model.labels)}; from epoch {trained.epoch}")


@click.command()
@data_set_argument
@click.option("--model", "model_name", required=True, metavar="NAME_OR_DIR", help="A built-in model, or a folder.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@device_option
def evaluate(dataset: Path, model_name: str, as_json: bool, device: "Device") -> None:
    """Measure a model on DATASET's test part, or on all of it if it has none."""
    from ml.registry import open_model
    from ml.training.evaluation import evaluate, unseen
    from ml.training.progress import finish

    with _explained():
        model = open_model(model_name)
        with _data_set(dataset) as data:
            listed = data.test or data.train
            examples = unseen(listed, model)
            if not examples:
                click.echo("The model was trained on these clips, so this is not its accuracy on new ones.", err=True)
            elif left_out := len(listed) - len(examples):
                click.echo(f"Left out {left_out} examples from recordings that the model was trained on.", err=True)
            evaluation = finish(evaluate(model, model.load(device), examples or listed), _Reporter())
    _list(evaluation.skipped)
    click.echo(json.dumps(evaluation.metrics) if as_json else _table(evaluation))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (OnsceneError, OSError) as error:
        raise click.ClickException(str(error)) from None


@contextmanager
def _data_set(path: Path) -> Iterator["DataSet"]:
    from ml.training.datasets import read_data_set

    with TemporaryDirectory(prefix="onscene-") as scratch:
        data = read_data_set(path, Path(scratch))
        _list(data.skipped)
        yield data


def _list(skipped: Iterable["Skipped"]) -> None:
    for each in skipped:
        click.echo(f"Skipped {click.format_filename(each.name)}: {each.cause}", err=True)


class _Reporter:
    """A line for each epoch, and otherwise one every few seconds, so that it suits a log as well as a terminal."""

    def __init__(self) -> None:
        self._stage, self._said_at, self._epochs = "", 0.0, 0

    def __call__(self, progress: "Progress") -> None:
        line = f"{progress.fraction:4.0%}  {progress.stage} {progress.done} of {progress.total}"
        if progress.stage == "training" and len(progress.epochs) > self._epochs:
            self._epochs, epoch = len(progress.epochs), progress.epochs[-1]
            line += f": loss {epoch['loss']:.3f}, accuracy {epoch['accuracy']:.1%}"
            if epoch["validation_loss"] is not None:
                line += f"; on validation {epoch['validation_loss']:.3f}, {epoch['validation_accuracy']:.1%}"
        elif progress.stage == self._stage and monotonic() - self._said_at < REPORT_EVERY_S:
            return
        self._stage, self._said_at = progress.stage, monotonic()
        click.echo(line, err=True)


def _table(evaluation: "Evaluation") -> str:
    metrics, confusion = evaluation.metrics, evaluation.metrics["confusion"]
    loss = "" if metrics["loss"] is None else f", loss {metrics['loss']:.3f}"
    names = [f"{number:>2} {label or '(no answer)'}" for number, label in enumerate(confusion["columns"], 1)]
    width = max(map(len, names))
    lines = [
        f"Accuracy {metrics['accuracy']:.1%} ({metrics['correct']} of {metrics['examples']}){loss}, "
        f"at {evaluation.frames_per_s:.0f} frames a second",
        f"{'':{width}}  examples  precision  recall    F1  taken for:"
        + "".join(f"{number:>5}" for number in range(1, len(names) + 1)),
    ]
    for name, each, counts in zip(names, metrics["labels"], confusion["counts"], strict=False):
        precision = "-" if each["precision"] is None else f"{each['precision']:.2f}"
        scores = f"{each['examples']:>10}{precision:>11}{each['recall']:>8.2f}{each['f1']:>6.2f}{'':12}"
        lines.append(f"{name:{width}}{scores}" + "".join(f"{count or '.':>5}" for count in counts))
    return "\n".join(lines + names[len(confusion["rows"]) :])
