"""Time Onscene through each of its interfaces, and print the tables of docs/speed.md.

    .venv/bin/python -m tests.benchmarks.speed [--peer-python PEER/bin/python] [--keep FOLDER] [PART...]

The parts are peer, interfaces and exports. ../shared/speed.py says how to install the peer.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.benchmarks.inputs import write_inputs
from tests.benchmarks.outside import FOOTAGE, SHARED
from tests.clips import write_clip
from tests.processes import ONSCENE, ROOT, Server, onscene, send_clip, timed, wait_for

PARTS = ("peer", "interfaces", "exports")
OTHER_MODELS = ("people", "describe", "two-stream", "keyframe-fusion", "saliency")
CROWDS = ("Street, 30 s", "Twelve scenes, 30 s")
LABELS = "a person doing chest compressions,a person carrying a stretcher,a fire"
WARM_UP = FOOTAGE / "awkward" / "clean.mp4"
PASSWORD, HOUR_S = "stretcher-north-41", 3600


def against_the_peer(python, inputs, rounds):
    runs = [("rescue", "mixed-720p30", ()), *(("rescue", name, ("--clip", inputs[name])) for name in CROWDS)]
    for model, name, clip in [*runs, *((model, "mixed-720p30", ()) for model in OTHER_MODELS)]:
        # The script has no way to give labels, so they are put after its own arguments.
        labelled = ["sh", "-c", f'"$@" --labels {shlex.quote(LABELS)}', "-"] if model == "describe" else []
        options = "--peer-python", python, "--model", model, "--command", shlex.join([*labelled, *ONSCENE])
        print(f"{model} on {name}", flush=True)
        target = "2" if model == "rescue" else "1"
        subprocess.run(
            [sys.executable, SHARED / "speed.py", *options, "--target", target, "--rounds", rounds, *clip], cwd=ROOT
        )


def by_command(folder, clip):
    """Seconds for `onscene analyze`: all of it, and less the start, which a warm worker does not repeat."""
    moment = write_clip(folder / "moment.mp4", [0])

    def run(*clips):
        return timed(lambda: onscene(folder, "analyze", moment, *clips, "--out", folder / "out").check_returncode())

    whole_s = run(clip)
    return whole_s, whole_s - run()


def in_browser(tab, url, clip):
    """Seconds from the end of the upload to the first labels, and from its start to Done."""
    tab.goto(f"{url}/upload")
    started = time.monotonic()
    with tab.expect_request("**/finish"):
        tab.set_input_files("#files", clip)
    uploaded = time.monotonic()
    tab.wait_for_url("**/analyses/*", wait_until="commit")
    has_labels = "async () => (await import('/static/js/result/page.js')).analysis.seq"
    wait_for(lambda: tab.evaluate(has_labels))
    labelled = time.monotonic()
    tab.locator("#status", has_text="Done").wait_for(timeout=HOUR_S * 1000)
    return labelled - uploaded, time.monotonic() - started


def by_api(api, clip):
    url = f"/api/analyses/{send_clip(api, clip)}"
    while (status := api.get(url).json()["status"]) != "done":
        assert status != "failed"
        time.sleep(0.25)


def with_padding(clip, copy):
    """The same video as another file, so that the server does not take it for a repeat."""
    copy.write_bytes(clip.read_bytes() + b"\0\0\0\x08free")
    return copy


def sign_in(tab, data):
    tab.goto(onscene(data, "user", "chief").stdout.split()[-1])
    for field in tab.locator("[type=password]").all():
        field.fill(PASSWORD)
    field.press("Enter")
    tab.get_by_role("navigation").get_by_role("link", name="Upload").wait_for()


def settle(server):
    """Until the playback copy of the clip before is made."""
    wait_for(lambda: server.worker_process("playback").cpu_percent(1) < 10)


def interfaces(inputs, folder):
    data = folder / "data"
    token = onscene(data, "user", "chief", "--token").stdout.strip()
    print(f"`onscene --help`: {timed(lambda: onscene(data, '--help')):.2f} s")
    started = time.monotonic()
    with Server(data) as server, server.client(token) as api, sync_playwright() as playwright:
        server.wait_until_healthy()
        print(f"`serve` to healthy: {time.monotonic() - started:.1f} s")
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(reduced_motion="reduce")
        sign_in(tab, data)
        by_api(api, WARM_UP)
        print("| Clip | `analyze` | Less its start | API | Browser | First labels |\n|---|--:|--:|--:|--:|--:|")
        for name, clip in inputs.items():
            settle(server)
            seconds = [*by_command(folder, clip), timed(lambda clip=clip: by_api(api, clip))]
            settle(server)
            seconds += reversed(in_browser(tab, server.url, with_padding(clip, folder / "copy.mp4")))
            tab.goto("about:blank")
            print(f"| {name} | {' | '.join(f'{each:.1f}' for each in seconds)} |", flush=True)
        status = Path(f"/proc/{server.worker_process('analysis').pid}/status").read_text()
        print(f"The analysis worker's peak memory: {int(status.split('VmHWM:')[1].split()[0]) * 1024 / 1e9:.2f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--peer-python")
    parser.add_argument("--rounds", default="3", help="against the peer")
    parser.add_argument("--keep", type=Path, help="a folder for the generated clips, which take minutes to make")
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        inputs = write_inputs(asked.keep or Path(scratch))
        if "peer" in asked.parts and asked.peer_python:
            against_the_peer(asked.peer_python, inputs, asked.rounds)
        if "interfaces" in asked.parts:
            interfaces(inputs, Path(scratch))
        if "exports" in asked.parts:
            subprocess.run([sys.executable, "-m", "tests.benchmarks.exports"], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
