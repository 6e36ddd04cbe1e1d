"""What a backup refuses, and restoring over live data. tests/cli/test_machines.py restores into empty ones."""

import pytest
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder

from ml.errors import OnsceneError
from tests.clips import write_clip
from tests.processes import onscene
from tests.stored import FALL, analysed, claim, make_playback, store, upload
from webapp.accounts.models import Token
from webapp.analyses.deletion import delete_clip
from webapp.analyses.models import Analysis, Clip
from webapp.upkeep import tables
from webapp.upkeep.backup import back_up, restore
from webapp.upkeep.schema import migrate
from webapp.uploads.sweep import sweep

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_restore_over_a_running_server_brings_back_what_was_deleted_and_drops_what_came_later(
    server, owner, clip, client, settings, tmp_path
):
    token, data, folder = Token.issue(owner), settings.DATA_DIR, tmp_path / "backup"
    done = analysed(owner, clip, *FALL)
    make_playback()
    running = claim(upload(owner, clip))
    store(running, FALL[0])
    client.force_login(owner)
    with server.client(token) as api:
        urls = [f"/api/analyses/{done.pk}/{part}" for part in ("result", "video")]
        before = [api.get(url).raise_for_status().content for url in urls]
        assert onscene(data, "backup", folder).returncode == 0
        delete_clip(done.clip, owner)
        later = upload(owner, write_clip(tmp_path / "later.mp4", fps=5)).clip

        assert onscene(data, "restore", folder, "--replace").returncode == 0
        sweep()
        assert [api.get(url).content for url in urls] == before
    assert Clip.objects.get().uploaded_at == done.clip.uploaded_at and not default_storage.exists(later.original.name)
    interrupted = claim(Analysis.objects.get(pk=running.pk))
    assert interrupted.seq == 1 and not Session.objects.exists()
    assert folder.stat().st_mode & 0o077 == 0


def test_a_file_that_is_stored_during_the_backup_is_in_it(owner, clip, tmp_path, monkeypatch):
    write_snapshot = tables.write_snapshot

    def after_an_upload(path):
        upload(owner, clip)
        write_snapshot(path)

    monkeypatch.setattr(tables, "write_snapshot", after_an_upload)
    manifest = back_up(tmp_path)
    assert manifest.files[Clip.objects.get().original.name] == Clip.objects.get().sha256


def test_a_damaged_or_unfinished_backup_changes_nothing(owner, clip, tmp_path):
    original = upload(owner, clip).clip.original.name
    back_up(tmp_path)
    later = upload(owner, clip)
    with pytest.raises(OnsceneError, match="not empty"):
        back_up(tmp_path)
    with pytest.raises(OnsceneError, match="--replace"):
        restore(tmp_path, replace=False)
    (tmp_path / "media" / original).write_bytes(b"rot")
    with pytest.raises(OnsceneError, match="damaged"):
        restore(tmp_path, replace=True)
    (tmp_path / "backup.json").unlink()
    with pytest.raises(OnsceneError, match="not a whole backup"):
        restore(tmp_path, replace=True)
    assert Analysis.objects.filter(pk=later.pk).exists() and default_storage.size(original) == clip.stat().st_size


def test_a_mistyped_data_directory_makes_no_empty_backup(tmp_path):
    with pytest.raises(OnsceneError, match="nothing to back up"):
        back_up(tmp_path)


def test_data_from_a_later_release_is_refused(db):
    later = MigrationRecorder.Migration.objects.create(app="analyses", name="9999_later")
    with pytest.raises(OnsceneError, match="later release"):
        migrate()
    later.delete()
