"""Real Onscene processes, started as a user starts them."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from websockets.sync.client import connect

ROOT = Path(__file__).resolve().parents[1]
ONSCENE = [sys.executable, "-m", "webapp"]
PATIENCE_S = 300
# A first run downloads and compiles the models.
FIRST_START_S = 1800


def wait_for(condition, patience_s=PATIENCE_S):
    deadline = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return value


def timed(action):
    started = time.monotonic()
    action()
    return time.monotonic() - started


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(data, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DJANGO_")}
    return {**inherited, "PYTHONPATH": str(ROOT), "ONSCENE_DATA": str(data), **variables}


def onscene(data, *arguments, **variables):
    command = [*ONSCENE, *map(str, arguments)]
    return subprocess.run(command, env=environment(data, **variables), cwd=ROOT, capture_output=True, text=True)


class Process:
    """A command in a process group of its own, which is gone when the block ends."""

    def __init__(self, command, env=None, cwd=ROOT, **options):
        self.command, self._options = command, {"env": env, "cwd": cwd, **options}

    def __enter__(self):
        self._log = tempfile.NamedTemporaryFile("a")
        self.start()
        return self

    def start(self):
        """Also after it has ended. The log goes on."""
        log = self._log
        self.popen = subprocess.Popen(self.command, stdout=log, stderr=log, start_new_session=True, **self._options)

    def __exit__(self, *_):
        self.kill()
        print(self.output)  # pytest shows this when a test fails
        self._log.close()

    @property
    def output(self):
        return Path(self._log.name).read_text()

    def wait_for(self, condition, patience_s=FIRST_START_S):
        def holds():
            assert self.popen.poll() is None, self.output
            return condition()

        return wait_for(holds, patience_s)

    def press_ctrl_c(self):
        os.killpg(self.popen.pid, signal.SIGINT)
        return self.popen.wait(PATIENCE_S)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()

    def group_is_gone(self):
        try:
            os.killpg(self.popen.pid, 0)
        except ProcessLookupError:
            return True
        return False

    def worker_process(self, kind):
        """None while the supervisor has yet to start it again."""
        for child in psutil.Process(self.popen.pid).children(recursive=True):
            with suppress(psutil.Error):
                if child.cmdline()[-2:] == ["workers", kind]:
                    return child
        return None


class Worker(Process):
    def __init__(self, data, program=ONSCENE, **variables):
        super().__init__([*program, "worker"], environment(data, **variables))


class Server(Process):
    def __init__(self, data, *arguments, program=ONSCENE, cwd=ROOT, **variables):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__([*program, "serve", *arguments, "--port", str(self.port)], environment(data, **variables), cwd)

    def start(self):
        starts = self.output.count("Onscene is at")
        super().start()
        self.wait_for(lambda: self.output.count("Onscene is at") > starts)
        self.health()

    def wait_until_healthy(self):
        self.wait_for(lambda: self.health().status_code == 200, PATIENCE_S)

    def health(self):
        return httpx.get(f"{self.url}/healthz", timeout=PATIENCE_S, trust_env=False)

    def client(self, token):
        return httpx.Client(base_url=self.url, headers=bearer(token), timeout=PATIENCE_S, trust_env=False)

    def socket(self, analysis_id, headers, after=0):
        url = f"{self.url.replace('http', 'ws')}/ws/analyses/{analysis_id}?after={after}"
        return connect(url, additional_headers=headers, proxy=None, open_timeout=PATIENCE_S, max_queue=None)


def send_clip(api, path, **choices):
    """The id of its analysis."""
    with path.open("rb") as file:
        return api.post("/api/clips", files={"file": file}, data=choices).raise_for_status().json()["analysis"]


def wait_until_done(api, analysis_id):
    """Its result, once the playback copy is there too."""

    def ended():
        state = api.get(f"/api/analyses/{analysis_id}").raise_for_status().json()
        statuses = {state["status"], state["playback"]["status"]}
        assert statuses <= {"queued", "running", "done"}, state
        return statuses == {"done"}

    wait_for(ended)
    return api.get(f"/api/analyses/{analysis_id}/result").json()


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def receive(connection):
    return json.loads(connection.recv(PATIENCE_S))


def receive_all(connection):
    """Every message up to the one that says how the job ended."""
    messages = [receive(connection)]
    while messages[-1]["status"] == "running":
        messages.append(receive(connection))
    return messages


def labels_in(messages):
    """The frames and events that a client ends up with, in the order of a result."""
    events = {event["id"]: event for message in messages for event in message["events"]}
    return {
        "frames": [frame for message in messages for frame in message["frames"]],
        "events": sorted(events.values(), key=lambda event: (event["start_s"], event["id"])),
    }
