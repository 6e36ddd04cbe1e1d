"""Install a wheel, and the last commit through git, each in a clean environment. Each must serve and analyse.

    .venv/bin/python -m tests.benchmarks.install [wheel] [git]

Each environment takes about 7 GB in the temporary folder, and is deleted before the next is made.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.processes import PATIENCE_S, ROOT, Server, environment, send_clip, wait_until_done
from tests.walker import write_walker

PASSWORD = "stretcher-north-41"


def source(kind, scratch):
    if kind == "git":
        return f"git+file://{ROOT}"
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, ROOT], check=True)
    return next(scratch.glob("*.whl"))


def try_out(kind, scratch):
    subprocess.run([sys.executable, "-m", "venv", scratch / "env"], check=True)
    pip, onscene = scratch / "env/bin/pip", scratch / "env/bin/onscene"
    install = [pip, "install", "-q", "--no-compile", "-c", ROOT / "constraints.txt", source(kind, scratch)]
    subprocess.run(install, check=True, cwd=scratch)
    data, away = scratch / "data", {"PYTHONPATH": ""}  # nothing of the checkout may help
    token = subprocess.check_output([onscene, "user", "chief", "--token"], env=environment(data, **away), cwd=scratch)
    with Server(data, program=[onscene], cwd=scratch, **away) as server, server.client(token.decode().strip()) as api:
        analysis_id = send_clip(api, write_walker(scratch / "walker.mp4", 2))
        assert len(wait_until_done(api, analysis_id)["frames"]) == 20
        assert api.get(f"/api/analyses/{analysis_id}/report.pdf").content.startswith(b"%PDF")
        open_pages(server, ["/", "/upload", "/clips", f"/analyses/{analysis_id}", "/models", "/api/docs"])
        assert "Traceback" not in server.output


def open_pages(server, paths):
    """As the first admin, with every file that each page names."""
    with httpx.Client(base_url=server.url, timeout=PATIENCE_S, trust_env=False) as browser:
        setup = re.search(r"/setup/\S+", server.output)[0]
        browser.get(setup)
        form = {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}
        browser.post(setup, data={**form, "csrfmiddlewaretoken": browser.cookies["onscene_csrf"]})
        for path in paths:
            for file in set(re.findall(r'"(/static/[^"#]+)', browser.get(path).raise_for_status().text)):
                browser.get(file).raise_for_status()


if __name__ == "__main__":
    for each in sys.argv[1:] or ["wheel", "git"]:
        with TemporaryDirectory() as folder:
            try_out(each, Path(folder))
        print(f"PASS: {each}")
