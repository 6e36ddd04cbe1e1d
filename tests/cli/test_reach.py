"""Reaching the server behind TLS, and from a local network. Requests go to this machine, under another name."""

import re
import socket

import httpx
from websockets.sync.client import connect

from tests.processes import PATIENCE_S, Server, onscene, receive
from tests.stored import FALL, analysed

PUBLIC = "https://onscene.example.org"
PASSWORD = "stretcher-north-41"


def sign_in_and_follow(server, origin, user, clip, **headers):
    """As a browser at `origin` would. Gives the sign-in's answer."""
    user.set_password(PASSWORD)
    user.save()
    host = origin.partition("//")[2]
    headers = {"Host": host, "Origin": origin, **headers}
    with httpx.Client(base_url=server.url, headers=headers, timeout=PATIENCE_S, trust_env=False) as browser:
        csrf = re.search(r"onscene_csrf=(\w+)", browser.get("/login").headers["Set-Cookie"])
        form = {"username": user.username, "password": PASSWORD, "csrfmiddlewaretoken": csrf[1]}
        answer = browser.post("/login", data=form, headers={"Cookie": csrf[0]})
    cookie = {"Cookie": re.search(r"onscene_session=\w+", answer.headers["Set-Cookie"])[0]}
    url = f"ws://{host}/ws/analyses/{analysed(user, clip, *FALL).pk}"
    here = socket.create_connection(("127.0.0.1", server.port))
    with connect(url, sock=here, origin=origin, additional_headers=cookie, open_timeout=PATIENCE_S) as follower:
        assert receive(follower)["seq"] == 1
    return answer


def test_one_flag_opens_it_to_the_local_network(transactional_db, settings, owner, clip):
    with Server(settings.DATA_DIR, "--no-worker", "--host", "0.0.0.0") as server:
        sign_in_and_follow(server, f"http://192.0.2.7:{server.port}", owner, clip)
        assert "Nothing is encrypted" in server.output


def test_by_default_it_answers_only_to_its_own_name(server):
    assert httpx.get(f"{server.url}/login", headers={"Host": "192.0.2.7"}, trust_env=False).status_code == 400


def test_behind_tls_the_deployment_check_is_clean_and_nothing_goes_out_unencrypted(
    transactional_db, settings, owner, clip
):
    checked = onscene(settings.DATA_DIR, "check", "--deploy", ONSCENE_URL=PUBLIC)
    assert (checked.returncode, checked.stdout) == (0, "System check identified no issues (0 silenced).\n")
    with Server(settings.DATA_DIR, "--no-worker", ONSCENE_URL=PUBLIC) as server:
        assert httpx.get(f"{server.url}/login", trust_env=False).headers["Location"] == f"{PUBLIC}/login"
        assert server.health().json()["database"]
        answer = sign_in_and_follow(server, PUBLIC, owner, clip, **{"X-Forwarded-Proto": "https"})
    assert all("; Secure" in cookie for cookie in answer.headers.get_list("Set-Cookie"))
    assert "max-age" in answer.headers["Strict-Transport-Security"]
    assert answer.headers["Content-Security-Policy"].startswith("default-src 'self';")
