"""Putting updates together as one result, the same way for the command line, the API and the pages."""

from collections.abc import Iterable
from pathlib import Path

from ml.digests import file_digest
from ml.types import RESULT_FORMAT, ClipFacts, Event, Frame, Gap, ModelName, Result, Summary
from ml.video.decode import Video

NOTHING_YET = Summary(analysed_s=0.0, gaps=[], main_action=None, cpr=None, looked_for=[], view=None, speeds=None)


def clip_facts(path: Path, video: Video) -> ClipFacts:
    """The duration is the header's claim, or 0 without one; `build_result` replaces it with what was read."""
    return ClipFacts(
        name=path.name,
        sha256=file_digest(path),
        duration_s=round(video.claimed_s or 0.0, 3),
        width=video.width,
        height=video.height,
        timing=video.timing,
    )


def build_result(
    model: ModelName,
    clip: ClipFacts,
    summary: Summary,
    frames: list[Frame],
    events: Iterable[Event],
    unfinished: str | None = None,
) -> Result:
    """`events` are in the order sent. `unfinished` says why the rest of the clip has no labels, such as "cancelled"."""
    gaps = list(summary["gaps"])
    if unfinished:
        gaps.append(
            Gap(start_s=summary["analysed_s"], end_s=max(summary["analysed_s"], clip["duration_s"]), cause=unfinished)
        )
    latest = {event["id"]: event for event in events}
    result = Result(
        format=RESULT_FORMAT,
        model=model,
        clip={**clip, "duration_s": max([summary["analysed_s"], *(gap["end_s"] for gap in gaps)])},
        partial=bool(gaps),
        gaps=gaps,
        main_action=summary["main_action"],
        frames=frames,
        events=sorted(latest.values(), key=lambda event: (event["start_s"], event["id"])),
        cpr=summary["cpr"],
        looked_for=summary["looked_for"],
        view=summary["view"],
        speeds=summary["speeds"],
    )
    if jumps := summary.get("clock_jumps"):
        result["clock_jumps"] = jumps
    return result
