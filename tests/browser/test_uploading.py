import pytest
from PIL import Image
from playwright.sync_api import expect

from ml.result import NOTHING_YET
from ml.types import Update
from tests.clips import picture
from tests.processes import wait_for
from tests.stored import FALL, analysed, event, make_playback, person, upload
from webapp.analyses.models import Clip
from webapp.incidents.models import Incident
from webapp.uploads.models import Upload

FIRST_PART = 256 * 1024


@pytest.fixture
def long_file(clip, tmp_path):
    """Players ignore what follows an MP4's last box, so this is the clip in several parts."""
    (tmp_path / "long.mp4").write_bytes(clip.read_bytes() + bytes(range(256)) * 3000)
    return tmp_path / "long.mp4"


def send_until_the_link_drops(page, file):
    page.route(f"**/api/uploads/*?offset={FIRST_PART}", lambda route: route.abort())
    page.set_input_files("#files", file)
    expect(page.locator("#uploads")).to_contain_text("No connection")


def offsets_sent(page):
    offsets = []
    page.on("request", lambda request: request.method == "PUT" and offsets.append(int(request.url.split("=")[1])))
    return offsets


def test_an_upload_goes_on_after_a_drop_and_a_lost_last_answer(page, server, owner, long_file):
    incident = Incident.objects.create(team=owner.team, name="Flood")
    page.goto(f"{server.url}/upload?incident={incident.pk}")
    offsets = offsets_sent(page)
    page.route("**/finish", lambda route: route.fetch() and route.abort(), times=1)
    send_until_the_link_drops(page, long_file)
    page.unroute(f"**/api/uploads/*?offset={FIRST_PART}")
    page.wait_for_url("**/analyses/*")
    clip = Clip.objects.get()
    assert (clip.original.read(), clip.incident, clip.analyses.count()) == (long_file.read_bytes(), incident, 1)
    assert offsets.count(0) == 1


def test_after_a_reload_only_the_same_file_goes_on(page, server, long_file):
    page.goto(f"{server.url}/upload")
    page.locator("[value=people]").check()
    send_until_the_link_drops(page, long_file)
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.unroute_all()
    expect(page.locator("#uploads")).to_contain_text("stopped at 3")
    offsets, data = offsets_sent(page), long_file.read_bytes()

    look_alike = data[:100_000] + b"other" + data[100_005:]
    page.set_input_files("#files", {"name": long_file.name, "mimeType": "video/mp4", "buffer": look_alike})
    expect(page.locator("#uploads li")).to_contain_text(["stopped at", "queued"])
    offsets.clear()
    page.set_input_files("#files", long_file)
    expect(page.locator("#uploads li")).to_contain_text(["queued", "queued"])
    assert offsets[0] == FIRST_PART
    assert [clip.original.read() for clip in Clip.objects.order_by("pk")] == [look_alike, data]
    assert Clip.objects.last().analyses.get().model_name == "people"


def test_cancelling_removes_the_parts(page, server, long_file):
    page.goto(f"{server.url}/upload")
    send_until_the_link_drops(page, long_file)
    folder = Upload.objects.get().folder
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_role("button", name="Cancel").click()
    assert not folder.exists() and not Upload.objects.exists()


def test_a_repeated_file_is_said_to_be_one(page, server, teammate, clip):
    upload(teammate, clip)
    page.goto(f"{server.url}/upload")
    page.set_input_files("#files", {"name": "copy.mp4", "mimeType": "video/mp4", "buffer": clip.read_bytes()})
    expect(page.locator("#uploads")).to_contain_text("already has this file, as drill.mp4")


def test_a_photograph_plays_upright_with_its_boxes(page, server, owner, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(picture(3)).save(tmp_path / "a.jpg", exif=exif)
    frame = {"t": 0.0, "action": None, "people": [person(label="lying", box=(20, 60, 80, 120))]}
    update = Update(1.0, {**NOTHING_YET, "analysed_s": 1.0}, [frame], [event(start_s=0.0, end_s=1.0)])
    analysis = analysed(owner, tmp_path / "a.jpg", update)
    make_playback()
    page.goto(f"{server.url}/analyses/{analysis.pk}")
    video, overlay = page.locator("video"), page.locator("video ~ canvas")
    expect(video).to_have_js_property("readyState", 4)
    assert video.evaluate("(video) => [video.videoWidth, video.videoHeight, video.duration]") == [96, 160, 1]
    page.locator("#play").click()
    expect(video).to_have_js_property("ended", True)
    drawn = "(canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
    wait_for(lambda: overlay.evaluate(drawn), 20)


def test_a_clip_is_deleted_only_after_a_second_click(page, server, owner, clip):
    page.goto(f"{server.url}/analyses/{analysed(owner, clip, *FALL).pk}")
    page.locator("#ask-delete").click()
    page.get_by_role("button", name="Keep it").click()
    assert Clip.objects.exists()
    page.locator("#ask-delete").click()
    page.get_by_role("button", name="Delete for good").click()
    page.wait_for_url("**/clips")
    assert not Clip.objects.exists()
