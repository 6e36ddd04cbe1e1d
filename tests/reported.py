"""A clip with something private in every place that can hold it, and ways to read what a report gives out."""

import io
import re
import subprocess

import av
import cv2
import numpy as np
from asgiref.sync import async_to_sync

from tests.clips import write_clip
from tests.stored import analysed, api_client, event, make_playback, person, second
from webapp.accounts.enrol import enrol
from webapp.analyses.models import Analysis, Clip
from webapp.incidents.models import Incident
from webapp.jobs.models import Job
from workers.runner import Runner

SIZE = (640, 360)
BOX = (100, 120, 200, 260)
# Parts of the picture, as rows and columns: within the box, and far from all that is drawn.
INSIDE, ELSEWHERE = np.s_[150:240, 120:180], np.s_[60:200, 400:600]
PRIVATE = {
    "names": ["Filename", "Incidentname"],
    "location": ["Placename", "Cameraname", "Zonename", "48.85", "2.294"],
    "notes": ["Notetext"],
    "never": ["Username", "Teamname", "Tagtext"],
}
CPR = {
    "rate_per_min": 106.0,
    "compressions_s": [0.3, 0.87],
    "fraction": 1.0,
    "pauses": [],
    "not_observed": [{"start_s": 1.0, "end_s": 1.5}],
    "rates": [{"t": 0.5, "rate_per_min": 104}, {"t": 2, "rate_per_min": 108}],
    "in_band": 0.9,
}


def chequered(number, size):
    rows, columns = np.indices(size[::-1]) // 8
    return np.repeat((255 * ((rows + columns) % 2)).astype(np.uint8)[..., None], 3, axis=2)


def write_private_clip(folder):
    tags = {"title": "Tagtext", "location": "+48.8584+002.2945/"}
    return write_clip(folder / "Filename.mp4", size=SIZE, draw=chequered, sound="aac", tags=tags)


def private_analysis(path):
    """Person 1 lies from 1 s to 3 s, during CPR. Its uploader is `started_by`."""
    user = enrol("Username", "Teamname")
    events = [event(end_s=3.0), event(2, "danger_zone", zone="Zonename"), event(3, "cpr", 0.0, 2.5, None, "possible")]
    down = [person(label="lying", box=BOX)]
    last = second(2, down, events, main_action="lying", cpr=CPR)
    analysis = analysed(user, path, second(0, [person(box=BOX)]), second(1, down), last)
    incident = Incident.objects.create(team=user.team, name="Incidentname")
    Analysis.objects.filter(pk=analysis.pk).update(camera_name="Cameraname")
    Clip.objects.filter(pk=analysis.clip_id).update(incident=incident, place="Placename")
    analysis.clip.notes.create(text="Notetext", author=user)
    correct(analysis, 1, verdict="confirmed")
    make_playback()
    return Analysis.objects.get(pk=analysis.pk)


def call(user, method, url, **body):
    """Without `body`, the request has none."""
    send = getattr(api_client(user), method)
    return send(url, body or "", content_type="application/json")


def correct(analysis, number, **changes):
    response = call(analysis.started_by, "patch", f"/api/analyses/{analysis.pk}/events/{number}", **changes)
    assert response.status_code == 200, response.content


def render_videos():
    Runner(Job.Kind.EXPORT).drain()


def body_of(response):
    async def gather():
        return b"".join([chunk async for chunk in response.streaming_content])

    assert response.status_code == 200
    return async_to_sync(gather)() if response.streaming else response.content


def media_in(page):
    return re.findall(r'src="(/(?:s|api)/[^"#]+)', page.text)


def poppler(tool, pdf, *options):
    return subprocess.run([tool, *options], input=pdf, capture_output=True, check=True).stdout.decode()


def text_in(pdf):
    return " ".join(poppler("pdftotext", pdf, "-", "-").split())


def jpegs_in(pdf):
    """A PDF holds a JPEG as it is."""
    return [decoded(jpeg) for jpeg in re.findall(rb"\xff\xd8\xff\xe0.*?\xff\xd9", pdf, re.DOTALL)]


def decoded(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)


def frames_in(mp4):
    with av.open(io.BytesIO(mp4)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def is_sharp(part):
    """The chequers have a spread of 127. Anything between the two would be a weak blur."""
    spread = part.std()
    assert spread < 10 or spread > 100
    return bool(spread > 100)
