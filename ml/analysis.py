"""Analysing one file from start to finish, for callers that do not stream."""

from pathlib import Path

from ml.architectures import Pipeline
from ml.model import Model
from ml.result import NOTHING_YET, build_result, clip_facts
from ml.types import Event, Frame, Options, Result
from ml.video.decode import Video


def analyse_file(path: Path, model: Model, pipeline: Pipeline, options: Options) -> Result:
    video = Video(path, options.fps)
    frames: list[Frame] = []
    events: list[Event] = []
    summary = NOTHING_YET
    for update in pipeline.run(video, options):
        frames += update.frames
        events += update.events
        summary = update.summary
    return build_result(
        {"name": model.name, "version": model.version}, clip_facts(path, video), summary, frames, events
    )
