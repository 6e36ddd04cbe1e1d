import base64
from dataclasses import replace

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from ml.types import Update
from ml.video.decode import Video
from tests.browser.reading import record_captions, seek
from tests.clips import marked_corner, number_of, write_clip
from tests.processes import wait_for
from tests.stored import FALL, analysed, claim, make_playback, person, second, store, upload
from tests.video.kinds import KINDS

SNAPSHOT = """() => {
  const video = document.getElementById("video");
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
  canvas.getContext("2d").drawImage(video, 0, 0);
  return canvas.toDataURL().split(",")[1];
}"""


def shown_picture(page):
    return cv2.imdecode(np.frombuffer(base64.b64decode(page.evaluate(SNAPSHOT)), np.uint8), cv2.IMREAD_COLOR_RGB)


def wait_for_captions(page, *captions):
    wait_for(lambda: page.evaluate("window.captions") == list(captions), 60)


@pytest.mark.parametrize("kind", ["rotated", "late start", "varying rate", "rate given"])
def test_each_picture_is_shown_with_its_own_labels(page, server, owner, tmp_path, kind):
    name, options, fps = KINDS[kind]
    video = Video(write_clip(tmp_path / name, **options), fps)
    pictures = list(video.pictures())
    frames = [{"t": picture.t, "action": None, "people": [person(n)]} for n, picture in enumerate(pictures)]
    update = Update(1, {**FALL[0].summary, "analysed_s": video.end_s}, frames)
    analysis = analysed(owner, video.path, update, **({"fps": fps} if fps else {}))
    make_playback()
    record_captions(page)
    page.goto(f"{server.url}/analyses/{analysis.pk}")
    for number in (len(pictures) - 1, 3, 0):
        seek(page, pictures[number].t + 0.002)
        wait_for_captions(page, f"#{number} standing")
        image = shown_picture(page)
        assert (number_of(image), marked_corner(image)) == (number, marked_corner(pictures[0].rgb(video.size)))


@pytest.mark.parametrize(("speeds", "speed"), [("estimated", "~4 km/h"), ("calibrated", "4.2 km/h")])
def test_speeds_cars_and_people_last_seen_are_told_apart(page, server, owner, clip, speeds, speed):
    update = second(0, [person(1, "lying", last_seen_s=0.0), person(2, "walking", speed_kmh=4.2)], speeds=speeds)
    frames = [{**frame, "cars": [{"id": 3, "box": [0, 40, 40, 60]}]} for frame in update.frames]
    analysis = analysed(owner, clip, replace(update, frames=frames))
    make_playback()
    record_captions(page)
    page.goto(f"{server.url}/analyses/{analysis.pk}")
    wait_for_captions(page, "#1 last seen 0:00", f"#2 walking {speed}", "car")
    page.get_by_label("Boxes").uncheck()
    wait_for_captions(page)


def test_playing_waits_for_labels_and_says_where_there_are_none(page, server, owner, clip):
    analysis = claim(upload(owner, clip))
    make_playback()
    store(analysis, *FALL[:2])
    page.emulate_media(reduced_motion="no-preference")
    page.goto(f"{server.url}/analyses/{analysis.pk}")
    page.wait_for_function(
        "() => { const v = document.getElementById('video'); return v.paused && v.currentTime > 1; }"
    )
    expect(page.locator("#gap-badge")).to_have_text("Waiting for labels")
    page.get_by_label("Position").fill("2.5")
    expect(page.locator("#gap-badge")).to_have_text("Not analysed yet")
    store(analysis, FALL[2])
    expect(page.locator("#gap-badge")).to_be_hidden()


def test_a_long_result_opens_and_scrubs_without_loading_its_frames(page, server, owner, tmp_path):
    path = write_clip(tmp_path / "long.mp4", range(0, 600, 5))
    analysis = analysed(owner, path, *(second(number, [person(number)], of=600) for number in range(0, 600, 5)))
    make_playback()
    record_captions(page)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.on("websocket", lambda socket: asked.append(socket.url))
    page.goto(f"{server.url}/analyses/{analysis.pk}")
    seek(page, 505.002)
    wait_for_captions(page, "#505 standing")
    assert [url.split("?")[1] for url in asked if "/frames?" in url] == ["start_s=0&end_s=10", "start_s=500&end_s=510"]
    assert not [url for url in asked if url.endswith("/result") or "/ws/" in url]
