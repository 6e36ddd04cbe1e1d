"""Whether memory stays flat and time grows linearly, in a real server and its workers.

    .venv/bin/python -m tests.benchmarks.growth [--model NAME] [--size 1280x720] [--fps 30] [--gigabytes 2]

The footage is generated: a shape crosses a textured ground once a minute. The large file is the shorter clip, padded
with H.264's own filler, which the playback copy keeps. It needs about four times that file's size of temporary space.
"""

import argparse
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
import psutil

from tests.clips import write_clip
from tests.processes import Server, onscene, send_clip, wait_for

ROLES = ("web", "analysis", "playback")
FILLER_UNIT = b"\x0c"


def scene(path, seconds, size, fps):
    ground = cv2.resize(np.random.default_rng(0).integers(60, 200, (18, 32, 3), np.uint8), size)

    def draw(number, size):
        x, height = round(number / fps % 60 * size[0] / 4), size[1] // 3
        return cv2.rectangle(ground.copy(), (x, height), (x + height // 3, 2 * height), (200, 30, 30), -1)

    times = [number / fps for number in range(seconds * fps)]
    encoding = {"preset": "ultrafast", "crf": "23", "g": str(fps)}
    return write_clip(path, times, fps, size=size, draw=draw, encoding=encoding)


def padded(source, path, size_bytes):
    with av.open(str(source)) as clip, av.open(str(path), "w") as output:
        stream = clip.streams.video[0]
        copy = output.add_stream_from_template(stream)
        filler = FILLER_UNIT + b"\xff" * (size_bytes // stream.frames) + b"\x80"
        for packet in filter(lambda packet: packet.size, clip.demux(stream)):
            longer = av.Packet(bytes(packet) + len(filler).to_bytes(4) + filler)
            longer.pts, longer.dts, longer.time_base = packet.pts, packet.dts, packet.time_base
            longer.is_keyframe, longer.stream = packet.is_keyframe, copy
            output.mux(longer)
    return path


def processes(server):
    """The web process is the one that listens."""
    root = psutil.Process(server.popen.pid)
    family = (root, *root.children(recursive=True))
    web = next(p for p in family if any(c.laddr.port == server.port for c in p.net_connections()))
    return {"web": web, **{kind: server.worker_process(kind) for kind in ROLES[1:]}}


@contextmanager
def measured(step, watched):
    def used_s():
        return Counter({role: sum(process.cpu_times()[:2]) for role, process in watched.items()})

    def watch():
        while not ended.wait(0.05):
            for role, process in watched.items():
                with suppress(psutil.Error):
                    peaks[role] = max(peaks[role], process.memory_info().rss)

    peaks, ended, before_s, started_s = Counter(), threading.Event(), used_s(), time.monotonic()
    threading.Thread(target=watch, daemon=True).start()
    yield
    ended.set()
    spent_s = used_s() - before_s
    cells = (f"{peaks[role] / 1e6:.0f} MB, {spent_s[role]:.1f} s" for role in ROLES)
    print(f"| {step} | {time.monotonic() - started_s:.0f} s | {' | '.join(cells)} |", flush=True)


def analyse(api, path, model):
    """From the upload to the end of the result's download. Gives the analysis's address."""
    url = f"/api/analyses/{send_clip(api, path, model=model)}"

    def ended():
        time.sleep(2)  # so that asking is little of the web process's work
        state = api.get(url).raise_for_status().json()
        statuses = {state["status"], state["playback"]["status"]}
        assert "failed" not in statuses, state
        return statuses == {"done"}

    wait_for(ended, 24 * 3600)
    download(api, f"{url}/result")
    return url


def download(api, url):
    with api.stream("GET", url) as answer:
        return sum(map(len, answer.raise_for_status().iter_raw()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="rescue")
    parser.add_argument("--size", default="1280x720", type=lambda text: tuple(map(int, text.split("x"))))
    parser.add_argument("--fps", default=30, type=int)
    parser.add_argument("--gigabytes", default=2, type=float)
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        warm_up, short, long = (scene(folder / f"{s}.mp4", s, asked.size, asked.fps) for s in (5, 60, 600))
        large = padded(short, folder / "large.mp4", int(asked.gigabytes * 1e9))
        token = onscene(folder / "data", "user", "benchmark", "--token").stdout.strip()
        with Server(folder / "data") as server, server.client(token) as api:
            server.wait_until_healthy()
            analyse(api, warm_up, asked.model)
            watched = processes(server)
            print(f"| Peak memory, processor time | Wall time | {' | '.join(ROLES)} |\n|---|---|---|---|---|")
            for step, path in (("1 minute", short), ("10 minutes", long), (f"{asked.gigabytes:g} GB upload", large)):
                with measured(step, watched):
                    url = analyse(api, path, asked.model)
            with measured(f"{asked.gigabytes:g} GB download", watched):
                assert download(api, f"{url}/video") >= asked.gigabytes * 1e9


if __name__ == "__main__":
    main()
