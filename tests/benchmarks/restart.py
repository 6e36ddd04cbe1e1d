"""Time how long a job takes to run again after kill -9. It fails past 60 s.

    .venv/bin/python -m tests.benchmarks.restart

Each worker loads the default model first, as it would in the field. The clip itself goes to a quick one.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.processes import Server, onscene, send_clip, timed, wait_for
from tests.walker import write_walker

WITHIN_S = 60


def main(scratch):
    data = scratch / "data"
    token = onscene(data, "user", "chief", "--token").stdout.strip()
    print("| What | Seconds |\n|---|---|")
    clip, server = write_walker(scratch / "walker.mp4", 300), Server(data)
    with server, server.client(token) as api:
        server.wait_until_healthy()
        url = f"/api/analyses/{send_clip(api, clip, model='saliency')}"
        wait_for(lambda: api.get(url).json()["progress"])

        def kill_the_worker():
            server.worker_process("analysis").kill()

        def kill_everything():
            server.kill()
            wait_for(server.group_is_gone)
            server.start()

        def interrupt(kill):
            """The job still reads "running" at first, so new labels are the proof."""
            kill()
            time.sleep(1)
            progress = api.get(url).json()["progress"]
            wait_for(lambda: api.get(url).json()["progress"] > progress)

        times_s = {
            "kill -9 of the worker": timed(lambda: interrupt(kill_the_worker)),
            "kill -9 of everything and a restart": timed(lambda: interrupt(kill_everything)),
        }
        for what, seconds in times_s.items():
            print(f"| From {what} to new labels | {seconds:.1f} |")
    return max(times_s.values()) <= WITHIN_S


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        passed = main(Path(folder))
    print("PASS" if passed else "FAIL")
    sys.exit(not passed)
