"""Teaching and training, with a real server, workers, browser and model. The two tests share the workers."""

import os
import re

import cv2
import pytest
from playwright.sync_api import expect

from ml.video.decode import Video
from tests.processes import FIRST_START_S, Worker
from tests.stored import upload
from tests.taught import call, review, stripes, with_events, zipped
from webapp.accounts.enrol import enrol
from webapp.analyses.models import Analysis
from webapp.jobs import models as jobs
from webapp.training.models import Run

PATIENTLY = {"timeout": FIRST_START_S * 1000}
LABEL = "Beam <drill>"


@pytest.fixture(scope="module")
def workers(shared_server, django_db_blocker):
    with Worker(os.environ["ONSCENE_DATA"]) as process:
        process.wait_for(lambda: shared_server.health().status_code == 200)
        yield process
    with django_db_blocker.unblock():
        jobs.Worker.objects.all().delete()


@pytest.fixture
def admin(owner, workers):
    """The user of `page`."""
    yield enrol("owner", admin=True)
    workers.wait_for(lambda: not jobs.Job.objects.filter(status__in=jobs.Job.ACTIVE).exists())
    assert "Traceback" not in workers.output


@pytest.fixture
def photographs(footage, tmp_path):
    """One from each of the first recordings of a UCF101 class. They are far quicker to analyse than video."""

    def take(kind, count):
        clips = {path.stem[:-4]: path for path in sorted((footage / "ucf9" / "train" / kind).iterdir())}
        for clip in list(clips.values())[:count]:
            video, path = Video(clip), tmp_path / f"{clip.stem}.png"
            cv2.imwrite(str(path), next(video.pictures()).rgb(video.size)[..., ::-1])
            yield path

    return take


def press(page, name, role="button"):
    page.wait_for_load_state("load")
    page.get_by_role(role, name=name).first.click()


def finished(analysis, user, workers):
    workers.wait_for(lambda: call(user, "get", f"analyses/{analysis.pk}")["status"] not in jobs.Job.ACTIVE)
    return call(user, "get", f"analyses/{analysis.pk}/result")


def test_corrected_events_teach_a_version_that_is_compared_promoted_used_and_rolled_back(
    page, server, admin, workers, photographs
):
    *reviewed, new = photographs("BalanceBeam", 6)
    first, *rest = (with_events(admin, path, "carrying", end_s=1.0) for path in reviewed)
    false = [with_events(admin, path, "carrying", end_s=1.0) for path in photographs("ApplyLipstick", 2)]

    def open_event(analysis):
        page.goto(f"{server.url}/analyses/{analysis.pk}")
        page.get_by_role("button", name="Next event").click()

    open_event(first)
    page.click("#edit")
    page.select_option("#event-label", label="Something else…")
    page.fill("#other-label", LABEL)
    press(page, "Save")
    expect(page.locator("#selected")).to_contain_text(LABEL)
    open_event(false[0])
    page.click("#reject")
    expect(page.locator("#selected")).to_contain_text("Rejected")
    for analysis in rest:
        review(admin, analysis, label=LABEL)
    review(admin, false[1], verdict="rejected")

    page.goto(f"{server.url}/training")
    press(page, "Teach from reviewed events")
    expect(page.locator("#outcome")).to_contain_text(re.compile(r"It made rescue \d+\.1"), **PATIENTLY)
    expect(page.locator("#outcome .chip")).to_have_text([LABEL])
    expect(page.locator("#accuracy-now")).to_have_text("training 100%")

    press(page, "Compare with rescue")
    expect(page.locator("#outcome")).to_contain_text("scored better", **PATIENTLY)
    expect(page.locator(".figures dt").filter(has_text="Right")).to_have_text(["Right, 1 of 2", "Right, 2 of 2"])
    press(page, f"{LABEL} taken for Nothing", "link")
    expect(page.locator("#listed")).to_contain_text("1 example of")
    press(page, "BalanceBeam")
    page.wait_for_function("() => document.querySelector('#example video').videoWidth > 0")
    press(page, "Close")

    press(page, "Promote")
    expect(page.locator("#state")).to_have_text("Current")
    version_page, taught = page.url, Run.objects.get().version
    page.goto(f"{server.url}/upload")
    page.set_input_files("#files", new)
    expect(page.locator("#status")).to_have_text("Done", **PATIENTLY)
    result = finished(Analysis.objects.latest("pk"), admin, workers)
    assert (result["model"]["version"], result["main_action"]) == (taught.number, LABEL)
    expect(page.locator("main")).to_contain_text(LABEL)

    page.goto(version_page)
    press(page, "Roll back")
    page.wait_for_url(f"**{taught.parent.get_absolute_url()}")
    before = finished(upload(admin, new), admin, workers)
    assert before["model"]["version"] == taught.parent.number and LABEL not in before["looked_for"]
    assert [frame["people"] for frame in before["frames"]] == [frame["people"] for frame in result["frames"]]


def test_a_clip_is_analysed_while_training_runs(page, server, admin, workers, photographs, tmp_path):
    page.goto(f"{server.url}/data-sets")
    page.set_input_files("[name=file]", zipped(stripes(tmp_path / "drills", 3)))
    press(page, "Upload")
    expect(page.locator("#counts")).to_contain_text("ladder", **PATIENTLY)
    press(page, re.compile("fence.*Test"))
    page.get_by_label("Label", exact=True).fill("gate")
    press(page, "Save")
    press(page, "gate")
    press(page, "Drop it")
    expect(page.locator("#listed")).to_contain_text("Dropped (1)")

    press(page, "Train a model", "link")
    page.get_by_label("Model", exact=True).fill("stripes")
    page.get_by_label("Encoder").select_option("siglip")
    # Without the cache every epoch runs the encoder again, so this would go on for far longer than the test.
    page.get_by_label("Cache features").uncheck()
    page.get_by_label("Epochs").fill("1000")
    press(page, "Start training")
    expect(page.locator("#loss .trace")).to_have_count(1, **PATIENTLY)

    run = Run.objects.get()
    [photograph] = photographs("BabyCrawling", 1)
    assert finished(upload(admin, photograph), admin, workers)["frames"]
    assert Run.objects.get().job.status == "running"
    page.wait_for_function("(n) => document.getElementById('loss').data[0].y.length > n", arg=len(run.epochs))

    press(page, "Cancel")
    expect(page.locator("#outcome")).to_contain_text("Cancelled, and no version was made")
