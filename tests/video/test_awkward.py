import numpy as np
import pytest

from ml.video.decode import Video
from ml.video.playback import write_playback
from tests.clips import SIZE, marked_corner, number_of, picture, write_clip
from tests.video.awkward import B_FRAMES, SAME_SCENE, TENTHS, grainy, joined, rewrapped


def seen(video, time_of=lambda picture: picture.t):
    images = [(time_of(picture), picture.rgb(SIZE)) for picture in video.pictures()]
    return [(round(t, 2), number_of(image), marked_corner(image)) for t, image in images]


@pytest.mark.parametrize("kind", SAME_SCENE)
def test_each_kind_and_its_playback_copy_give_the_clean_pictures_and_times(tmp_path, kind):
    path = SAME_SCENE[kind](tmp_path)
    before, video = path.read_bytes(), Video(path)
    clean = [(t, number, "top left") for number, t in enumerate(TENTHS)]
    assert seen(video) == clean
    assert (video.size, video.timing, video.gaps) == (SIZE, "file", [])
    assert (video.fps, video.end_s) == pytest.approx((10, 3), rel=0.02)
    list(write_playback(video, tmp_path / "copy.mp4"))
    copy = Video(tmp_path / "copy.mp4")
    times, numbers, corners = zip(*seen(copy, lambda picture: picture.frame.time), strict=True)
    assert (copy.size, list(times), set(corners)) == (SIZE, TENTHS, {"top left"})
    assert np.abs(np.subtract(numbers, range(30))).mean() < 0.5  # encoding again blurs the brightness
    assert len({(p.frame.width, p.frame.height, p.frame.interlaced_frame) for p in copy.pictures()}) == 1
    assert path.read_bytes() == before


def test_a_jump_of_the_clock_is_reported(tmp_path):
    video = Video(joined(tmp_path, second_start_s=401.5))
    list(video.pictures())
    assert video.jumps == [{"t": 1.5, "by_s": 300}]


def test_time_passes_where_the_sound_goes_on_without_pictures(tmp_path):
    times = [t + 12 * (t > 1.45) for t in TENTHS]
    video = Video(write_clip(tmp_path / "a.mkv", times, sound="mp2"))
    assert [picture.t for picture in video.pictures()] == pytest.approx(times)
    assert (video.gaps, video.jumps) == ([{"start_s": 1.5, "end_s": 13.5, "cause": "no picture recorded"}], [])
    assert video.seen_until_s(1.4, 13.5) == 1.5


def test_a_time_lapse_keeps_its_long_steps(tmp_path):
    video = Video(write_clip(tmp_path / "a.mkv", range(0, 900, 30)))
    assert ([picture.t for picture in video.pictures()], video.gaps) == (list(range(0, 900, 30)), [])


@pytest.mark.parametrize("kind", ["clock stands still", "Motion JPEG"])
def test_timing_that_the_file_does_not_give_is_said_to_be_assumed(tmp_path, kind):
    if kind == "Motion JPEG":
        path = write_clip(tmp_path / "a.mjpeg", codec="mjpeg", pix_fmt="yuvj420p")
    else:
        path = rewrapped(write_clip(tmp_path / "a.mkv", encoding={"bf": "0"}), "a.flv", lambda number: 0)
    assert Video(path).timing == "assumed"
    assert [t for t, *_ in seen(Video(path, fps=10))] == TENTHS


@pytest.mark.parametrize(("name", "codec"), [("a.mpg", "mpeg2video"), ("a.mts", "libx264")])
def test_interlaced_movement_is_not_combed(tmp_path, name, codec):
    def two_moments(number, size):
        image = np.zeros((size[1], size[0], 3), np.uint8)
        for field in (0, 1):
            image[field::2, 16 * number + 8 * field :][:, :8] = 200
        return image

    times = [number / 25 for number in range(8)]
    path = write_clip(tmp_path / name, times, 25, codec, draw=two_moments, encoding={"flags": "+ildct+ilme"})
    images = [picture.grey(SIZE).astype(int) for picture in Video(path).pictures()]
    assert len(images) == 8
    assert max(np.abs(np.diff(image[8:-8], axis=0)).max() for image in images[1:-1]) < 60


