"""What the catalogue's buttons do to the chooser, to queued jobs and to old results."""

import io
import os
import pickle
from dataclasses import replace
from zipfile import ZipFile

import httpx
import pytest
from click.testing import CliRunner
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from ml.architectures import ARCHITECTURES
from ml.bundles import digest_of, unpack
from ml.errors import BadOptions
from ml.model import WEIGHTS
from ml.registry import MODELS
from tests.bundles import CARD, added, promoted, write_bundle
from tests.stored import FALL, analysed, api_client, event, second, upload
from webapp.audit.models import Entry
from webapp.catalog.builtin import list_built_in
from webapp.catalog.choosing import chosen_version, make_default, promote, roll_back, set_enabled
from webapp.catalog.models import Listing, Version
from webapp.catalog.versions import delete_version, model_of
from webapp.cli.models import models
from workers import model_cache
from workers.runner import Runner


@pytest.fixture
def light(monkeypatch):
    """Trained models run without their networks."""
    few_shot = replace(ARCHITECTURES["few-shot"], pipeline="tests.bundles:SaysItsWeights")
    monkeypatch.setitem(ARCHITECTURES, "few-shot", few_shot)


def offered(user):
    return {model["name"]: model["version"] for model in api_client(user).get("/api/models").json()}


def result(user, analysis_id):
    return api_client(user).get(f"/api/analyses/{analysis_id}/result").json()


def release(monkeypatch, name, **changes):
    """Start as a release of Onscene whose built-in model differs."""
    monkeypatch.setitem(MODELS, name, MODELS[name].model_copy(update=changes))
    list_built_in()


def test_a_new_model_can_be_chosen_from_its_promotion_until_it_is_disabled(admin, owner, clip):
    version = added()
    assert set(offered(owner)) == set(MODELS)
    assert admin.post(f"/models/versions/{version.pk}/promote").status_code == 302
    assert offered(owner)["drills"] == "1" and 'value="drills"' in admin.get("/upload").text
    analysis = upload(owner, clip, model="drills")

    admin.post(f"/models/{version.listing_id}/disable")
    assert "drills" not in offered(owner)
    refusal = api_client(owner).post(f"/api/analyses/{analysis.pk}/retry")
    assert refusal.status_code == 400 and "drills model is disabled" in refusal.json()["detail"]
    assert 'value="rescue" checked' in admin.get(f"/analyses/{analysis.pk}").text
    assert list(Entry.objects.filter(action="model").values_list("text", flat=True).order_by("pk")) == [
        "Promoted drills 1",
        "Disabled drills",
    ]


def test_a_job_keeps_its_version_and_a_retry_takes_the_current_one(admin, owner, clip, light):
    promoted(chosen=0)
    newer = promoted(chosen=1)
    queued = upload(owner, clip, model="drills")
    admin.post(f"/models/versions/{newer.pk}/roll-back")
    retried = api_client(owner).post(f"/api/analyses/{queued.pk}/retry").json()["analysis"]
    set_enabled(newer.listing, False, None)
    Runner("analysis").drain()
    found = [
        (each["model"]["version"], each["main_action"]) for each in (result(owner, queued.pk), result(owner, retried))
    ]
    assert found == [("2", "winching"), ("1", "abseiling")]


def test_a_worker_keeps_the_default_model_loaded_and_says_what_it_holds(db, light, monkeypatch):
    monkeypatch.setattr(model_cache, "_loaded", {})
    versions = [promoted(name=name) for name in ("first", "second", "third")]
    make_default(versions[0].listing, None)
    for version in versions:
        model_cache.load_pipeline(model_of(version))
    assert model_cache.holdings()["loaded"] == ["first 1", "third 1"] and model_cache.holdings()["device"]


def test_rolling_back_undoes_promotions_one_at_a_time(db):
    first, skipped, third, fourth = promoted(), added(), promoted(), promoted()
    assert roll_back(fourth, None) == third
    with pytest.raises(BadOptions, match="not the current version"):
        roll_back(fourth, None)  # a second click
    assert roll_back(third, None) == first
    with pytest.raises(BadOptions, match="no version before"):
        roll_back(first, None)
    promote(skipped, None)
    assert chosen_version("drills") == skipped


