import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.stored import api_client, make_playback
from tests.taught import call, pattern, review, stripes, upload_zip, with_events, work
from webapp.accounts.enrol import enrol
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.storage import files_under
from webapp.training.models import DataSet, Example


@pytest.fixture
def admin(owner):
    """The user, not their browser."""
    return enrol("leader", "North", admin=True)


@pytest.fixture
def found(owner, tmp_path):
    """Makes a new clip in which the model found these labels."""
    seeds = iter(range(99))

    def make(*labels, **choices):
        seed = next(seeds)
        return with_events(owner, pattern(tmp_path / f"clip-{seed}.mp4", seed), *labels, **choices)

    return make


def gathered(admin):
    data_set = call(admin, "post", "data-sets/reviewed")
    return call(admin, "get", f"data-sets/{data_set['id']}/examples")


def test_reviewed_events_become_examples_and_rejected_ones_negative(owner, admin, outsider, found, clip):
    review(owner, found("carrying"), verdict="confirmed")
    review(owner, found("carrying"), verdict="rejected")
    review(owner, found("bandaging"), label="Tourniquet")
    review(owner, found("oxygen"), start_s=0.2)
    found("injection")
    review(outsider, with_events(outsider, clip, "cpr"), verdict="confirmed")
    taken_back = found()
    added = call(owner, "post", f"analyses/{taken_back.pk}/events", label="cpr", start_s=0, end_s=0.5)
    call(owner, "post", f"analyses/{taken_back.pk}/events/{added['id']}/undo")

    examples = [(each["label"], each["start_s"]) for each in gathered(admin)]
    assert examples == [("carrying", 0), ("nothing", 0), ("Tourniquet", 0), ("oxygen", 0.2)]


def test_a_rejection_during_real_care_is_no_negative_example(owner, admin, found):
    review(owner, found("lying", "cpr"), verdict="rejected")
    data_set = call(admin, "post", "data-sets/reviewed")
    assert not data_set["labels"] and "during cpr" in data_set["skipped"][0]["cause"]


def test_a_teams_label_keeps_one_spelling_and_is_offered_on_its_other_clips(owner, outsider, found, clip):
    review(owner, found("bandaging"), label="Scoop stretcher")
    other = found("carrying")
    assert call(owner, "get", f"analyses/{other.pk}/review")["team_labels"] == ["Scoop stretcher"]
    assert review(owner, other, label="scoop  STRETCHER")["label"] == "Scoop stretcher"
    assert call(outsider, "get", f"analyses/{with_events(outsider, clip).pk}/review")["team_labels"] == []


def test_an_update_keeps_fixes_and_parts_and_follows_later_reviews(owner, admin, found):
    analyses = [found("carrying") for _ in range(4)]
    for analysis in analyses:
        review(owner, analysis, verdict="confirmed")
    fixed, dropped, relabelled, undone = gathered(admin)
    assert [each["part"] for each in (fixed, dropped, relabelled, undone)].count("test") == 1
    fixed = call(admin, "patch", f"examples/{fixed['id']}", label="CPR", end_s=0.3, part="test")
    dropped = call(admin, "patch", f"examples/{dropped['id']}", dropped=True)
    review(owner, analyses[2], label="oxygen")
    call(owner, "post", f"analyses/{analyses[3].pk}/events/1/undo")

    *same, changed = gathered(admin)
    assert same == [fixed, dropped] and fixed["label"] == "cpr"
    assert (changed["label"], changed["part"]) == ("oxygen", relabelled["part"])
    assert [each["label"] for each in call(admin, "get", "data-sets")[0]["labels"]] == ["cpr", "oxygen"]


def test_a_recording_moves_between_the_parts_as_a_whole(owner, admin, found):
    analysis = found("carrying", "oxygen")
    for number in (1, 2):
        review(owner, analysis, number, verdict="confirmed")
    call(admin, "patch", f"examples/{gathered(admin)[0]['id']}", part="test")
    assert [each["part"] for each in gathered(admin)] == ["test", "test"]


