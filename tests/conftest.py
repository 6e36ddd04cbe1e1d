import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.clips import write_clip
from tests.processes import Server
from webapp.accounts.enrol import enrol

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def unavailable(reason):
    """CI has everything, so there a missing part is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def django_db_modify_db_settings_parallel_suffix():
    """Each test process has a data directory of its own already, and its servers look for the usual file there."""


@pytest.fixture(scope="session")
def footage():
    folder = Path(__file__).resolve().parents[2] / "shared" / "footage"
    if not folder.is_dir():
        unavailable(f"Real footage is not part of the project, and there is none at {folder}.")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds a program on PATH."""
    return lambda name: shutil.which(name) or unavailable(f"{name} is not on PATH.")


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Three seconds at 10 frames a second."""
    return write_clip(tmp_path_factory.mktemp("clip") / "drill.mp4")


@pytest.fixture
def owner(db):
    return enrol("owner", "North")


@pytest.fixture
def teammate(owner):
    return enrol("teammate", "North")


@pytest.fixture
def outsider(owner):
    return enrol("outsider", "South", admin=True)


@pytest.fixture(scope="session")
def shared_server(django_db_setup):
    with Server(os.environ["ONSCENE_DATA"], "--no-worker") as server:
        yield server


@pytest.fixture
def server(shared_server, transactional_db):
    """A real server without a worker, on the tests' database. The test plays the worker, through tests.stored."""
    return shared_server
