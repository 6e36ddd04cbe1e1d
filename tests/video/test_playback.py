import av
import pytest

from ml.video.decode import Video
from ml.video.playback import write_playback
from tests.clips import marked_corner, number_of, write_clip
from tests.video.kinds import COPIED, KINDS


def copy_of(video, folder, **options):
    progress = list(write_playback(video, folder / "copy.mp4", **options))
    assert min(progress) >= 0 and max(progress) <= 1
    return Video(folder / "copy.mp4")


def assert_in_step(video, copy):
    original = [(p.t, p.rgb(video.size)) for p in video.pictures()]
    copied = [(p.frame.time, p.rgb(copy.size)) for p in copy.pictures()]
    assert [t for t, _ in copied] == pytest.approx([t for t, _ in original], abs=0.001)
    assert [number_of(image) for _, image in copied] == [number_of(image) for _, image in original]
    assert marked_corner(copied[0][1]) == marked_corner(original[0][1])
    assert copy.size == pytest.approx(video.size, abs=1)


def stored_pixels(video):
    return next(video.pictures()).frame.to_ndarray(format="rgb24").tobytes()


@pytest.mark.parametrize("kind", KINDS)
def test_the_copy_shows_each_picture_at_its_result_time(tmp_path, kind):
    name, options, fps = KINDS[kind]
    video = Video(write_clip(tmp_path / name, **options), fps)
    copy = copy_of(video, tmp_path)
    assert_in_step(video, copy)
    with av.open(str(copy.path)) as container:
        has_sound = "sound" in options and not fps
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"][: 1 + has_sound]
        assert video.end_s - 0.01 <= container.duration / av.time_base < video.end_s + 1
    if kind in COPIED:
        assert stored_pixels(copy) == stored_pixels(video)


def test_a_clock_that_is_reset_plays_straight_through(tmp_path):
    parts = [write_clip(tmp_path / f"{s}.ts", [s + n / 10 for n in range(30)], sound="aac") for s in (100, 5000)]
    joined = tmp_path / "joined.ts"
    joined.write_bytes(b"".join(part.read_bytes() for part in parts))
    copy = copy_of(Video(joined), tmp_path)
    assert_in_step(Video(joined), copy)
    with av.open(str(copy.path)) as container:
        assert container.duration / av.time_base < 6.5


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("damage", ["cut short", "hole"])
def test_the_copy_of_a_damaged_file_has_no_damage_to_stop_a_browser(tmp_path, name, damage):
    path = write_clip(tmp_path / name, sound="aac", index_first=name == "a.mp4")
    data = bytearray(path.read_bytes())
    start = len(data) // 2 | 1
    data[start : None if damage == "cut short" else start + 3000] = b"" if damage == "cut short" else bytes(3000)
    path.write_bytes(data)
    with av.open(str(copy_of(Video(path), tmp_path).path)) as container:
        frames = list(container.decode())
    assert len(frames) > 50 and not any(frame.is_corrupt for frame in frames)


@pytest.mark.parametrize("transcode", [False, True])
def test_the_copy_has_none_of_the_tags(tmp_path, transcode):
    path = write_clip(tmp_path / "a.mp4", tags={"location": "+48.8577+002.2950/", "title": "private words"})
    before = path.read_bytes()
    assert b"private words" in before
    copy = copy_of(Video(path), tmp_path, transcode=transcode)
    with av.open(str(copy.path)) as container:
        assert not {"location", "title"} & set(container.metadata)
    assert b"private words" not in copy.path.read_bytes()
    assert path.read_bytes() == before
