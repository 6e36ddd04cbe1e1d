import json

import pytest
from websockets import InvalidStatus
from websockets.sync.client import connect

from ml.architectures import ARCHITECTURES
from tests.processes import PATIENCE_S, bearer, receive
from tests.taught import call, stripes, upload_zip, version_trained_on, work
from webapp.accounts.enrol import enrol
from webapp.accounts.models import Token
from webapp.catalog.choosing import chosen_version
from webapp.catalog.models import Version
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.training.comparisons import untouched
from webapp.training.models import Comparison, DataSet, Example, Run


@pytest.fixture
def admin(owner):
    """The user, not their browser."""
    return enrol("leader", "North", admin=True)


@pytest.fixture
def data_set(admin, tmp_path):
    """Three training examples and one test example of each of two labels."""
    number = upload_zip(admin, stripes(tmp_path / "secret-drills", 4))
    work()
    return DataSet.objects.get(pk=number)


def compare(admin, data_set, candidate, status=200):
    versions = {"baseline": chosen_version().pk, "candidate": candidate.pk}
    return call(admin, "post", f"data-sets/{data_set.pk}/compare", status, **versions)


def test_the_form_trains_a_version_that_is_measured_and_not_yet_in_use(admin, data_set, client):
    client.force_login(admin)
    form = client.get("/training/new").context["settings"]
    values = {field.html_name: field.value() for field in form} | {"set-encoder": "siglip", "set-epochs": 20}
    started = client.post("/training/new", {**values, "data_set": data_set.pk, "name": "stripes"})
    work()

    run, version = Run.objects.get(), Version.objects.get(listing__name="stripes")
    assert (run.job.status, run.version, len(run.epochs)) == ("done", version, 20)
    assert run.epochs[-1]["loss"] < run.epochs[0]["loss"]
    assert "100% correct (2 of 2)" in client.get(started.url).text
    assert set(version.described.trained_on) == {each.sha256 for each in data_set.examples.filter(part="train")}
    assert version.promotion is None and "secret" not in json.dumps(version.manifest)


def test_the_form_of_each_architecture_starts_at_its_presets(admin, data_set, client):
    client.force_login(admin)
    for name in [name for name, each in ARCHITECTURES.items() if each.trainable]:
        for preset in ("fast", "paper"):
            url = f"/training/new?architecture={name}&preset={preset}"
            values = {each.html_name: each.value() for each in client.get(url).context["settings"]}
            typed = {key: value for key, value in values.items() if value is not None}
            assert client.post(url, {**typed, "data_set": data_set.pk, "name": f"our-{name}"}).status_code == 302
            wanted = ARCHITECTURES[name].parse({"preset": preset})
            assert Run.objects.latest("pk").settings == wanted.model_dump(mode="json")


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"name": "rescue"}, "rescue is a rescue model"),
        ({"architecture": "people"}, "cannot be trained"),
        ({"settings": {"epochs": 0}}, "epochs"),
    ],
)
def test_training_that_cannot_work_is_refused_before_it_is_queued(asked, cause, admin, data_set):
    asked = {"name": "stripes", "architecture": "few-shot", **asked}
    assert cause in call(admin, "post", f"data-sets/{data_set.pk}/train", 400, **asked)["detail"]
    assert not Run.objects.exists()


def test_too_few_examples_are_refused_with_the_counts(admin, data_set):
    data_set.examples.filter(label="ladder").update(dropped=True)
    assert "nothing to tell it from" in call(admin, "post", f"data-sets/{data_set.pk}/teach", 400)["detail"]
    call(admin, "patch", f"examples/{data_set.kept.filter(part='train').first().pk}", dropped=True)
    assert "fence has 2" in call(admin, "post", f"data-sets/{data_set.pk}/teach", 400)["detail"]


def test_only_the_teams_admins_follow_a_run(server, admin, data_set, owner, outsider):
    run = call(admin, "post", f"data-sets/{data_set.pk}/teach")

    def follow(user):
        url = f"{server.url.replace('http', 'ws')}/ws/runs/{run['id']}"
        return connect(url, additional_headers=bearer(Token.issue(user)), proxy=None, open_timeout=PATIENCE_S)

    for user in (owner, outsider):
        with pytest.raises(InvalidStatus, match="404"), follow(user):
            pass
    with follow(enrol("deputy", "North", admin=True)) as socket:
        assert receive(socket) == run
        call(admin, "post", f"runs/{run['id']}/cancel")
        assert receive(socket)["status"] == "cancelled"


def test_a_comparison_leaves_out_every_recording_that_a_version_was_trained_on(admin, data_set, tmp_path):
    first, second = data_set.examples.filter(part="test")
    sibling = data_set.examples.filter(part="train").first()
    Example.objects.filter(pk=sibling.pk).update(source=first.source, dropped=True)
    assert compare(admin, data_set, version_trained_on(tmp_path / "one", sibling.sha256))["left_out"] == 1
    assert untouched(Comparison.objects.get()) == [second]

    saw_both = version_trained_on(tmp_path / "both", first.sha256, second.sha256)
    assert "was trained on" in compare(admin, data_set, saw_both, 400)["detail"]
    assert "two different" in compare(admin, data_set, chosen_version(), 400)["detail"]


def test_promoting_a_version_that_scored_worse_asks_first(admin, outsider, data_set, client, tmp_path):
    candidate = version_trained_on(tmp_path / "bundle")
    comparison = Comparison.objects.get(pk=compare(admin, data_set, candidate)["id"])
    for example in data_set.examples.filter(part="test"):
        comparison.answers.create(example=example, truth=example.label, baseline=example.label, candidate="fence")
    queue.finish(queue.claim_next(Job.Kind.TRAINING))

    client.force_login(admin)
    assert "scored worse" in client.get(comparison.get_absolute_url()).text
    cell = client.get(comparison.get_absolute_url(), {"truth": "ladder", "candidate": "fence"})
    assert [answer.example.label for answer in cell.context["page"]] == ["ladder"]

    client.force_login(outsider)
    asked = client.post(f"/models/versions/{candidate.pk}/promote").text
    assert "1 of 2 test examples right, against 2" in asked and "secret" not in asked
    assert chosen_version() != candidate
    client.post(f"/models/versions/{candidate.pk}/promote", {"confirmed": "yes"})
    assert chosen_version() == candidate


def test_a_comparison_whose_version_was_deleted_does_not_hold_up_the_worker(admin, data_set, tmp_path):
    candidate = version_trained_on(tmp_path / "bundle")
    compare(admin, data_set, candidate)
    candidate.delete()
    work()
    assert not Job.objects.filter(status__in=Job.ACTIVE).exists()
