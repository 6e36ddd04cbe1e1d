"""`onscene analyze`: files in, JSON out, with no server and no database."""

import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ml.errors import ModelUnavailable, OnsceneError
from webapp.cli.options import device_option

if TYPE_CHECKING:
    from ml.types import CameraType, Device, Result


@click.command()
@click.argument("clips", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Folder for the results.")
@click.option("--model", "model_name", metavar="NAME_OR_DIR", help="A built-in model or a folder.  [default: rescue]")
@click.option("--camera", type=click.Choice(["auto", "rgb", "thermal"]), default="auto", show_default=True)
@click.option("--calibration", type=click.Path(path_type=Path), help="JSON file of ground points and danger zones.")
@click.option("--fps", type=float, help="The true capture rate; overrides the file's timing.")
@click.option("--labels", default="", metavar='"a,b"', help="What the describe model looks for.")
@device_option
def analyze(
    clips: tuple[Path, ...],
    out: Path,
    model_name: str | None,
    camera: "CameraType",
    calibration: Path | None,
    fps: float | None,
    labels: str,
    device: "Device",
) -> None:
    """Analyse CLIPS and write OUT/<clip name>.json for each."""
    from ml.calibration import read_calibration
    from ml.registry import DEFAULT_MODEL, MODELS, open_model, split_labels
    from ml.result_file import write_result
    from ml.types import Options
    from ml.video.decode import Video

    try:
        model = open_model(model_name) if model_name else MODELS[DEFAULT_MODEL]
        options = Options(camera, split_labels(labels), fps, read_calibration(calibration) if calibration else None)
        model.check(options)
        out.mkdir(parents=True, exist_ok=True)
    except (OnsceneError, OSError) as error:
        raise click.ClickException(str(error)) from None

    load = cache(model.load)
    failed = False
    for clip, name in zip(clips, result_names(clips), strict=True):
        try:
            Video(clip, fps)  # refuses a bad file before the networks take their time to load
            result = write_result(out / name, clip, model, load(device), options)
        except ModelUnavailable as error:
            raise click.ClickException(str(error)) from None
        except Exception as error:
            cause = error if isinstance(error, OnsceneError | OSError) else f"The analysis failed: {error!r}"
            click.echo(f"{click.format_filename(clip)}: {cause}", err=True)
            failed = True
        else:
            click.echo(f"{click.format_filename(out / name)}: {_in_short(result)}")
    sys.exit(int(failed))


def result_names(clips: Sequence[Path]) -> list[str]:
    """A file name for each clip. Later clips with a stem already used get -2, -3 and so on.

    Letter case is ignored, as it is by the file systems of macOS and of memory cards.
    """
    stems = {clip.stem.casefold() for clip in clips}
    used: set[str] = set()
    names = []
    for clip in clips:
        name, number = clip.stem, 1
        while name.casefold() in used or (number > 1 and name.casefold() in stems):
            number += 1
            name = f"{clip.stem}-{number}"
        used.add(name.casefold())
        names.append(f"{name}.json")
    return names


def _in_short(result: "Result") -> str:
    likely = {event["label"] for event in result["events"] if event["status"] == "likely"}
    possible = {event["label"] for event in result["events"]} - likely
    found = [
        f"{word} {', '.join(sorted(labels))}" for word, labels in (("likely", likely), ("possible", possible)) if labels
    ]
    gaps = ["part of the clip was not analysed"] if result["partial"] else []
    return "; ".join([*(found or ["nothing found, which is not an all-clear"]), *gaps])
