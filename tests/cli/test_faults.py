"""Real processes that are killed, lose Redis or fill the disk. No upload is lost, and no result is doubled.

A dead worker's heartbeat is made older, to spare the wait. tests/benchmarks/restart.py waits it out.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from django.utils import timezone
from redis import Redis as Client

from tests.conftest import unavailable
from tests.processes import (
    ONSCENE,
    PATIENCE_S,
    Process,
    Server,
    bearer,
    environment,
    labels_in,
    onscene,
    receive,
    receive_all,
    send_clip,
    wait_for,
    wait_until_done,
)
from tests.quick import make_quick_model_the_default
from tests.services import Redis
from tests.stored import upload
from tests.walker import write_walker
from webapp.accounts.models import Token
from webapp.analyses.deletion import delete_clip
from webapp.analyses.models import Analysis
from webapp.catalog.versions import model_of
from webapp.jobs import queue
from webapp.jobs.models import SILENT_AFTER, Job, Worker

LONG_S = 150  # which is several seconds of work for the model, so that a fault finds it at work


@pytest.fixture
def data(transactional_db, settings):
    return settings.DATA_DIR


@pytest.fixture
def model(data):
    return make_quick_model_the_default()


@pytest.fixture
def token(model, owner):
    return Token.issue(owner)


def analysis_worker(data, *python, **variables):
    """Without the supervisor and the other kinds. It stops when its stdin closes."""
    command = [sys.executable, *(python or ("-m", "workers")), "analysis"]
    return Process(command, environment(data, **variables), stdin=subprocess.PIPE)


def job_of(analysis_id):
    return Job.objects.get(analysis=analysis_id)


def wait_for_more_labels(process, analysis_id):
    stored = Analysis.objects.get(pk=analysis_id).seq
    process.wait_for(lambda: Analysis.objects.get(pk=analysis_id).seq > stored, PATIENCE_S)


def silence_passes(*kinds):
    Job.objects.filter(kind__in=kinds, status="running").update(heartbeat_at=timezone.now() - 2 * SILENT_AFTER)


def assert_whole(messages, result, length_s):
    assert [message["seq"] for message in messages] == list(range(1, len(messages) + 1))
    assert labels_in(messages) == {"frames": result["frames"], "events": result["events"]}
    assert [frame["t"] for frame in result["frames"]] == [tenth / 10 for tenth in range(10 * length_s)]


def test_a_job_outlasts_a_killed_worker_a_killed_server_and_ctrl_c(data, model, token, tmp_path):
    long_clip = write_walker(tmp_path / "walker.mp4", LONG_S)
    with Server(data) as server, server.client(token) as api:
        analysis_id = send_clip(api, long_clip)
        with server.socket(analysis_id, bearer(token)) as socket:
            first = receive(socket)
        killed = server.worker_process("analysis")
        killed.kill()
        wait_for(lambda: not killed.is_running())
        silence_passes("analysis")
        wait_for_more_labels(server, analysis_id)

        server.kill()
        wait_for(server.group_is_gone)
        assert job_of(analysis_id).status == "running"
        silence_passes(*Job.Kind.values)
        server.start()
        wait_for_more_labels(server, analysis_id)

        assert server.press_ctrl_c() == 0
        wait_for(server.group_is_gone)
        assert (job_of(analysis_id).status, job_of(analysis_id).interruptions) == ("queued", 2)
        server.start()
        with server.socket(analysis_id, bearer(token), after=1) as socket:
            messages = [first, *receive_all(socket)]
        result = wait_until_done(api, analysis_id)
        assert "Traceback" not in server.output

    assert_whole(messages, result, LONG_S)
    assert onscene(data, "analyze", long_clip, "--model", model_of(model).folder, "--out", tmp_path).returncode == 0
    unbroken = json.loads((tmp_path / "walker.json").read_text())
    assert result == {**unbroken, "model": result["model"]}


def test_redis_restarts_empty_and_a_task_comes_twice(data, token, clip, program):
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(program("redis-server")))
        server = stack.enter_context(Server(data, "--no-worker", **redis.variables))
        api, sockets = stack.enter_context(server.client(token)), {}

        def upload_and_follow():
            analysis_id = send_clip(api, clip)
            sockets[analysis_id] = stack.enter_context(server.socket(analysis_id, bearer(token)))

        def assert_each_has_one_result():
            for analysis_id in list(sockets):
                messages = receive_all(sockets.pop(analysis_id))
                assert_whole(messages, api.get(f"/api/analyses/{analysis_id}/result").json(), 3)

        upload_and_follow()
        redis.kill()  # and the task with it
        assert server.health().json()["broker"] is False
        upload_and_follow()
        redis.start()
        upload_and_follow()
        with Client.from_url(redis.variables["REDIS_URL"]) as client:
            (task,) = client.lrange("analysis", 0, -1)
            client.lpush("analysis", task)
        workers = [stack.enter_context(analysis_worker(data, **redis.variables)) for _ in range(2)]
        assert_each_has_one_result()

        wait_for(lambda: Worker.objects.filter(ready=True).count() == 2)
        redis.kill()  # under the workers this time
        upload_and_follow()
        redis.start()
        assert_each_has_one_result()
        assert [worker.popen.poll() for worker in workers] == [None, None]
        assert "Traceback" not in server.output


def test_a_clip_that_crashes_or_hangs_every_worker_fails_and_the_queue_moves_on(data, model, owner, clip, tmp_path):
    poison, next_in_line = upload(owner, write_walker(tmp_path / "poison.mp4", 1)), upload(owner, clip)
    original = Path(poison.clip.original.path)
    original.unlink()
    os.mkfifo(original)  # whoever opens it waits for ever

    for interruptions in range(queue.MOST_INTERRUPTIONS - 1):
        with analysis_worker(data) as worker:
            running = Job.objects.filter(pk=poison.job_id, status="running", interruptions=interruptions)
            worker.wait_for(running.exists, PATIENCE_S)
            worker.popen.send_signal(signal.SIGSEGV)
            worker.popen.wait(PATIENCE_S)
        silence_passes("analysis")
        queue.recover("analysis")
    impatient = "import runpy, workers.watchdog as w; w.STUCK_AFTER_S = 1; runpy.run_module('workers', {}, '__main__')"
    with analysis_worker(data, "-c", impatient) as worker:
        assert worker.popen.wait(PATIENCE_S) == 1 and "in run_analysis" in worker.output
    silence_passes("analysis")

    with analysis_worker(data) as worker:
        worker.wait_for(lambda: job_of(next_in_line.pk).status == "done" and not job_of(poison.pk).active, PATIENCE_S)
    assert (job_of(poison.pk).status, job_of(poison.pk).cause) == ("failed", queue.KEEPS_CRASHING)
    delete_clip(poison.clip, owner)


def test_a_full_disk_refuses_uploads_and_holds_jobs_until_there_is_room(data, token, clip, tmp_path):
    if not shutil.which("unshare") or subprocess.call(["unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path]):
        unavailable("A small disk needs Linux's mount namespaces.")
    long_clip, disk = write_walker(tmp_path / "walker.mp4", LONG_S // 2), tmp_path / "disk"
    disk.mkdir()
    # The disk exists only for these processes, and goes with them.
    mount = f"mount -t tmpfs -o size=300m none {disk} && cd {data} && cp -r --parents *.sqlite3 media/models {disk}"
    program = ["unshare", "-rm", "sh", "-c", f'{mount} && exec "$@"', "sh", *ONSCENE]
    with Server(disk, program=program) as server, server.client(token) as api:
        filler = Path(f"/proc/{server.popen.pid}/root{disk}/filler")
        analysis_id = send_clip(api, long_clip)

        def fill():
            """Again and again, since each journal or draft that goes leaves a little room."""
            with suppress(OSError), filler.open("ab", buffering=0) as file:
                while file.write(bytes(1024 * 1024)):
                    pass
            return "waits. The server's disk is full." in server.output

        with server.socket(analysis_id, bearer(token)) as socket:
            first = receive(socket)
            server.wait_for(fill, PATIENCE_S)
            for size in (clip.stat().st_size, 4_000_000):  # Django keeps the first in memory and spools the second
                refused = api.post("/api/clips", files={"file": ("a.mp4", clip.read_bytes().ljust(size))})
                assert refused.status_code == 507 and "disk" in refused.json()["detail"]
            assert api.get(f"/api/analyses/{analysis_id}/result").json()["partial"]
            filler.unlink()
            messages = [first, *receive_all(socket)]
        assert_whole(messages, wait_until_done(api, analysis_id), LONG_S // 2)
        assert len(list(filler.parent.glob("media/clips/*/original*"))) == 1
        assert not wait_until_done(api, send_clip(api, clip))["partial"]
