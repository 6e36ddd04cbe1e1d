"""Every route is tried, so a new one must either be private or be listed as public here."""

import re

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import URLResolver, get_resolver

from tests.stored import FALL, analysed, api_client, make_playback
from webapp.cameras.models import Camera

PUBLIC = {"", "login", "logout", "setup/<code>", "password/<uidb64>/<token>", "healthz"}
PUBLIC |= {"api/", "api/docs", "api/openapi.json"}


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


PRIVATE = sorted(set(routes(get_resolver().url_patterns)) - PUBLIC)


@pytest.fixture
def ids(owner, clip):
    analysis = analysed(owner, clip, *FALL)
    make_playback()
    analysis.events.get().thumbnail.save("thumbnail.jpg", ContentFile(b"picture"))
    camera = Camera.objects.create(team=owner.team, name="Gate camera", calibration={})
    return {"analysis_id": analysis.pk, "clip_id": analysis.clip_id, "event_id": 1, "camera_id": camera.pk}


def answers(client, route, ids):
    url = "/" + re.sub(r"<int:(\w+)>", lambda match: str(ids[match[1]]), route) + "?start_s=0&end_s=1"
    responses = [send(url) for send in (client.get, client.post, client.delete)]
    return [response for response in responses if response.status_code != 405]


def signed_in(user, **options):
    client = Client(**options)
    client.force_login(user)
    return client


@pytest.mark.parametrize("route", PRIVATE)
def test_only_the_team_gets_anything(route, ids, teammate, outsider):
    for response in answers(Client(), route, ids):
        assert response.status_code == 401 or response.url.startswith("/login")
    for response in answers(signed_in(outsider), route, ids):
        assert response.status_code == 404 or "<" not in route
        assert "drill.mp4" not in response.text and "Gate camera" not in response.text
    if "<" in route:
        assert {response.status_code for response in answers(signed_in(teammate), route, ids)} <= {200, 204}


def test_an_outsiders_token_gets_404_and_a_wrong_token_401(ids, outsider):
    url = f"/api/analyses/{ids['analysis_id']}/cancel"
    assert api_client(outsider).post(url).status_code == 404
    assert Client(enforce_csrf_checks=True).post(url, headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_a_session_alone_cannot_change_anything(ids, owner):
    client = signed_in(owner, enforce_csrf_checks=True)
    assert client.post(f"/api/analyses/{ids['analysis_id']}/retry").status_code == 403
