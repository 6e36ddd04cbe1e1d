import socket
from fractions import Fraction

import numpy as np
import pytest

from ml.errors import BadVideo
from ml.video.decode import Video
from tests.clips import marked_corner, number_of, write_clip

TENTHS = [number / 10 for number in range(30)]


def times(video):
    return [picture.t for picture in video.pictures()]


def first_image(video):
    return next(video.pictures()).rgb(video.size)


def test_every_frame_comes_once_in_order(clip):
    video = Video(clip)
    assert [(p.t, number_of(p.rgb(video.size))) for p in video.pictures()] == list(zip(TENTHS, range(30), strict=True))
    assert (video.size, video.timing, video.end_s, video.gaps) == ((160, 96), "file", 3.0, [])


@pytest.mark.parametrize(
    ("rotation", "mirror", "size", "corner"),
    [
        (90, False, (96, 160), "bottom left"),
        (180, False, (160, 96), "bottom right"),
        (270, False, (96, 160), "top right"),
        (0, True, (160, 96), "top right"),
        (90, True, (96, 160), "bottom right"),
        (180, True, (160, 96), "bottom left"),
        (270, True, (96, 160), "top left"),
    ],
)
def test_the_picture_is_turned_as_a_player_would(tmp_path, rotation, mirror, size, corner):
    video = Video(write_clip(tmp_path / "a.mp4", rotation=rotation, mirror=mirror))
    assert video.size == size
    assert marked_corner(first_image(video)) == corner


@pytest.mark.parametrize(("rotation", "size"), [(0, (320, 96)), (90, (96, 320))])
def test_wide_pixels_widen_the_picture(tmp_path, rotation, size):
    video = Video(write_clip(tmp_path / "a.mp4", pixel_shape=Fraction(2), rotation=rotation))
    assert video.size == size
    assert first_image(video).shape == (size[1], size[0], 3)


def test_time_starts_at_the_first_frame(tmp_path):
    assert times(Video(write_clip(tmp_path / "a.ts", [3600 + t for t in TENTHS]))) == TENTHS


def test_a_varying_rate_is_followed(tmp_path):
    uneven = [0, 0.04, 0.3, 0.35, 1.2, 1.25, 1.3, 1.4]
    assert times(Video(write_clip(tmp_path / "a.mkv", uneven))) == uneven


@pytest.mark.parametrize("second_start_s", [10, 5000])
def test_a_clock_that_is_reset_is_not_time_passing(tmp_path, second_start_s):
    parts = [write_clip(tmp_path / f"{start}.ts", [start + t for t in TENTHS]) for start in (100, second_start_s)]
    joined = tmp_path / "joined.ts"
    joined.write_bytes(b"".join(part.read_bytes() for part in parts))
    video = Video(joined)
    assert times(video) == pytest.approx([number / 10 for number in range(60)], abs=0.002)
    assert video.gaps == []


def test_a_raw_stream_has_assumed_timing_until_a_rate_is_given(tmp_path):
    path = write_clip(tmp_path / "a.h264")
    assert Video(path).timing == "assumed"
    given = Video(path, fps=5)
    assert (given.timing, times(given)) == ("given", [number / 5 for number in range(30)])


def test_a_given_rate_overrides_the_file(clip):
    video = Video(clip, fps=40)
    assert times(video)[-1] == 29 / 40
    assert (video.claimed_s, video.gaps) == (0.75, [])


def test_a_file_cut_short_is_read_as_far_as_it_goes(tmp_path):
    path = write_clip(tmp_path / "a.mp4", [number / 10 for number in range(200)], index_first=True)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    video = Video(path)
    read = times(video)
    assert 30 < len(read) < 170
    assert (video.gaps[-1]["start_s"], video.gaps[-1]["end_s"]) == pytest.approx((read[-1] + 0.1, 20), abs=0.11)
    assert video.gaps[-1]["cause"] == "unreadable"


def test_sixteen_bit_grey_keeps_its_contrast(tmp_path):
    def faint_warm_spot(number, size):
        image = np.full(size[::-1], 29000, np.uint16)
        image[30:60, 60:100] += 120
        return image

    video = Video(write_clip(tmp_path / "a.mkv", codec="ffv1", pix_fmt="gray16le", draw=faint_warm_spot))
    image = next(video.pictures()).grey(video.size)
    assert int(image[45, 80]) - int(image[5, 5]) > 200


@pytest.mark.parametrize("suffix", [".m3u8", ".ffconcat", ".mp4"])
@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.ts\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile other.ts\n",
    ],
    ids=["playlist", "concat"],
)
def test_a_list_of_other_files_is_refused(tmp_path, text, suffix):
    write_clip(tmp_path / "other.ts")
    path = tmp_path / f"list{suffix}"
    path.write_text(text)
    with pytest.raises(BadVideo, match="not a video"):
        Video(path)


@pytest.mark.parametrize("suffix", [".m3u8", ".mpd", ".ffconcat", ".mp4"])
@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile {}\n",
        '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period><AdaptationSet mimeType="video/mp4">'
        "<Representation><BaseURL>{}</BaseURL></Representation></AdaptationSet></Period></MPD>",
    ],
    ids=["playlist", "concat", "manifest"],
)
def test_a_list_of_addresses_makes_no_connection(tmp_path, text, suffix):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        path = tmp_path / f"list{suffix}"
        path.write_text(text.format(f"http://127.0.0.1:{listener.getsockname()[1]}/other.ts"))
        with pytest.raises(BadVideo, match="not a video"):
            Video(path)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_name_is_never_read_as_a_pattern_or_a_protocol(tmp_path, clip):
    path = tmp_path / "concat:Übung %03d.mp4"
    path.write_bytes(clip.read_bytes())
    assert times(Video(path)) == TENTHS


@pytest.mark.parametrize(("kept_bytes", "cause"), [(0, "is empty"), (600, "no index")])
def test_an_unreadable_file_is_refused_with_its_cause(tmp_path, clip, kept_bytes, cause):
    path = tmp_path / "a.mp4"
    path.write_bytes(clip.read_bytes()[:kept_bytes])
    with pytest.raises(BadVideo, match=cause):
        Video(path)
