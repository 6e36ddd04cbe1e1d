import io
import re
from datetime import timedelta
from urllib.parse import urlsplit

import av
import pytest
from django.test import Client
from django.utils import timezone

from tests.reported import (
    BOX,
    ELSEWHERE,
    INSIDE,
    PRIVATE,
    body_of,
    call,
    correct,
    decoded,
    frames_in,
    is_sharp,
    jpegs_in,
    media_in,
    poppler,
    private_analysis,
    render_videos,
    text_in,
    write_private_clip,
)
from tests.stored import FALL, analysed, api_client, claim, make_playback, person, second, store, upload
from webapp.analyses.models import Clip
from webapp.audit.models import Entry
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.reports.models import Export, Share

EVERYTHING = dict.fromkeys(("video", "pictures", "location", "notes", "names"), True)


@pytest.fixture(scope="module")
def private_clip(tmp_path_factory, program):
    program("pdftotext")
    return write_private_clip(tmp_path_factory.mktemp("private"))


@pytest.fixture
def analysis(db, private_clip):
    return private_analysis(private_clip)


def share(analysis, of="analyses", **asked):
    subject = analysis.pk if of == "analyses" else analysis.clip.incident_id
    response = call(analysis.started_by, "post", f"/api/{of}/{subject}/shares", **asked)
    assert response.status_code == 200, response.content
    return {**response.json(), "path": urlsplit(response.json()["url"]).path}


def urls_of(link, client):
    return [link["path"], f"{link['path']}/report.pdf", *media_in(client.get(link["path"]))]


def join_incident(analysis, path):
    other = analysed(analysis.started_by, path, *FALL)
    Clip.objects.filter(pk=other.clip_id).update(incident=analysis.clip.incident)
    make_playback()
    return other


@pytest.mark.parametrize("of", ["analyses", "incidents"])
@pytest.mark.parametrize("added", [None, "names", "location", "notes"])
def test_a_link_gives_out_only_what_was_added(analysis, client, of, added):
    link = share(analysis, of, **({added: True} if added else {}))
    client.force_login(analysis.started_by)  # even so, the page must not name them
    page, pdf = client.get(link["path"]), client.get(f"{link['path']}/report.pdf")
    facts = poppler("pdfinfo", pdf.content, "-") + poppler("pdfinfo", pdf.content, "-meta", "-")
    wanted = {word for word in PRIVATE.get(added, ()) if (word, of) != ("Incidentname", "analyses")}
    private = [word for words in PRIVATE.values() for word in words]
    for text in (page.text, text_in(pdf.content)):
        assert {word for word in private if word in text} == wanted
        assert "Person down" in text and "Confirmed by a person" in text and analysis.clip.sha256 in text
    assert not [word for word in private if word in f"{link['url']} {page.headers} {pdf.headers} {facts}"]
    assert not jpegs_in(pdf.content) and not page.cookies
    addresses = re.findall(r'(?:href|src|action)="([^"]*)"', page.text)
    assert [address for address in addresses if not address.startswith("/static/")] == [f"{link['path']}/report.pdf"]


def test_a_default_link_lasts_a_week_and_reaches_no_media(analysis, client):
    media = [url.split("/", 3)[3] for url in media_in(client.get(share(analysis, **EVERYTHING)["path"]))]
    render_videos()
    link = share(analysis)
    assert timedelta(days=6.99) < Share.objects.get(pk=link["id"]).expires_at - timezone.now() <= timedelta(days=7)
    assert len(media) > 1 and {client.get(f"{link['path']}/{url}").status_code for url in media} == {404}
    assert client.get(f"/api/analyses/{analysis.pk}/video").status_code == 401


def test_a_link_reaches_no_other_clip_and_no_other_moment(analysis, client, clip):
    link = share(analysis, "incidents", **EVERYTHING)
    later = join_incident(analysis, clip)
    analysis.clip.notes.create(text="Written later", author=analysis.started_by)
    page = client.get(link["path"]).text
    assert "are left out: 1" in page and later.clip.sha256 not in page and "Written later" not in page
    for url in (f"{later.pk}/video", f"{later.pk}/pictures/2000", f"{analysis.pk}/pictures/100"):
        assert client.get(f"{link['path']}/analyses/{url}").status_code == 404


