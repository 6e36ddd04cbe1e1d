import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from tests.processes import ROOT, environment, onscene
from webapp.cli.analyze import result_names
from webapp.cli.serve import worker_commands


def modules_after(code, data):
    command = [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"]
    return set(subprocess.check_output(command, cwd=ROOT, env=environment(data), text=True).split())


def test_help_loads_nothing_heavy(tmp_path):
    assert not {"django", "numpy", "av", "torch"} & modules_after("import webapp.cli", tmp_path)


def test_the_web_process_never_loads_torch(tmp_path):
    assert not {"torch", "openvino"} & modules_after("import webapp.asgi, webapp.urls", tmp_path)


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check_changes=True, dry_run=True)


def test_user_prints_only_a_token_and_the_data_directory_is_private(tmp_path):
    data = tmp_path / "new" / "data"
    made = onscene(data, "user", "chief", "--admin", "--team", "North", "--token")
    assert (made.returncode, len(made.stdout.split()), made.stderr) == (0, 1, "")
    assert "chief: admin in the team North" in onscene(data, "user", "chief").stdout
    assert [path.stat().st_mode & 0o077 for path in (data, data / "secret-key")] == [0, 0]


def test_a_busy_port_is_reported_at_once(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = onscene(tmp_path, "serve", "--port", taken.getsockname()[1])
    assert refused.returncode == 1 and "Try --port" in refused.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ONSCENE_URL", "onscene.example.org"),
        ("ONSCENE_KEEP_DAYS", "0"),
        ("ONSCENE_S3_URL", "http://127.0.0.1"),
        ("DATABASE_URL", "localhost/onscene"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    refused = onscene(tmp_path, "user", "chief", **{name: value})
    assert refused.returncode == 1 and refused.stderr.startswith(f"Error: {name} must ")


def test_each_visible_gpu_gets_an_analysis_worker(tmp_path, monkeypatch):
    def analysis_workers(device):
        return [command[5:] for command in worker_commands(device) if command[4] == "analysis"]

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("ONSCENE_DEVICE", "auto")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert analysis_workers("auto") == [[]]
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a; echo GPU-b; echo GPU-c\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert analysis_workers("cpu") == [[]] and analysis_workers("auto") == [["GPU-a"], ["GPU-b"], ["GPU-c"]]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,0")
    assert analysis_workers("cuda") == [["2"], ["0"]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--model", "nonesuch"], "no model called"), (["--calibration", "missing.json"], "missing.json cannot be read")],
)
def test_analyze_refuses_bad_options(tmp_path, clip, options, cause):
    refused = onscene(tmp_path, "analyze", clip, "--out", tmp_path, *options)
    assert refused.returncode == 1 and cause in refused.stderr and "Traceback" not in refused.stderr


def test_analyze_goes_on_past_bad_files_and_needs_no_database(tmp_path, clip):
    empty, out = tmp_path / "empty.mp4", tmp_path / "out"
    empty.touch()
    run = onscene(tmp_path / "data", "analyze", empty, clip, "missing.mp4", clip, "--out", out, "--model", "people")
    assert run.returncode == 1
    assert f"{empty}: The file is empty." in run.stderr and "missing.mp4: The file cannot be opened" in run.stderr
    first, again = (json.loads((out / name).read_text()) for name in ("drill.json", "drill-2.json"))
    assert first == again and len(first["frames"]) == 30
    assert len(list(out.iterdir())) == 2 and not (tmp_path / "data").exists()


@given(st.lists(st.sampled_from(["a.mp4", "A.mov", "x/a.mp4", "a-2.mp4", "a-3.avi", "a.b.mp4", "b.mp4"])))
def test_no_result_overwrites_another_and_a_stem_used_once_keeps_its_name(files):
    clips = [Path(file) for file in files]
    names = result_names(clips)
    assert len({name.casefold() for name in names}) == len(clips)
    stems = [clip.stem.casefold() for clip in clips]
    for clip, name in zip(clips, names, strict=True):
        assert name == f"{clip.stem}.json" or stems.count(clip.stem.casefold()) > 1
