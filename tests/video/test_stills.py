import cv2
import numpy as np
import pytest

from ml.video.stills import VideoWithStills
from tests.clips import marked_corner, number_of, write_clip


def watched(path):
    video = VideoWithStills(path)
    assert len(list(video.pictures())) == 30
    return video


def decoded(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)


def test_a_thumbnail_shows_its_moment_the_right_way_up(tmp_path):
    image = decoded(watched(write_clip(tmp_path / "a.mp4", rotation=90)).still_near(1.6, 1, 3).thumbnail())
    assert (number_of(image), marked_corner(image), image.shape[:2]) == (15, "bottom left", (160, 96))


def test_no_picture_from_outside_an_event_stands_for_it(clip):
    assert watched(clip).still_near(1.2, 1.1, 1.3) is None


@pytest.mark.parametrize("box", [(0, 0, 10, 10), (150, 90, 170, 110), (-20, -20, 400, 400), (50, 50, 50, 50)])
def test_a_box_at_or_past_the_edge_still_gives_a_picture(clip, box):
    assert min(decoded(watched(clip).still_near(0, 0, 3).thumbnail(box)).shape[:2]) >= 30
