"""Every URL pattern and socket is tried, so a new one must either be private or be listed as public here."""

import json
import re

import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from websockets import ConnectionClosed, InvalidStatus

from tests.processes import bearer, receive
from tests.stored import FALL, analysed, api_client, claim, make_playback, store, upload
from webapp.accounts import members
from webapp.accounts.enrol import enrol
from webapp.accounts.models import Token
from webapp.cameras.models import Camera
from webapp.catalog.models import Trial
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.training.models import Comparison, Run
from webapp.training.reviewed import gather
from workers.runner import Runner

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
PUBLIC = {"login", "logout", "setup/<code>", "password/<uidb64>/<token>", "healthz"}
PUBLIC |= {"api/", "api/docs", "api/openapi.json"}
MARK = "confidential"  # in every name and text of the team
QUERY = "?start_s=0&end_s=1&offset=0"
# A malformed request is refused whoever sends it, which would show nothing. So these must be well formed.
BODIES = {
    "POST api/analyses/<int:analysis_id>/events": {"label": "cpr", "start_s": 0, "end_s": 1},
    "PATCH api/analyses/<int:analysis_id>/events/<int:event_id>": {"verdict": "rejected"},
    "POST api/clips/<int:clip_id>/notes": {"text": "A note"},
    "PATCH api/clips/<int:clip_id>/origin": {"place": "Quay"},
    "PATCH api/incidents/<int:incident_id>": {"name": "Flood"},
    "POST api/data-sets/<int:data_set_id>/train": {"name": "drills", "architecture": "few-shot"},
    "POST api/data-sets/<int:data_set_id>/compare": {"baseline": "<version_id>", "candidate": "<version_id>"},
}


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


EVERY = set(routes(get_resolver().url_patterns))
BY_LINK = sorted(route for route in EVERY if route.startswith("s/<slug:slug>"))
FOR_ADMINS = sorted(route for route in EVERY if route.startswith(("users", "models", "system")))
OF_TRAINING = r"(api/)?(data-sets|examples|training|runs|compar)"
FOR_A_TEAMS_ADMINS = sorted(route for route in EVERY if re.match(OF_TRAINING, route))
PRIVATE = sorted(EVERY - PUBLIC - set(BY_LINK))
OF_A_TEAM = sorted(set(PRIVATE) - set(FOR_ADMINS))


def made(response):
    assert response.status_code == 200, response.content
    return response.json()


@pytest.fixture
def ids(owner, clip, tmp_path):
    """One of everything that an address can name."""
    named = tmp_path / f"{MARK}.mp4"
    named.write_bytes(clip.read_bytes())
    api = api_client(owner)

    def post(path, **body):
        return made(api.post(f"/api/{path}", body, "application/json"))

    incident = post("incidents", name=MARK)["id"]
    analysis = analysed(owner, named, *FALL, incident=incident)
    make_playback()
    analysis.events.get().thumbnail.save(f"{analysis.clip.folder}/thumbnail.jpg", ContentFile(b"picture"))
    made(api.patch(f"/api/analyses/{analysis.pk}/events/1", {"verdict": "confirmed"}, "application/json"))
    share = post(f"analyses/{analysis.pk}/shares", video=True, pictures=True)
    export = post(f"analyses/{analysis.pk}/exports", end_s=0.5)["id"]
    Runner(Job.Kind.EXPORT).drain()
    Token.issue(owner, MARK)
    data_set = gather(owner.team)
    learning = {"team": owner.team, "data_set": data_set}
    versions = {"baseline": analysis.version, "candidate": analysis.version}
    return {
        "analysis_id": analysis.pk,
        "clip_id": analysis.clip_id,
        "event_id": 1,
        "incident_id": incident,
        "camera_id": Camera.objects.create(team=owner.team, name=MARK, calibration={}).pk,
        "note_id": post(f"clips/{analysis.clip_id}/notes", text=MARK)["id"],
        "share_id": share["id"],
        "slug": re.search(r"/s/([\w-]+)", share["url"])[1],
        "export_id": export,
        "upload_id": made(api.post("/api/uploads", {"name": MARK, "size": 99}))["id"],
        "user_id": owner.pk,
        "token_id": owner.tokens.get(name=MARK).pk,
        "model_id": analysis.version.listing_id,
        "version_id": analysis.version_id,
        "trial_id": Trial.objects.create(job=enqueue("training"), clip=analysis.clip, settings={}).pk,
        "data_set_id": data_set.pk,
        "example_id": data_set.examples.get().pk,
        "run_id": Run.objects.create(job=enqueue("training"), name=MARK, **learning).pk,
        "comparison_id": Comparison.objects.create(job=enqueue("training"), **learning, **versions).pk,
        "filename": "events.csv",
        "at_ms": 1500,
    }


def filled(text, ids):
    return re.sub(r"<(?:\w+:)?(\w+)>", lambda match: str(ids[match[1]]), text)


def address(route, ids):
    return "/" + filled(route, ids)


def ask(client, method, route, ids):
    body = json.dumps(BODIES.get(f"{method} {route}", {})) if method in ("POST", "PUT", "PATCH") else ""
    return client.generic(method, address(route, ids) + QUERY, filled(body, ids), "application/json")


def answers(client, some_routes, ids):
    for route in some_routes:
        responses = {method: ask(client, method, route, ids) for method in METHODS}
        allowed = {method: response for method, response in responses.items() if response.status_code != 405}
        assert allowed, route
        for method, response in allowed.items():
            yield f"{method} {route}", response


def signed_in(user, **options):
    client = Client(**options)
    client.force_login(user)
    return client


