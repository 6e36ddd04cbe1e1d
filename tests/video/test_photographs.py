from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageOps

from ml.video.decode import Video
from ml.video.playback import write_playback
from tests.clips import SIZE, marked_corner, picture


def jpeg(size=SIZE, **options):
    data = BytesIO()
    Image.fromarray(picture(3, size)).save(data, "JPEG", **options)
    return data.getvalue()


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_and_its_playback_copy_are_one_frame_the_right_way_up(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(picture(3)).save(tmp_path / name, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(tmp_path / name))
    list(write_playback(Video(tmp_path / name), tmp_path / "copy.mp4"))
    for video in (Video(tmp_path / name), Video(tmp_path / "copy.mp4")):
        (only,) = video.pictures()
        assert (video.size, video.claimed_s, video.end_s, video.gaps) == (upright.size, 1, 1, [])
        assert marked_corner(only.rgb(video.size)) == marked_corner(np.array(upright))


@pytest.mark.parametrize("kind", ["preview after it", "film after it", "uneven density"])
def test_what_a_phone_adds_to_a_photograph_is_ignored(tmp_path, clip, kind):
    data = {
        "preview after it": jpeg() + jpeg((80, 48)),
        "film after it": jpeg() + clip.read_bytes(),
        "uneven density": jpeg(dpi=(72, 300)),
    }
    (tmp_path / "a.jpg").write_bytes(data[kind])
    video = Video(tmp_path / "a.jpg")
    assert (len(list(video.pictures())), video.size, video.gaps) == (1, SIZE, [])


def test_motion_jpeg_is_not_cut_down_to_its_first_frame(tmp_path):
    (tmp_path / "a.mjpeg").write_bytes(jpeg((1280, 720)) * 5)
    assert len(list(Video(tmp_path / "a.mjpeg").pictures())) == 5


def test_a_photograph_that_is_cut_short_is_shown_with_a_gap(tmp_path):
    whole = jpeg((640, 480))
    (tmp_path / "a.jpg").write_bytes(whole[: len(whole) // 2])
    video = Video(tmp_path / "a.jpg")
    assert len(list(video.pictures())) == 1
    assert video.gaps == [{"start_s": 0, "end_s": 1, "cause": "unreadable"}]
