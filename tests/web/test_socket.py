import pytest
from django.conf import settings
from websockets import ConnectionClosed, InvalidStatus

from tests.processes import bearer, labels_in, receive, receive_all
from tests.stored import FALL, analysed, api_client, claim, second, store, upload
from webapp.accounts.models import Token, User
from webapp.jobs import queue


@pytest.fixture
def headers(server, owner):
    return bearer(Token.issue(owner))


def refusal(server, analysis_id, headers, after=0):
    with pytest.raises(InvalidStatus) as refused, server.socket(analysis_id, headers, after):
        pass
    return refused.value.response.status_code


def test_a_dropped_connection_and_a_late_joiner_end_with_the_stored_labels(server, owner, headers, clip):
    analysis = claim(upload(owner, clip))
    with server.socket(analysis.pk, headers) as socket:
        store(analysis, FALL[0])
        messages = [receive(socket)]
    store(analysis, FALL[1])
    with server.socket(analysis.pk, headers, after=1) as socket:
        messages.append(receive(socket))
        store(analysis, FALL[2])
        queue.finish(analysis.job)
        messages += receive_all(socket)
    with server.socket(analysis.pk, headers) as socket:
        assert receive_all(socket) == messages

    assert [(m["seq"], m["status"]) for m in messages] == [(1, "running"), (2, "running"), (3, "running"), (4, "done")]
    assert all({"seq", "status", "progress", "frames", "events"} <= set(message) for message in messages)
    result = api_client(owner).get(f"/api/analyses/{analysis.pk}/result").json()
    assert labels_in(messages) == {"frames": result["frames"], "events": result["events"]}


def test_a_long_replay_misses_nothing(server, owner, headers, clip):
    analysis = analysed(owner, clip, *(second(number, of=120) for number in range(120)))
    with server.socket(analysis.pk, headers, after=7) as socket:
        assert [message["seq"] for message in receive_all(socket)] == list(range(8, 122))


def test_a_job_cancelled_while_it_waits_says_so_and_the_socket_closes(server, owner, headers, clip):
    analysis = upload(owner, clip)
    with server.socket(analysis.pk, headers) as socket:
        queue.cancel(analysis.job)
        assert [(m["seq"], m["status"]) for m in receive_all(socket)] == [(1, "cancelled")]
        assert list(socket) == []


def test_others_get_404(server, owner, outsider, headers, clip):
    analysis = upload(owner, clip)
    for others in ({}, bearer("wrong"), bearer(Token.issue(outsider))):
        assert refusal(server, analysis.pk, others) == 404
    assert refusal(server, analysis.pk + 1, headers) == 404
    assert refusal(server, analysis.pk, headers, after="-1") == 400


def test_a_session_counts_only_from_our_own_pages(server, owner, clip, client):
    analysis = analysed(owner, clip, *FALL)
    client.force_login(owner)
    cookie = {"Cookie": f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"}
    assert refusal(server, analysis.pk, {**cookie, "Origin": "http://127.0.0.1:1"}) == 404
    with server.socket(analysis.pk, {**cookie, "Origin": server.url}) as socket:
        assert receive(socket)["seq"] == 1


def test_the_socket_closes_when_its_user_is_deactivated(server, owner, headers, clip):
    with server.socket(upload(owner, clip).pk, headers) as socket:
        User.objects.update(is_active=False)
        with pytest.raises(ConnectionClosed, match="4404"):
            receive(socket)
