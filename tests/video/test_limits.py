from fractions import Fraction

import numpy as np
import pytest

from ml.video import decode
from ml.video.decode import Video
from ml.video.limits import OverLimit
from tests.clips import write_clip


def test_too_many_pixels_are_refused_before_any_is_decoded(tmp_path):
    path = tmp_path / "a.y4m"
    path.write_bytes(b"YUV4MPEG2 W9000 H9000 F25:1 C420\nFRAME\n")
    with pytest.raises(OverLimit, match="9000 by 9000 pixels, and the limit is 38 megapixels"):
        Video(path)


def test_an_absurd_pixel_shape_counts_as_pixels(tmp_path):
    with pytest.raises(OverLimit, match="17280 by 96"):
        Video(write_clip(tmp_path / "a.mp4", [0], size=(192, 96), pixel_shape=Fraction(90)))


def test_slow_motion_is_read_up_to_the_limit_on_rate(tmp_path):
    options = {"codec": "mjpeg", "pix_fmt": "yuvj420p", "size": (32, 32)}
    assert len({p.t for p in Video(write_clip(tmp_path / "a.avi", fps=1000, **options)).pictures()}) == 30
    with pytest.raises(OverLimit, match="4000 frames a second"):
        Video(write_clip(tmp_path / "b.mov", fps=4000, **options))


def test_a_day_is_read_and_more_is_refused(tmp_path):
    assert Video(write_clip(tmp_path / "a.mkv", np.linspace(0, 86400, 30))).claimed_s > 86400
    with pytest.raises(OverLimit, match="25 hours"):
        Video(write_clip(tmp_path / "b.mkv", np.linspace(0, 100_000, 30)))


def test_a_file_that_hides_its_length_is_read_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(decode, "LONGEST_S", 1.95)
    video = Video(write_clip(tmp_path / "a.mkv", muxing={"live": "1"}))
    assert len(list(video.pictures())) == 20
    assert [(gap["start_s"], gap["cause"]) for gap in video.gaps] == [(2, "past the limit on length")]
