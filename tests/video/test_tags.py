from datetime import UTC, datetime

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from ml.video.tags import Tags, parse_iso6709, read_tags
from tests.clips import write_clip

MORNING = datetime(2026, 7, 12, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv"])
def test_a_videos_time_and_place_are_read(tmp_path, name):
    path = write_clip(tmp_path / name, tags={"creation_time": "2026-07-12T09:30:00Z", "location": "-33.5000+151.2500/"})
    assert read_tags(path) == Tags(MORNING, (-33.5, 151.25))


def test_apples_time_of_recording_comes_before_the_time_of_export(tmp_path, clip):
    path = tmp_path / "phone.mov"
    with av.open(clip) as source, av.open(path, "w", container_options={"movflags": "use_metadata_tags"}) as output:
        output.metadata["creation_time"] = "2026-08-01T00:00:00Z"
        output.metadata["com.apple.quicktime.creationdate"] = "2026-07-12T11:30:00+0200"
        output.metadata["com.apple.quicktime.location.ISO6709"] = "+47.5262+014.9127+812.345/"
        stream = output.add_stream_from_template(source.streams.video[0])
        packet = next(source.demux())
        packet.stream = stream
        output.mux(packet)
    assert read_tags(path) == Tags(MORNING, (47.5262, 14.9127))


@pytest.mark.parametrize("day", ["1904-01-01", "1970-01-01", "1980-01-01", "2000-01-01", "2001-01-01"])
def test_an_unset_clock_and_a_missing_fix_are_ignored(tmp_path, day):
    tags = {"creation_time": f"{day}T00:00:07Z", "location": "+00.0000+000.0000/"}
    assert read_tags(write_clip(tmp_path / "a.mp4", [0, 0.1], tags=tags)) == Tags()


@pytest.mark.parametrize("text", ["+40.5-075.25/", "+4030-07515/", "+403000.0-0751500.0+12CRSWGS_84/"])
def test_each_form_of_iso_6709(text):
    assert parse_iso6709(text) == (40.5, -75.25)


@given(st.text("+-.0159/", max_size=20))
def test_any_text_gives_a_place_on_earth_or_none(text):
    latitude, longitude = parse_iso6709(text) or (0, 0)
    assert abs(latitude) <= 90 and abs(longitude) <= 180


TAKEN = {Base.DateTimeOriginal: "2026:07:12 11:30:00"}
FIX = {GPS.GPSDateStamp: "2026:07:12", GPS.GPSTimeStamp: (9.0, 29.0, 50.0)}
PLACE = {
    GPS.GPSLatitudeRef: "S",
    GPS.GPSLatitude: (33, 30, 0),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (70, 15, 36),
}


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
@pytest.mark.parametrize(
    ("photo", "gps", "expected"),
    [
        (TAKEN | {Base.OffsetTimeOriginal: "+02:00"}, PLACE, Tags(MORNING, (-33.5, -70.26))),
        (TAKEN, FIX, Tags(MORNING)),
        (TAKEN, FIX | {GPS.GPSDateStamp: "2026:07:01"}, Tags(datetime(2026, 7, 12, 11, 30))),
        ({Base.DateTimeOriginal: "0000:00:00 00:00:00"}, {GPS.GPSLatitude: (1, 2, 3)}, Tags()),
    ],
)
def test_a_photographs_exif_is_read(tmp_path, name, photo, gps, expected):
    exif = Image.Exif()
    exif[IFD.Exif], exif[IFD.GPSInfo] = photo, gps
    Image.new("RGB", (64, 48)).save(tmp_path / name, exif=exif)
    assert read_tags(tmp_path / name) == expected
