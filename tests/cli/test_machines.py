"""The Compose file's own commands, as separate machines: PostgreSQL, Redis and a bucket, and no folder in common."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.processes import (
    ONSCENE,
    PATIENCE_S,
    ROOT,
    Process,
    Server,
    bearer,
    environment,
    labels_in,
    onscene,
    receive_all,
    send_clip,
    wait_for,
    wait_until_done,
)
from tests.quick import make_quick_model_the_default
from tests.services import Redis, Seaweed, initdb, postgres
from tests.stored import FALL, analysed, make_playback
from tests.walker import write_walker
from webapp.accounts.models import Token

LOCAL = {"onscene": ONSCENE, "python": [sys.executable]}


@pytest.fixture(scope="module")
def services(program):
    command = [program("docker-compose"), "-f", ROOT / "docker/compose.yaml", "--env-file", "/dev/null"]
    config = [*command, "--profile", "gpu", "config", "--format", "json"]
    return json.loads(subprocess.check_output(config, env={"POSTGRES_PASSWORD": "p@ss/word"}))["services"]


def run_here(command):
    return [*LOCAL[command[0]], *command[1:]]


def passes_its_health_check(service, env, port=None):
    kind, *command = (part.replace(":8000/", f":{port}/") for part in service["healthcheck"]["test"])
    return kind == "CMD" and subprocess.run(run_here(command), env=env, cwd=ROOT, capture_output=True).returncode == 0


def test_the_compose_file_checks_every_service_and_publishes_only_the_pages(services):
    assert set(services) == {"web", "worker", "worker-gpu", "postgres", "redis"}
    assert all(service["healthcheck"]["test"] for service in services.values())
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert published == [("web", "127.0.0.1")]
    assert [name for name, service in services.items() if "profiles" in service] == ["worker-gpu"]
    assert services["worker-gpu"]["build"]["args"] == {"DEVICE": "cuda"}
    assert re.findall(r"^USER (.*)", (ROOT / services["web"]["build"]["dockerfile"]).read_text(), re.M) == ["1000"]


def served(api, analysis_id):
    """What must come through a backup unchanged."""
    parts = ("result", "review", "video", "events/1/thumbnail")
    answers = [api.get(f"/api/analyses/{analysis_id}/{part}").raise_for_status() for part in parts]
    return [answer.json() if "json" in answer.headers["Content-Type"] else answer.content for answer in answers]


def test_data_moves_to_two_workers_on_postgresql_and_s3_and_back_into_an_empty_directory(
    services, server, owner, clip, program, settings, tmp_path
):
    make_quick_model_the_default()
    token, old = Token.issue(owner), analysed(owner, clip, *FALL).pk
    make_playback()
    with server.client(token) as api:
        api.patch(f"/api/analyses/{old}/events/1", json={"start_s": 0.5}).raise_for_status()
        before = served(api, old)
    assert onscene(settings.DATA_DIR, "backup", tmp_path / "one machine").returncode == 0

    with ExitStack() as stack:
        bucket = stack.enter_context(Seaweed(program("weed"), tmp_path / "bucket"))
        redis = stack.enter_context(Redis(program("redis-server")))
        shared = {"DATABASE_URL": stack.enter_context(postgres(program(initdb()))), **redis.variables}
        shared |= bucket.variables
        assert all(shared.keys() <= services[name]["environment"].keys() for name in ("web", "worker"))
        # All three start at once on an empty database. Each makes a secret key of its own, which no worker uses.
        envs = [environment(tmp_path / name, **shared) for name in ("first", "second")]
        workers = [stack.enter_context(Process(run_here(services["worker"]["command"]), env)) for env in envs]
        assert services["web"]["command"][:2] == ["onscene", "serve"]
        web = stack.enter_context(Server(tmp_path / "web", *services["web"]["command"][2:], **shared))
        api = stack.enter_context(web.client(token))

        restored = onscene(tmp_path / "web", "restore", tmp_path / "one machine", **shared)
        assert restored.returncode == 0, restored.stderr
        assert served(api, old) == before
        web.wait_until_healthy()
        assert passes_its_health_check(services["web"], envs[0], web.port)
        assert passes_its_health_check(services["worker"], envs[0])

        new = analyse_until_both_have_worked(web, api, token, tmp_path)
        use_files_in_the_bucket(api, new)
        clip_id = api.get(f"/api/analyses/{new}").json()["clip"]
        clips = len([name for name in bucket.names() if "original" in name])
        api.delete(f"/api/clips/{clip_id}").raise_for_status()
        assert len([name for name in bucket.names() if "original" in name]) == clips - 1
        assert not list((tmp_path / "web" / "media").rglob("*")) and "not-onscenes" in bucket.names()

        saved = onscene(tmp_path / "web", "backup", tmp_path / "three machines", **shared)
        assert saved.returncode == 0, saved.stderr
        bucket.kill()
        refused = api.get(f"/api/analyses/{old}/video")
        assert (refused.status_code, refused.json()) == (503, {"detail": "The file storage cannot be reached."})
        assert not [process for process in (web, *workers) if "Traceback" in process.output]

    assert onscene(tmp_path / "empty", "restore", tmp_path / "three machines").returncode == 0
    with Server(tmp_path / "empty", "--no-worker") as again, again.client(token) as api:
        assert served(api, old) == before
        assert api.get(f"/api/analyses/{new}").status_code == 404


def analyse_until_both_have_worked(web, api, token, folder):
    """A worker that has analysed a clip has its own copy of the model. Gives one of the analyses."""
    ids = []

    def both_have_worked():
        clips = [write_walker(folder / f"{len(ids) + each}.mp4", 4, len(ids) + each) for each in range(2)]
        ids.extend(send_clip(api, clip) for clip in clips)
        for analysis_id in ids[-2:]:
            with web.socket(analysis_id, bearer(token)) as socket:
                followed = labels_in(receive_all(socket))
            result = wait_until_done(api, analysis_id)
            assert followed == {"frames": result["frames"], "events": result["events"]}
            assert (result["model"]["name"], len(result["frames"])) == ("quick", 40)
        return all(list((folder / name).glob("copies/folders/models/*/model.json")) for name in ("first", "second"))

    wait_for(both_have_worked, PATIENCE_S)
    return ids[0]


def use_files_in_the_bucket(api, analysis_id):
    url = f"/api/analyses/{analysis_id}"
    video, part = api.get(f"{url}/video").content, api.get(f"{url}/video", headers={"Range": "bytes=100-199"})
    assert video[4:8] == b"ftyp" and (part.status_code, part.content) == (206, video[100:200])
    added = api.post(f"{url}/events", json={"label": "cpr", "start_s": 1, "end_s": 2}).raise_for_status().json()
    assert api.get(f"{url}/events/{added['id']}/thumbnail").content[:2] == b"\xff\xd8"
    assert api.get(f"{url}/pictures/1500").content[:2] == b"\xff\xd8"
    api.delete(f"/api/clips/{api.get(url).json()['clip']}/origin").raise_for_status()
    export = api.post(f"{url}/exports", json={"start_s": 1}).raise_for_status().json()
    wait_for(lambda: api.get(f"/api/exports/{export['id']}").json()["status"] not in ("queued", "running"))
    assert api.get(f"/api/exports/{export['id']}/video").content[4:8] == b"ftyp"