def everything():
    """Every stored row and file, but for the bookkeeping of who is signed in."""
    models = [model for model in apps.get_models() if model.__name__ not in ("Session", "Token")]
    rows = {model: list(model.objects.order_by("pk").values()) for model in models}
    return rows, list(Token.objects.values_list("pk")), set(settings.MEDIA_ROOT.rglob("*"))


def test_signed_out_visitors_get_nothing_and_change_nothing(ids, teammate, outsider):
    visitors = [
        Client(),
        Client(headers=bearer("wrong")),
        signed_in(teammate),
        Client(headers=bearer(Token.issue(teammate))),
    ]
    members.deactivate(outsider, teammate)
    before = everything()
    for client in visitors:
        for request, response in answers(client, PRIVATE, ids):
            assert response.status_code == 401 or response.get("Location", "").startswith("/login?"), request
    assert everything() == before


def test_another_teams_admin_gets_nothing_and_changes_nothing(ids, outsider):
    browser, script = signed_in(outsider), api_client(outsider)
    theirs = [route for route in OF_A_TEAM if not route.startswith("api/data-sets/reviewed")]  # these make their own
    before = everything()
    for client, tried in ((browser, theirs), (script, [route for route in theirs if route.startswith("api/")])):
        for request, response in answers(client, tried, ids):
            assert response.status_code == 404 or "<" not in request, request
            assert MARK not in response.text, request
    assert everything() == before


def test_the_same_requests_work_for_the_team(ids, owner):
    """Otherwise the refusals above could come from a wrong address."""
    client = signed_in(enrol("owner", admin=True))
    requests = [(method, route) for method in METHODS for route in OF_A_TEAM if "<" in route]
    # A rollback brings no files back, so the clip is deleted last.
    for method, route in sorted(requests, key=lambda request: request == ("DELETE", "api/clips/<int:clip_id>")):
        with transaction.atomic():
            status = ask(client, method, route, ids).status_code
            transaction.set_rollback(True)
        too_few_examples = status == 400 and route.endswith(("/teach", "/train", "/compare"))
        assert too_few_examples or status in (200, 204, 302, 405) or (status, route[-6:]) == (409, "finish"), (
            method,
            route,
        )


def test_only_an_admin_manages_users_and_models(ids, teammate):
    client = signed_in(teammate)
    before = everything()
    assert {response.status_code for _, response in answers(client, FOR_ADMINS + FOR_A_TEAMS_ADMINS, ids)} == {404}
    assert everything() == before


def test_a_link_opens_only_its_own_clip_and_only_while_it_lasts(ids, owner, outsider, clip):
    others = {**ids, "analysis_id": analysed(outsider, clip, *FALL).pk}
    assert Client().get(address("s/<slug>", ids)).status_code == 200
    media = [route for route in BY_LINK if "analysis_id" in route]
    refused = [*answers(Client(), media, others), *answers(Client(), BY_LINK, {**ids, "slug": "x" * 32})]
    assert api_client(owner).delete(f"/api/shares/{ids['share_id']}").status_code == 204
    for request, response in [*refused, *answers(Client(), BY_LINK, ids)]:
        assert response.status_code == 404 and MARK not in response.text, request


def test_a_session_alone_cannot_change_anything(ids, owner):
    enrol("owner", admin=True)
    client = signed_in(owner, enforce_csrf_checks=True)
    for route in PRIVATE:
        for method in ("POST", "PUT", "PATCH", "DELETE"):
            assert ask(client, method, route, ids).status_code in (403, 405), (method, route)


def test_public_pages_show_nothing_of_a_team(ids):
    for route in PUBLIC:
        assert MARK not in Client().get(address(route, {"code": "x", "uidb64": "MQ", "token": "x-y"})).text


def cookie_of(client, server):
    return {"Cookie": f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}", "Origin": server.url}


def test_every_socket_refuses_outsiders_and_signed_out_visitors(server, owner, outsider, clip, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", None)  # put back afterwards: importing the application sets it
    from webapp.asgi import sockets

    known = ["ws/analyses/<int:analysis_id>", "ws/runs/<int:run_id>"]  # the second is tried in test_training.py
    assert [str(route.pattern) for route in sockets.routes] == known, "try the new one here"
    analysis = analysed(owner, clip, *FALL)
    for headers in ({}, bearer("wrong"), bearer(Token.issue(outsider)), cookie_of(signed_in(outsider), server)):
        with pytest.raises(InvalidStatus, match="404"), server.socket(analysis.pk, headers):
            pass


@pytest.mark.parametrize("ending", ["sign out", "new password", "revoke", "deactivate", "move", "delete"])
def test_an_open_socket_ends_with_its_access(ending, server, owner, outsider, clip):
    analysis, browser = claim(upload(owner, clip)), signed_in(owner)
    headers = bearer(Token.issue(owner, "Script")) if ending == "revoke" else cookie_of(browser, server)
    store(analysis, FALL[0])
    with server.socket(analysis.pk, headers) as socket:
        assert receive(socket)["seq"] == 1
        if ending == "sign out":
            browser.post("/logout")
        elif ending == "new password":
            owner.set_password("stretcher-north-41")
            owner.save()
        elif ending == "revoke":
            browser.post(f"/account/tokens/{owner.tokens.get(name='Script').pk}/revoke")
        elif ending == "deactivate":
            members.deactivate(outsider, owner)
        elif ending == "move":
            members.place(outsider, owner, "South", "coordinator")
        else:
            browser.delete(f"/api/clips/{analysis.clip_id}")
        with pytest.raises(ConnectionClosed, match="4404"):
            receive(socket)
