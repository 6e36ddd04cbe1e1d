"""From the form, through the trial, to a version."""

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from ml.architectures import ARCHITECTURES
from ml.model import WEIGHTS
from tests.bundles import CARD, promoted
from tests.stored import FALL, analysed, api_client
from webapp.catalog.choosing import chosen_version
from webapp.catalog.forms import SettingsForm
from webapp.catalog.models import Trial, Version
from webapp.catalog.versions import model_of
from webapp.jobs.models import Job
from workers.runner import Runner


def as_sent(form):
    """What a browser sends for a form that nobody has touched."""
    values = {field.html_name: field.value() for field in form}
    return {name: str(value) for name, value in values.items() if value is not None and value is not False}


@pytest.fixture
def ask(admin, owner, clip):
    analysis = analysed(owner, clip, *FALL)

    def ask(base, more=(), **changes):
        address = f"/models/versions/{base.pk}/variant"
        form = admin.get(address).context["form"]
        sent = {**as_sent(form), **as_sent(form.settings_form), "clip": analysis.clip_id, **dict(more)}
        return admin.post(address, sent | {f"set-{name}": value for name, value in changes.items()})

    return ask


@pytest.mark.parametrize("preset", ["fast", "paper"])
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_an_untouched_form_gives_the_settings_that_it_started_with(name, preset):
    architecture = ARCHITECTURES[name]
    initial = {"preset": preset} if architecture.trainable else {}
    kind = architecture.settings_class
    form = SettingsForm(kind, as_sent(SettingsForm(kind, initial=initial)))
    assert form.is_valid(), form.errors
    assert form.settings == architecture.parse(initial)


def test_prompts_are_one_on_each_line(ask):
    ask(chosen_version(), cpr_phrases=" chest compressions, on a manikin \r\n\r\nmouth to mouth")
    assert Trial.objects.get().settings["cpr_phrases"] == ["chest compressions, on a manikin", "mouth to mouth"]


def test_what_cannot_work_is_refused_in_the_form(ask, outsider, clip):
    rescue = chosen_version()
    assert "No setting differs" in ask(rescue).text
    assert "cannot be likely at a lower share" in ask(rescue, action_likely=0.01).text
    assert "less than 1" in ask(rescue, lying_likely=7).text
    assert "RAFT needs a weights file" in ask(rescue, flow="raft").text
    assert "people is a people model" in ask(rescue, {"name": "people"}, lying_likely=0.5).text
    assert "valid choice" in ask(rescue, {"clip": analysed(outsider, clip).clip_id}, lying_likely=0.5).text
    assert not Trial.objects.exists()


def test_a_variant_that_runs_becomes_a_version_with_its_bases_files_and_none_of_its_figures(ask, admin, owner):
    figure = {"label": "lying", "measured_on": "falls", "clips": 1, "figure": "F1 0.9"}
    base = promoted(name="ours", architecture="people", card={**CARD, "measurements": [figure]})
    events = api_client(owner).get("/api/inbox").json()["events"]
    address = ask(base, lying_likely=0.5).url
    assert base.listing.versions.count() == 1
    Runner("training").drain()
    trial = Trial.objects.get()
    assert (trial.job.status, trial.job.cause, trial.analysed_s) == ("done", "", 3)
    variant = model_of(trial.version)
    assert (variant.version, variant.settings["lying_likely"], variant.card["measurements"]) == ("2", 0.5, [])
    assert (variant.folder / WEIGHTS).read_bytes() == (model_of(base).folder / WEIGHTS).read_bytes()
    assert chosen_version("ours") == base and api_client(owner).get("/api/inbox").json()["events"] == events
    assert "Person down" in admin.get(address).text  # what the clip's own analysis found, beside it

    api_client(owner).delete(f"/api/clips/{trial.clip_id}")
    assert admin.get(address).status_code == 404 and "Changed" in admin.get(trial.version.get_absolute_url()).text


def test_a_variant_that_fails_says_why_and_never_becomes_a_version(ask, admin, outsider, tmp_path):
    versions = Version.objects.count()
    address = ask(chosen_version(), detector=str(tmp_path)).url
    Runner("training").drain()
    assert "has no config.json" in admin.get(address).text and Version.objects.count() == versions
    assert str(tmp_path) in admin.get(f"{address}/edit").text
    admin.force_login(outsider)
    refused = [admin.get(address), admin.get(f"{address}/edit"), admin.post(f"{address}/discard")]
    assert {response.status_code for response in refused} == {404}
    assert "drill.mp4" not in admin.get("/models").text and str(tmp_path) not in admin.get("/system").text


def test_discarding_a_trial_takes_its_job_and_its_upload(ask, admin):
    weights = SimpleUploadedFile("raft.pth", b"weights")
    address = ask(chosen_version(), {"raft_weights": weights}, flow="raft").url
    stored = settings.MEDIA_ROOT / Trial.objects.get().raft_weights.name
    assert stored.exists()
    admin.post(f"{address}/discard")
    assert not stored.exists() and not Job.objects.filter(kind="training").exists()
