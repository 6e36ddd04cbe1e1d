"""The picture at one moment of a playback copy, for a thumbnail."""

from pathlib import Path

from ml.video.picture import Size, fit
from ml.video.seek import pictures_from
from ml.video.stills import KEPT_PIXELS, Still


def still_at(playback: Path, clip_size: Size, t: float) -> Still | None:
    size = fit(clip_size, min(KEPT_PIXELS, clip_size[0] * clip_size[1]))
    for picture in pictures_from(playback, t):
        return Still(picture.t, picture.rgb(size), size[0] / clip_size[0])
    return None