def test_a_fix_must_lie_within_the_clip(owner, admin, found):
    review(owner, found("carrying"), verdict="confirmed")
    [example] = gathered(admin)
    for fix in ({"end_s": 99}, {"start_s": 0.5}):
        assert "must end after it starts" in call(admin, "patch", f"examples/{example['id']}", 400, **fix)["detail"]
    assert gathered(admin) == [example]


def test_an_event_at_a_given_frame_rate_is_learnt_at_the_files_own_times(owner, admin, found):
    review(owner, found("carrying", fps=5, end_s=0.8), verdict="confirmed")
    gathered(admin)
    assert Example.objects.get().file_span == (0, 0.4)


def test_a_zip_is_unpacked_split_and_playable(admin, client, tmp_path):
    folder = stripes(tmp_path / "drills", 4)
    pattern(folder / "CPR" / "old.avi", 9, codec="mpeg4")
    (folder / "fence" / "broken.mp4").write_bytes(b"not video")
    number = upload_zip(admin, folder)
    assert "not been unpacked" in call(admin, "post", f"data-sets/{number}/teach", 400)["detail"]
    work()

    data_set = call(admin, "get", f"data-sets/{number}")
    counts = [(each["label"], each["train"], each["test"]) for each in data_set["labels"]]
    assert counts == [("cpr", 1, 0), ("fence", 3, 1), ("ladder", 3, 1)]
    assert [each["name"] for each in data_set["skipped"]] == ["fence/broken.mp4"]
    assert not any(name.endswith(".zip") for name in files_under(DataSet.objects.get().folder))
    client.force_login(admin)
    old = Example.objects.get(name="old.avi")
    assert old.playback.read(8).endswith(b"ftyp") and old.original.read(4) == b"RIFF"
    assert [client.get(f"/api/examples/{old.pk}/{part}").status_code for part in ("video", "thumbnail")] == [200, 200]
    assert client.get(data_set["url"], {"label": "fence", "part": "train"}).text.count("data-example=") == 3


def test_what_is_no_data_set_is_refused_with_its_cause_and_leaves_no_file(admin, tmp_path):
    answer = api_client(admin).post("/api/data-sets", {"file": SimpleUploadedFile("list.csv", b"file,label")})
    assert answer.status_code == 400 and "not a zip" in answer.json()["detail"]
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "readme.md").write_text("Nothing here")
    number = upload_zip(admin, tmp_path / "notes")
    work()
    assert "no labelled clip" in call(admin, "get", f"data-sets/{number}")["cause"]
    assert not list(files_under(DataSet.objects.get().folder))


def test_deleting_a_clip_removes_it_from_data_sets_and_stops_training_on_it(
    owner, admin, outsider, tmp_path, django_capture_on_commit_callbacks
):
    folder = stripes(tmp_path / "drills", 4)
    ours, theirs = upload_zip(admin, folder), upload_zip(outsider, folder)
    work()
    analysis = with_events(owner, folder / "fence" / "fence-0.mp4", "carrying")
    make_playback()
    review(owner, analysis, verdict="confirmed")
    gathered(admin)
    copy = Example.objects.get(data_set=ours, name="fence-0.mp4")
    run = call(admin, "post", f"data-sets/{ours}/teach")
    queue.claim_next(Job.Kind.TRAINING)

    with django_capture_on_commit_callbacks(execute=True):
        call(owner, "delete", f"clips/{analysis.clip_id}", 204)
    assert list(Example.objects.filter(name="fence-0.mp4").values_list("data_set", flat=True)) == [theirs]
    assert not list(files_under(copy.folder))
    run = call(admin, "get", f"runs/{run['id']}")
    assert run["status"] == "cancelled" and "was deleted" in run["cause"]


def test_deleting_a_data_set_removes_its_files_and_cancels_its_runs(
    admin, tmp_path, django_capture_on_commit_callbacks
):
    number = upload_zip(admin, stripes(tmp_path / "drills", 4))
    work()
    folder, run = DataSet.objects.get().folder, call(admin, "post", f"data-sets/{number}/teach")
    with django_capture_on_commit_callbacks(execute=True):
        call(admin, "delete", f"data-sets/{number}", 204)
    assert not list(files_under(folder)) and not Example.objects.exists()
    assert call(admin, "get", f"runs/{run['id']}")["status"] == "cancelled"
