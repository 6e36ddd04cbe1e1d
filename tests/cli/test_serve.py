"""`onscene serve` with its own worker and a real model."""

import json

from tests.processes import Server, bearer, labels_in, onscene, receive, receive_all, wait_for


def test_ctrl_c_stops_everything_and_the_job_goes_on_after_a_restart(footage, tmp_path):
    data, clip = tmp_path / "data", footage / "awkward" / "clean.mp4"
    token = onscene(data, "user", "chief", "--token").stdout.strip()
    with Server(data) as server, server.client(token) as api:
        with clip.open("rb") as file:
            analysis_id = api.post("/api/clips", files={"file": file}, data={"model": "people"}).json()["analysis"]
        with server.socket(analysis_id, bearer(token)) as socket:
            first = receive(socket)
        assert server.press_ctrl_c() == 0
        wait_for(server.group_is_gone)
        assert "Traceback" not in server.output

    with Server(data) as server, server.client(token) as api:
        assert api.get(f"/api/analyses/{analysis_id}").json()["status"] in ("queued", "running")
        with server.socket(analysis_id, bearer(token), after=1) as socket:
            messages = [first, *receive_all(socket)]
        result = api.get(f"/api/analyses/{analysis_id}/result").json()

    assert [message["seq"] for message in messages] == list(range(1, len(messages) + 1))
    assert labels_in(messages) == {"frames": result["frames"], "events": result["events"]}
    assert onscene(data, "analyze", clip, "--model", "people", "--out", tmp_path).returncode == 0
    assert result == json.loads((tmp_path / "clean.json").read_text())