@pytest.mark.parametrize(("blur", "sharp"), [(None, (False, False)), ("people", (False, True)), ("none", (True, True))])
def test_blur_is_in_the_pixels_of_pictures_pdf_and_video(analysis, client, blur, sharp):
    link = share(analysis, pictures=True, video=True, **({"blur": blur} if blur else {}))
    _, pdf, video, *pictures = urls_of(link, client)
    assert client.get(video).status_code == 202
    render_videos()
    frames, printed = frames_in(body_of(client.get(video))), jpegs_in(client.get(pdf).content)
    assert len(frames) == 30 and len(printed) == len(pictures) > 0
    for image in [*frames, *printed, *(decoded(body_of(client.get(url))) for url in pictures)]:
        assert (is_sharp(image[INSIDE]), is_sharp(image[ELSEWHERE])) == sharp
    red, green, _ = frames[20][190, BOX[0]].astype(int)
    assert red - green > 80  # the box of somebody down


def test_where_people_were_not_tracked_the_whole_frame_is_blurred(owner, client, private_clip):
    gap = {"start_s": 1.0, "end_s": 2.0, "cause": "too dark to judge"}
    cut_short = claim(upload(owner, private_clip))
    store(cut_short, second(0, [person(box=BOX)]), second(1, [], gaps=[gap]))
    video = f"{share(cut_short, video=True, blur='people')['path']}/analyses/{cut_short.pk}/video"
    assert client.get(video).status_code == 202 and not Export.objects.exists()
    queue.cancel(cut_short.job)
    client.get(video)
    untracked = analysed(owner, private_clip, *(second(n, [], speeds=None) for n in range(3)))
    other = f"{share(untracked, video=True, blur='people')['path']}/analyses/{untracked.pk}/video"
    render_videos()
    assert [is_sharp(frame[ELSEWHERE]) for frame in frames_in(body_of(client.get(video)))] == [True] * 10 + [False] * 20
    assert not any(is_sharp(frame[ELSEWHERE]) for frame in frames_in(body_of(client.get(other))))


def test_shared_media_has_no_sound_and_no_metadata(analysis, client):
    _, _, video, picture, *_ = urls_of(share(analysis, **EVERYTHING, blur="none"), client)
    render_videos()
    mp4, jpeg = body_of(client.get(video)), body_of(client.get(picture))
    with av.open(io.BytesIO(mp4)) as container:
        assert [stream.type for stream in container.streams] == ["video"]
        assert set(container.metadata) == {"major_brand", "minor_version", "compatible_brands"}
        assert set(container.streams[0].metadata) <= {"language", "handler_name", "vendor_id"}
    assert not any(word in mp4 + jpeg for word in (b"Tagtext", b"Filename", b"loci", b"Exif"))


@pytest.mark.parametrize("end", ["revoked", "expired", "deleted"])
def test_every_url_stops_at_once_and_none_may_be_stored(analysis, client, end):
    link = share(analysis, **EVERYTHING)
    render_videos()
    before = {url: client.get(url) for url in urls_of(link, client)}
    assert {response.status_code for response in before.values()} == {200}
    if end == "expired":
        Share.objects.update(expires_at=timezone.now())
    else:
        url = f"/api/shares/{link['id']}" if end == "revoked" else f"/api/clips/{analysis.clip_id}"
        assert call(analysis.started_by, "delete", url).status_code == 204
    never = client.get("/s/never-made")
    for url, earlier in before.items():
        for headers in ({}, {"If-None-Match": earlier.get("ETag", "*")}, {"Range": "bytes=0-9"}):
            later = client.get(url, headers=headers)
            assert (later.status_code, later.content) == (404, never.content)
        for response in (earlier, later):
            assert (response["Cache-Control"], response["Referrer-Policy"]) == ("no-store", "no-referrer")
            assert "noindex" in response["X-Robots-Tag"]


def test_a_player_must_keep_asking(analysis, client, monkeypatch):
    monkeypatch.setattr("webapp.reports.public.LONGEST_PART", 100)
    video = urls_of(share(analysis, video=True), client)[2]
    render_videos()
    assert client.get(video, headers={"Range": "bytes=50-"})["Content-Range"].startswith("bytes 50-149/")