def test_the_default_is_always_a_model_that_works_without_choices(admin, owner, clip):
    people, trained, starter = chosen_version("people"), promoted(), promoted(name="tiny", starter=True)
    admin.post(f"/models/{people.listing_id}/default")
    assert (upload(owner, clip).version, next(iter(offered(owner)))) == (people, "people")
    assert "Make another the default first" in admin.post(f"/models/{people.listing_id}/disable").text
    assert "needs labels" in admin.post(f"/models/{chosen_version('describe').listing_id}/default").text
    assert "is a starter" in admin.post(f"/models/{starter.listing_id}/default").text
    assert "does not follow people" in admin.post(f"/models/{trained.listing_id}/default").text
    assert chosen_version() == people
    admin.post(f"/models/{trained.listing_id}/default", {"confirmed": "yes"})
    assert chosen_version() == trained


def test_a_version_is_deleted_only_once_nothing_needs_it(admin, owner, clip, django_capture_on_commit_callbacks):
    first, used = promoted(), promoted()
    folder, analysis = model_of(used).folder, analysed(owner, clip, *FALL, model="drills")
    roll_back(used, None)

    def delete(version):
        with django_capture_on_commit_callbacks(execute=True):
            return admin.post(f"/models/versions/{version.pk}/delete", {"confirmed": "yes"})

    assert "1 result refers to it" in delete(used).text
    assert "current version" in delete(first).text
    assert "part of Onscene" in delete(chosen_version("people")).text
    api_client(owner).delete(f"/api/clips/{analysis.clip_id}")
    assert "Delete for good" in admin.post(f"/models/versions/{used.pk}/delete").text and folder.exists()
    assert delete(used).status_code == 302 and not folder.exists()
    assert added().number == "3"


def test_a_model_goes_with_its_last_version_and_keeps_to_one_architecture(db):
    with pytest.raises(BadOptions, match="rescue is a rescue model"):
        added(name="rescue")
    with pytest.raises(BadOptions, match="lower-case"):
        added(name="../drills")
    delete_version(added(), None)
    assert not Listing.objects.filter(name="drills").exists()


def test_an_upgrade_replaces_a_built_in_version_and_keeps_its_results(admin, owner, clip, monkeypatch):
    old, done = chosen_version(), analysed(owner, clip, *FALL)
    queued = upload(owner, clip)
    make_default(chosen_version("people").listing, None)
    set_enabled(chosen_version("describe").listing, False, None)
    release(monkeypatch, "rescue", version="later")
    assert (offered(owner)["rescue"], chosen_version().name, "describe" in offered(owner)) == ("later", "people", False)
    assert result(owner, done.pk)["model"]["version"] == old.number
    assert "can no longer run" in admin.post(f"/models/versions/{old.pk}/promote").text
    Runner("analysis").drain()
    assert "no longer installed. Retry." in admin.get("/queue").text
    retried = api_client(owner).post(f"/api/analyses/{queued.pk}/retry").json()["analysis"]
    assert result(owner, retried)["model"]["version"] == "later"

    release(monkeypatch, "rescue", version=old.number)  # a downgrade
    assert chosen_version("rescue") == old


def test_an_upgrade_leaves_a_taught_version_current_and_takes_the_place_behind_it(db, monkeypatch):
    taught = promoted(name="rescue", architecture="rescue")
    assert taught.number == f"{MODELS['rescue'].version}.1"
    release(monkeypatch, "rescue", version="later")
    assert chosen_version() == taught
    assert roll_back(taught, None).number == "later"


def test_a_release_that_only_measures_a_model_again_makes_no_new_version(db, monkeypatch):
    before = chosen_version()
    release(monkeypatch, "rescue", card={**CARD, "caveats": ["New."]})
    assert chosen_version() == before and chosen_version().described.card["caveats"] == ["New."]


def test_a_default_that_a_release_drops_gives_way_to_rescue(owner, monkeypatch):
    make_default(chosen_version("people").listing, None)
    monkeypatch.delitem(MODELS, "people")
    list_built_in()
    assert chosen_version().name == "rescue" and "people" not in offered(owner)


