"""The main job, with a real server, worker, broker, browser and model."""

import re
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser.reading import held, held_events, lanes
from tests.processes import (
    ONSCENE,
    PATIENCE_S,
    ROOT,
    Server,
    Worker,
    bearer,
    labels_in,
    onscene,
    receive_all,
    wait_for,
)
from tests.services import Redis

IDLE_S = 15
PASSWORD = "stretcher-north-41"
PATIENTLY = {"timeout": PATIENCE_S * 1000}
# Every way to start talking to an address. strace writes the calls down, and makes `connect` fail as it would offline.
OFFLINE = ["-f", "--seccomp-bpf", "-qq", "-A", "--trace=bind,connect,sendto,sendmsg,sendmmsg", "--signal=none", "-s0"]
NO_NETWORK = "--inject=connect:error=ENETUNREACH"


@pytest.fixture(params=["embedded", "redis"])
def variables(request, program, tmp_path):
    """The embedded default runs with no network, and must not even try a connection."""
    if request.param == "redis":
        with Redis(program("redis-server")) as redis:
            yield redis.variables
        return
    subprocess.run([sys.executable, "-m", "ml.fetch"], cwd=ROOT, check=True)
    calls = tmp_path / "calls"
    yield {"program": [program("strace"), *OFFLINE, NO_NETWORK, "-o", calls, *ONSCENE]}
    addressed = [line for line in calls.read_text().splitlines() if "AF_INET" in line]
    assert addressed and all(" bind(" in line for line in addressed), "only the server's own port"


def test_a_coordinator_uploads_a_clip_and_watches_the_labels_arrive(footage, variables, tab, tmp_path):
    data = tmp_path / "data"
    with ExitStack() as stack:
        server = stack.enter_context(Server(data, "--no-worker", **variables))
        tab.goto(server.wait_for(lambda: re.search(r"http\S+/setup/\S+", server.output))[0])
        for field, value in (("username", "chief"), ("password1", PASSWORD), ("password2", PASSWORD)):
            tab.fill(f"[name={field}]", value)
        tab.get_by_role("button", name="Create admin").click()
        tab.get_by_role("navigation").get_by_role("link", name="Upload").click()
        tab.wait_for_url("**/upload", wait_until="load")

        # With no worker yet, the page's socket and a script's both stay idle.
        sockets = []
        tab.on("websocket", lambda socket: sockets.append(socket))
        tab.set_input_files("#files", footage / "awkward" / "clean.mp4")
        expect(tab.locator("#job")).to_contain_text("No worker is running")
        analysis_id = int(tab.url.rsplit("/", 1)[1])
        token = onscene(data, "user", "chief", "--token").stdout.strip()
        script = stack.enter_context(server.socket(analysis_id, bearer(token)))
        time.sleep(IDLE_S)
        assert server.health().json() == {"database": True, "broker": True, "worker": False}

        worker = stack.enter_context(Worker(data, **variables))
        worker.wait_for(lambda: held(tab, "analysis.seq"))
        assert held(tab, "analysis.spans.size && analysis.active")
        assert len(sockets) == 1
        tab.reload()

        expect(tab.locator("#status")).to_have_text("Done", **PATIENTLY)
        expect(lanes(tab)).to_contain_text(["CPR", "Person down"])
        expect(tab.locator("#cpr")).to_be_visible()
        wait_for(lambda: not held(tab, "analysis.active"))
        assert len(sockets) == 2, "the page was reloaded while the job ran, and followed on from there"

        with server.client(token) as api:
            result = api.get(f"/api/analyses/{analysis_id}/result").json()
            lying = next(event for event in result["events"] if event["label"] == "lying")
            assert api.get(f"/api/analyses/{analysis_id}/events/{lying['id']}/thumbnail").content[:2] == b"\xff\xd8"
            assert api.get(f"/api/analyses/{analysis_id}/report.pdf").content.startswith(b"%PDF")
        assert labels_in(receive_all(script)) == {"frames": result["frames"], "events": result["events"]}
        assert held_events(tab) == result["events"]
        times = [frame["t"] for frame in result["frames"]]
        wait_for(lambda: held(tab, f"{times}.map((t) => analysis.frames.at(t))") == result["frames"])
        assert server.health().status_code == 200
        assert "Traceback" not in server.output + worker.output