def test_a_deleted_clip_leaves_an_incidents_link(analysis, client, clip, django_capture_on_commit_callbacks):
    other = join_incident(analysis, clip)
    link = share(analysis, "incidents", **EVERYTHING)
    render_videos()
    file = analysis.exports.get().file
    with django_capture_on_commit_callbacks(execute=True):
        call(analysis.started_by, "delete", f"/api/clips/{analysis.clip_id}")
    page = client.get(link["path"]).text
    assert other.clip.sha256 in page and analysis.clip.sha256 not in page and "Notetext" not in page
    assert client.get(f"{link['path']}/analyses/{analysis.pk}/video").status_code == 404
    assert not file.storage.exists(file.name) and Job.objects.filter(kind=Job.Kind.EXPORT).count() == 1


def test_a_correction_reaches_the_link_and_its_video(analysis, client):
    link = share(analysis, video=True)
    video = urls_of(link, client)[2]
    render_videos()
    assert share(analysis, video=True) and Export.objects.count() == 1
    correct(analysis, 3, label="oxygen")
    assert "Oxygen" in client.get(link["path"]).text and client.get(video).status_code == 202
    render_videos()
    assert client.get(video).status_code == 200 and Export.objects.count() == 1


def test_readers_cannot_have_a_failed_video_made_again(analysis, client):
    video = urls_of(share(analysis, video=True), client)[2]
    queue.fail(queue.claim_next(Job.Kind.EXPORT), "The server's disk is full.")
    assert client.get(video).status_code == 404 and not queue.waiting(Job.Kind.EXPORT).exists()


def test_a_preview_is_the_same_page_for_the_team_alone(analysis, client, outsider):
    preview, link = share(analysis, **EVERYTHING, preview=True), share(analysis, **EVERYTHING)
    sharer, stranger = Client(), Client()
    sharer.force_login(analysis.started_by)
    stranger.force_login(outsider)

    def seen(reader, path):
        return re.sub(r"As of [^<]*", "", reader.get(path).text.replace(path, ""))

    assert seen(sharer, preview["path"]) == seen(client, link["path"])
    assert {reader.get(url).status_code for reader in (client, stranger) for url in urls_of(preview, sharer)} == {404}
    listed = api_client(analysis.started_by).get(f"/api/analyses/{analysis.pk}/shares").json()
    assert [entry["id"] for entry in listed] == [link["id"]]


def test_views_are_counted_and_sharing_is_audited(analysis, client, outsider):
    link, user = share(analysis), analysis.started_by
    for _ in range(2):
        client.get(link["path"])
    client.head(link["path"])
    assert call(outsider, "delete", f"/api/shares/{link['id']}").status_code == 404
    assert [call(user, "delete", f"/api/shares/{link['id']}").status_code for _ in range(2)] == [204, 204]
    client.get(link["path"])
    (listed,) = api_client(user).get(f"/api/analyses/{analysis.pk}/shares").json()
    assert (listed["views"], listed["status"]) == (2, "revoked")
    texts = [entry.text for entry in Entry.objects.filter(action=Entry.Action.SHARE).order_by("pk")]
    assert [text.split()[0] for text in texts] == ["Made", "Revoked"] and link["path"][3:] not in str(texts)


def test_a_link_uses_the_public_address_and_points_at_a_moment(analysis, client, settings):
    client.force_login(analysis.started_by)
    for address, local in (("http://127.0.0.1:8000", True), ("http://[::1]", True), ("https://desk.example", False)):
        settings.PUBLIC_URL = address
        link = share(analysis, t=0.5)
        assert (link["url"], link["local_only"]) == (f"{address}{link['path']}?t=0.5", local)
        assert ("Only this machine" in client.get(f"/analyses/{analysis.pk}/share").text) == local
    marked = [client.get(link["path"], {"t": t}).text.count('aria-current="time"') for t in (0.5, 1.5, "nan", "x", -1)]
    assert marked == [1, 3, 0, 0, 0]


def test_bad_choices_make_no_link(owner, clip):
    url = f"/api/analyses/{upload(owner, clip).pk}/shares"
    for asked in ({"days": 0}, {"days": 9999}, {"blur": "some"}, {"t": -1}, {"t": float("nan")}, {"expires": 1}):
        response = call(owner, "post", url, **asked)
        assert response.status_code == 422 and next(iter(asked)) in response.json()["detail"]
    assert not Share.objects.exists()