def test_a_large_bundle_goes_out_and_comes_in_through_the_server(server, admin, tmp_path):
    model = write_bundle(tmp_path / "big", version="7")
    (model.folder / "padding.json").write_text(f'"{os.urandom(2_000_000).hex()}"')
    assert CliRunner().invoke(models, ["import", str(model.folder)]).exit_code == 0
    version, token = Version.objects.get(listing__name="drills"), "a" * 32
    cookies = {settings.SESSION_COOKIE_NAME: admin.session.session_key, settings.CSRF_COOKIE_NAME: token}
    with httpx.Client(base_url=server.url, cookies=cookies, headers={"X-CSRFToken": token}, trust_env=False) as http:
        archive = http.get(f"/models/versions/{version.pk}/export", timeout=None)
        assert "drills-7.zip" in archive.headers["Content-Disposition"]

        def send(name):
            return http.post("/models/import", data={"name": name}, files={"bundle": archive.content}, timeout=None)

        assert "already, as drills 7" in send("").text
        assert send("copy").status_code == 302
    copy = Version.objects.get(listing__name="copy")
    assert (copy.number, digest_of(model_of(copy)), copy.listing.enabled) == ("7", digest_of(model), False)


def test_a_refused_bundle_leaves_nothing(admin, tmp_path):
    archive = io.BytesIO()
    with ZipFile(archive, "w") as packed:
        packed.write(write_bundle(tmp_path).folder / "model.json", "model.json")
        packed.writestr(WEIGHTS, pickle.dumps(list(range(99))))
    before = set(settings.MEDIA_ROOT.rglob("*"))
    response = admin.post("/models/import", {"bundle": SimpleUploadedFile("drills.zip", archive.getvalue())})
    assert response.status_code == 400 and "pickle" in response.text
    assert set(settings.MEDIA_ROOT.rglob("*")) == before and not Listing.objects.filter(name="drills").exists()


def test_the_commands_import_list_and_export(transactional_db, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(models, list(map(str, arguments)))

    model = write_bundle(tmp_path / "out", name="North Drills")
    assert "Imported north-drills 1." in run("import", model.folder, "--promote").output
    assert ["north-drills", "1", "current", "imported", "0.0", "0"] in map(str.split, run("list").output.splitlines())
    assert run("export", "north-drills", "--out", tmp_path / "it.zip").exit_code == 0
    assert digest_of(unpack(tmp_path / "it.zip", tmp_path / "again")) == digest_of(model)
    assert "exists" in run("export", "rescue", "--out", tmp_path / "it.zip").output
    assert "There is no north-drills 2" in run("export", "north-drills", "--version", "2").output
    refusal = run("import", tmp_path / "out" / WEIGHTS)
    assert refusal.exit_code == 1 and "not a zip" in refusal.output


def inbox(user):
    return api_client(user).get("/api/inbox").json()


def test_a_starter_is_marked_and_its_clip_needs_a_look_in_place_of_its_events(admin, owner, clip):
    overall = {"label": "all labels", "measured_on": "falls and gait", "clips": 9, "figure": "61% correct"}
    promoted(starter=True, labels=("lying", "walking"), card={**CARD, "measurements": [overall]})
    chooser = admin.get("/upload").text
    assert all(words in chooser for words in ("Starter", "lying, walking", "61% correct, on falls and gait"))
    analysis, api = analysed(owner, clip, *FALL, model="drills"), api_client(owner)
    assert inbox(owner)["events"] == [] and api.get("/api/inbox/alerts").json()["urgent"] == 0
    assert "is a starter" in inbox(owner)["needs_a_look"][0]["reason"]
    assert "is a starter" in admin.get(f"/analyses/{analysis.pk}").text

    api.patch(f"/api/analyses/{analysis.pk}/events/1", {"verdict": "confirmed"}, "application/json")
    assert [item["status"] for item in inbox(owner)["events"]] == ["confirmed"]
    full = analysed(owner, clip, second(0))
    analysed(owner, clip, *FALL, model="drills")
    assert inbox(owner)["needs_a_look"] == [] and full.clip.analyses.current().get() == full


def test_a_trained_models_labels_reach_the_inbox_and_the_report_as_they_are_spelled(admin, owner, clip):
    labels = ["<b>Winch</b>", "walking", "nothing"]
    promoted(labels=labels)
    found = second(0, [], [event(label=labels[0], person=None)], of=1, looked_for=labels[:2], speeds=None)
    analysis = analysed(owner, clip, found, model="drills")
    assert [(item["name"], item["urgent"]) for item in inbox(owner)["events"]] == [(labels[0], False)]
    assert "does not follow people" in inbox(owner)["needs_a_look"][0]["reason"]
    page = admin.get("/").text
    assert '<option value="walking"' in page and '<option value="nothing"' not in page and labels[0] not in page
    report = admin.get(f"/analyses/{analysis.pk}/report").context["report"].parts[0]
    assert "does not follow people" in report.warnings[0]
    assert {row.term: row.text for row in report.summary.rows}["Nothing found"] == "walking"
