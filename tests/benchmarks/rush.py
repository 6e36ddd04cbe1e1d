"""Fifty uploads at once, each followed by four sockets. It fails if a batch is missing or the server logs an error.

    .venv/bin/python -m tests.benchmarks.rush [--services]

With --services it runs on PostgreSQL and Redis, and otherwise on the embedded default.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Barrier

import psutil
from websockets.protocol import State

from tests.processes import (
    PATIENCE_S,
    Server,
    bearer,
    labels_in,
    onscene,
    receive_all,
    send_clip,
    wait_for,
    wait_until_done,
)
from tests.services import Redis, initdb, postgres
from tests.walker import write_walker

UPLOADS, SOCKETS_EACH, LENGTH_S = 50, 4, 3


def main(stack, scratch):
    variables = {}
    if "--services" in sys.argv:
        variables = {"DATABASE_URL": stack.enter_context(postgres(initdb())), **stack.enter_context(Redis()).variables}
    token = onscene(scratch / "data", "user", "chief", "--token", **variables).stdout.strip()
    clips = [write_walker(scratch / f"{seed}.mp4", LENGTH_S, seed) for seed in range(UPLOADS)]
    server = stack.enter_context(Server(scratch / "data", **variables))
    api, pool = stack.enter_context(server.client(token)), stack.enter_context(ThreadPoolExecutor(UPLOADS))
    server.wait_until_healthy()
    # A long job at the front keeps the worker writing, and the others waiting, until every socket is open.
    long_job = f"/api/analyses/{send_clip(api, write_walker(scratch / 'long.mp4', 600), model='saliency')}"
    wait_for(lambda: api.get(long_job).json()["progress"])
    api.post(f"{long_job}/next").raise_for_status()
    every_socket = []

    def let_them_run():
        print(f"{sum(socket.state is State.OPEN for socket in every_socket)} sockets are open at once.")
        api.post(f"{long_job}/cancel")

    all_open = Barrier(UPLOADS, let_them_run, PATIENCE_S)
    web = psutil.Process(server.popen.pid)
    started, used_s = time.monotonic(), sum(web.cpu_times()[:2])

    def upload_and_follow(clip):
        analysis_id = send_clip(api, clip, model="saliency")
        accepted_s = time.monotonic() - started
        api.post(f"{long_job}/next")  # a place at the front lasts only a minute
        with ExitStack() as opened:
            sockets = [opened.enter_context(server.socket(analysis_id, bearer(token))) for _ in range(SOCKETS_EACH)]
            every_socket.extend(sockets)
            all_open.wait()
            followed = [receive_all(socket) for socket in sockets]
        result = wait_until_done(api, analysis_id)
        assert len(result["frames"]) == 10 * LENGTH_S
        for messages in followed:
            assert [message["seq"] for message in messages] == list(range(1, len(messages) + 1))
            assert labels_in(messages) == {"frames": result["frames"], "events": result["events"]}
        return accepted_s

    accepted_s = max(pool.map(upload_and_follow, clips))
    print(f"All accepted after {accepted_s:.1f} s, and all done after {time.monotonic() - started:.1f} s.")
    print(f"The web process used {sum(web.cpu_times()[:2]) - used_s:.1f} s of processor time.")
    assert not [word for word in ("locked", "Traceback", "ERROR", "WARNING") if word in server.output]


if __name__ == "__main__":
    with TemporaryDirectory() as folder, ExitStack() as exits:
        main(exits, Path(folder))
    print("PASS")
