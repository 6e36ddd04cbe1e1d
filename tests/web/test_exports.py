import csv
import io
import zipfile

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clips import number_of, picture, write_clip
from tests.reported import body_of, call, correct, frames_in, render_videos
from tests.stored import FALL, analysed, api_client, event, make_playback, person, second, upload
from webapp.jobs.models import Job
from webapp.reports.formats import FORMATS
from webapp.reports.tables import as_csv

GAP = {"start_s": 0.0, "end_s": 0.5, "cause": "too dark to judge"}


@pytest.fixture
def analysis(owner, clip):
    """A fall from 1 s to 3 s, which a person has trimmed to 2 s and confirmed."""
    last = second(2, [person(label="lying")], [event(end_s=3.0), event(2, "carrying", 0.5, 1.0, None)], gaps=[GAP])
    analysis = analysed(owner, clip, *FALL[:2], last)
    correct(analysis, 1, verdict="confirmed", end_s=2.0)
    return analysis


def download(analysis, name):
    return api_client(analysis.started_by).get(f"/api/analyses/{analysis.pk}/exports/{name}")


def table(analysis, name):
    return list(csv.DictReader(io.StringIO(download(analysis, name).content.decode("utf-8-sig"))))


def archived(analysis, name, member):
    return zipfile.ZipFile(io.BytesIO(download(analysis, name).content)).read(member).decode().splitlines()


def export(analysis, **asked):
    return call(analysis.started_by, "post", f"/api/analyses/{analysis.pk}/exports", **asked)


def test_json_is_corrected_and_keeps_the_models_word(analysis):
    correct(analysis, 2, verdict="rejected")
    result = download(analysis, "result.json").json()
    (fall,) = result["events"]
    assert (fall["end_s"], fall["review"]["mark"], fall["review"]["model"]["end_s"]) == (2.0, "confirmed", 3.0)
    assert [event["label"] for event in result["rejected"]] == ["carrying"]
    labels = [frame["people"][0]["label"] for frame in result["frames"]]
    assert labels == ["standing"] * 10 + ["lying"] * 10 + ["unknown"] * 10


def test_the_events_table_has_corrections_and_gaps(analysis):
    keys = ("label", "end_s", "status", "reviewed_by", "model_end_s")
    assert [[row[key] for key in keys] for row in table(analysis, "events.csv")] == [
        ["not analysed", "0.5", "too dark to judge", "", ""],
        ["carrying", "1.0", "likely", "", "1.0"],
        ["lying", "2.0", "confirmed", "owner", "3.0"],
    ]


def test_the_frames_table_has_every_frame(analysis):
    correct(analysis, 2, label="=1+1")
    rows = table(analysis, "frames.csv")
    assert [row["frame"] for row in rows] == [str(number) for number in range(1, 31)]
    assert (rows[0]["gap"], rows[5]["action"], rows[15]["events"]) == (GAP["cause"], "'=1+1", "lying (confirmed)")


@given(st.text(st.sampled_from('=+-@ \t\r\n;,"a1救'), max_size=8))
def test_no_cell_is_a_formula_whichever_mark_parts_them(words):
    text = as_csv([[1, words]]).decode("utf-8-sig")
    assert next(csv.reader(io.StringIO(text, newline="")))[1].replace("'", "") == words
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row]
        assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)


def test_ffmpeg_reads_the_captions(analysis):
    correct(analysis, 2, label="<b> --> &")
    with av.open(io.BytesIO(download(analysis, "events.vtt").content)) as container:
        cues = [(packet.pts, packet.duration, bytes(packet).decode()) for packet in container.demux() if packet.size]
    assert cues == [
        (0, 500, "Not analysed: too dark to judge"),
        (500, 500, "Confirmed: &lt;b&gt; --&gt; &amp;"),
        (1000, 1000, "Confirmed: Person down #1"),
    ]


def test_mot_has_a_box_for_each_frame_in_which_somebody_was_seen(owner, clip):
    with_car = second(0)
    with_car.frames[0]["cars"] = [{"id": 1, "box": [0, 0, 9, 9]}]
    analysis = analysed(owner, clip, with_car, second(1, [person(label="lying", last_seen_s=1.0)]))
    rows = archived(analysis, "mot.zip", "gt/gt.txt")
    assert (rows[:2], len(rows)) == (["1,1,60,30,40,60,1,1,1", "1,3,0,0,9,9,1,2,1"], 11)
    assert archived(analysis, "mot.zip", "gt/labels.txt") == ["person", "car"]


def test_ava_has_each_persons_action_once_a_second(analysis):
    assert archived(analysis, "ava.zip", "annotations/ava_train_v2.2.csv") == [
        "drill,0000,0.375,0.312,0.625,0.938,1,1",
        "drill,0001,0.375,0.312,0.625,0.938,4,1",
    ]
    names = archived(analysis, "ava.zip", "annotations/ava_action_list_v2.2.pbtxt")
    assert names[12:16] == ["label {", '  name: "lying"', "  label_id: 4", "}"]


def test_every_file_downloads_before_the_analysis_has_begun(owner, clip):
    waiting = upload(owner, clip)
    assert {download(waiting, name).status_code for name in FORMATS} == {200}
    assert download(waiting, "other.txt").status_code == 404
    assert "once the analysis has ended" in export(waiting).json()["detail"]


@pytest.mark.parametrize("converted", [True, False])
def test_a_range_has_its_own_pictures(owner, tmp_path, converted):
    # Three levels a frame, because each encoding shifts the brightness a little.
    clip = write_clip(tmp_path / "a.mp4", draw=lambda number, size: picture(3 * (number % 10), size))
    analysis = analysed(owner, clip, *(second(number, []) for number in range(3)))
    if converted:
        make_playback()
    url = export(analysis, start_s=1.3, end_s=2.0).json()["url"]
    assert api_client(owner).get(url).status_code == 404
    render_videos()
    frames = frames_in(body_of(api_client(owner).get(url)))
    assert [round(number_of(frame) / 3) for frame in frames] == list(range(3, 10))


def test_a_video_is_made_once_and_says_when_it_is_out_of_date(analysis, owner, django_capture_on_commit_callbacks):
    url = f"/api/exports/{export(analysis).json()['id']}"
    render_videos()
    assert export(analysis).json()["status"] == "done" and not api_client(owner).get(url).json()["outdated"]
    correct(analysis, 2, verdict="rejected")
    assert api_client(owner).get(url).json()["outdated"]
    file = analysis.exports.get().file
    with django_capture_on_commit_callbacks(execute=True):
        assert call(owner, "delete", url).status_code == 204
    assert not file.storage.exists(file.name) and not Job.objects.filter(kind=Job.Kind.EXPORT).exists()


def test_a_bad_range_is_refused(analysis):
    for asked in ({"start_s": 5}, {"start_s": 2, "end_s": 1}, {"start_s": -1}, {"blur": "some"}):
        assert export(analysis, **asked).status_code in (400, 422)
    export(analysis, start_s=1.01, end_s=1.02)
    render_videos()
    assert "no picture" in analysis.exports.get().job.cause
