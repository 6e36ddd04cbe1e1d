"""A result as JSON, written piece by piece: the frames of a long clip would not fit in memory."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from ml.architectures import Pipeline
from ml.model import Model
from ml.result import NOTHING_YET, build_result, clip_facts
from ml.types import Event, Frame, ModelName, Options, Result
from ml.video.decode import Video

_compact = partial(json.dumps, separators=(",", ":"))


def json_pieces(batches: Iterable[list[Frame]], rest: Callable[[], Result]) -> Iterator[str]:
    """The frames come first, since the rest of the result may be known only after the last of them."""
    yield '{"frames":['
    for number, frames in enumerate(filter(None, batches)):
        yield ("," if number else "") + _compact(frames)[1:-1]
    yield "]," + _compact({key: value for key, value in rest().items() if key != "frames"})[1:]


def write_result(target: Path, path: Path, model: Model, pipeline: Pipeline, options: Options) -> Result:
    """Analyse the clip at `path`, and give the result without its frames.

    An interrupted run leaves the earlier result or none, never half of one.
    """
    video = Video(path, options.fps)
    name, facts, summary = ModelName(name=model.name, version=model.version), clip_facts(path, video), NOTHING_YET
    events: dict[int, Event] = {}

    def batches() -> Iterator[list[Frame]]:
        nonlocal summary
        for update in pipeline.run(video, options):
            events.update((event["id"], event) for event in update.events)
            summary = update.summary
            yield update.frames

    def rest() -> Result:
        return build_result(name, facts, summary, [], events.values())

    draft = target.with_suffix(".part")
    try:
        with draft.open("w") as file:
            file.writelines(json_pieces(batches(), rest))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return rest()