@pytest.mark.parametrize("white_nits", [100, 203])
@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_is_as_bright_as_the_same_scene_in_sdr(tmp_path, transfer, white_nits):
    levels = np.repeat([20, 60, 100, 140, 255], SIZE[0] // 5)

    def ramp(number, size):
        nits = white_nits * (levels / 255) ** 2.4
        if transfer == "smpte2084":
            power = (nits / 10000) ** 0.1593
            signal = ((0.8359 + 18.8516 * power) / (1 + 18.6875 * power)) ** 78.8438
        else:
            scene = (nits / 1000) ** (1 / 1.2)
            signal = np.where(scene < 1 / 12, np.sqrt(3 * scene), 0.1788 * np.log(abs(12 * scene - 0.2847)) + 0.5599)
        return np.tile(np.round(255 * signal).astype(np.uint8)[None, :, None], (size[1], 1, 3))

    tags = {"color_trc": transfer, "color_primaries": "bt2020"}
    first = next(Video(write_clip(tmp_path / "a.mp4", [0], pix_fmt="yuv420p10le", draw=ramp, encoding=tags)).pictures())
    for row in (first.rgb(SIZE)[48, :, 1], first.grey(SIZE)[48]):
        assert row[16:128:32].tolist() == pytest.approx([20, 60, 100, 140], abs=8)
        assert row[144] > 220


def test_a_picture_that_changes_shape_gets_bars_and_is_not_stretched(tmp_path):
    *_, last = Video(joined(tmp_path, size=(96, 192))).pictures()
    image = last.rgb(SIZE)
    assert not image[:, :56].any() and not image[:, 104:].any()
    assert np.abs(image[:, 56:104] - picture(29, (48, 96)).astype(int)).mean() < 4


def damageable(path):
    codec = {".avi": {"codec": "mpeg4"}, ".vob": {"codec": "mpeg2video"}}.get(path.suffix, {"encoding": B_FRAMES})
    fragments = {"movflags": "frag_keyframe+empty_moov"} if path.stem == "fragments" else None
    times = [number / 25 for number in range(90)]
    return write_clip(path, times, 25, draw=grainy, index_first=path.name == "a.mp4", muxing=fragments, **codec)


@pytest.mark.parametrize("fps", [None, 50])
@pytest.mark.parametrize("damage", ["cut short", "hole", "blank end"])
@pytest.mark.parametrize("name", ["a.mp4", "fragments.mp4", "a.mkv", "a.ts", "a.flv", "a.avi", "a.vob"])
def test_damage_is_a_gap_and_every_other_picture_keeps_its_time(tmp_path, name, damage, fps):
    data = bytearray(damageable(tmp_path / name).read_bytes())
    start, end = len(data) * 5 // 10 | 1, len(data) * 7 // 10 if damage == "hole" else len(data)
    data[start:end] = b"" if damage == "cut short" else bytes(end - start)
    (tmp_path / name).write_bytes(data)
    video = Video(tmp_path / name, fps)
    pictures = [(picture.t, number_of(picture.rgb(SIZE))) for picture in video.pictures()]
    early_s = 2.5 / video.fps  # a B-frame is built on a later frame, whose damage shows only when that one does
    sound = [(t, n) for t, n in pictures if not any(g["start_s"] - early_s <= t < g["end_s"] for g in video.gaps)]
    assert video.gaps and video.gaps[0]["start_s"] * video.fps > 30
    assert len(sound) > 30 and [n for _, n in sound] == [round(t * video.fps) % 30 for t, _ in sound]


def test_a_file_that_lost_its_beginning_is_partial(tmp_path):
    data = bytearray(damageable(tmp_path / "a.mp4").read_bytes())
    start = data.index(b"mdat") + 4
    data[start : len(data) // 2] = bytes(len(data) // 2 - start)
    (tmp_path / "a.mp4").write_bytes(data)
    video = Video(tmp_path / "a.mp4")
    assert len(list(video.pictures())) >= 30
    assert [(gap["start_s"], gap["cause"]) for gap in video.gaps] == [(0, "unreadable")]


@pytest.mark.parametrize("kind", ["late start", "clock set back", "clock set on", "stamped in decoding order"])
def test_reading_from_a_moment_gives_the_same_pictures_at_the_same_times(tmp_path, kind):
    video = Video(SAME_SCENE[kind](tmp_path))
    later = [(picture.t, number_of(picture.rgb(SIZE))) for picture in video.pictures(from_s=2.55)]
    assert later == list(zip(TENTHS, range(30), strict=True))[-len(later) :]
    assert len(later) >= 5 and not video.gaps
    assert kind != "late start" or len(later) <= 15
