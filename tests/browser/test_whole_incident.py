"""An incident from the first upload to a revoked link. The test plays the worker, so that the labels are known."""

import re

from playwright.sync_api import expect

from tests.clips import write_clip
from tests.processes import wait_for
from tests.stored import FALL, claim, event, make_playback, second, store
from webapp.analyses.models import Analysis
from webapp.audit.models import Entry
from webapp.jobs import queue

FINDINGS = {
    "gate.mp4": FALL,
    "helmet.mp4": (second(0), second(1), second(2, events=[event(1, "carrying", 0.5, 2.5, None, "possible")])),
}


def test_an_incident_is_uploaded_reviewed_reported_shared_and_revoked(page, browser, server, tmp_path):
    page.goto(f"{server.url}/incidents")
    page.get_by_label("Name of a new incident").fill("Quarry")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(r"/incidents/\d+"))
    incident_url = page.url
    page.locator("a[href*='/upload?incident=']").first.click()
    names = [*FINDINGS, "drone.mp4"]
    tags = [{"creation_time": f"2026-07-12T09:30:0{number}Z", "location": "+47.52+014.91/"} for number in range(3)]
    page.set_input_files(
        "#files", [write_clip(tmp_path / name, tags=tag) for name, tag in zip(names, tags, strict=True)]
    )
    wait_for(lambda: Analysis.objects.filter(clip__incident__name="Quarry").count() == 3)

    page.goto(server.url)
    for analysis in map(claim, Analysis.objects.order_by("job_id")):
        if updates := FINDINGS.get(analysis.clip.name):
            store(analysis, *updates)
            queue.finish(analysis.job)
        else:
            queue.fail(analysis.job, "The worker ran out of memory.")
    make_playback()
    expect(page.locator("#events .entry")).to_contain_text(["Person down", "Carrying"])
    expect(page.locator("#needs-a-look")).to_contain_text("drone.mp4")
    page.get_by_role("button", name="Acknowledge Person down").click()
    expect(page.locator("#events .entry")).to_have_count(1)

    page.get_by_role("link", name="Carrying").click()
    expect(page.locator("#selected")).to_contain_text("Carrying")
    page.keyboard.press("e")
    page.get_by_label("Label", exact=True).select_option("oxygen")
    page.locator("#editor").get_by_role("button", name="Save").click()
    expect(page.locator("#main-action")).to_have_text("Oxygen")
    page.keyboard.press("m")
    page.keyboard.type("Casualty is diabetic")
    page.get_by_role("button", name="Add note").click()
    expect(page.locator("#notes li")).to_have_count(1)

    page.goto(incident_url)
    page.get_by_role("button", name="Put on hold").click()
    expect(page.locator("#kept")).to_contain_text("On hold")
    page.get_by_role("link", name="Report").click()
    for text in ("Person down", "Oxygen", "Casualty is diabetic", *names):
        expect(page.locator("main")).to_contain_text(text)
    with page.expect_download() as download:
        page.get_by_role("link", name="PDF").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")

    page.get_by_role("link", name="Share").click()
    page.get_by_role("button", name="Create link").click()
    link = page.get_by_label("Link", exact=True).input_value()
    with browser.new_context() as signed_out:
        reader = signed_out.new_page()
        reader.goto(link)
        for text in ("Person down", "Oxygen", "Confirmed"):
            expect(reader.locator("main")).to_contain_text(text)
        assert not [secret for secret in ("diabetic", "47.52", "owner", *names) if secret in reader.content()]
        expect(reader.locator("main img, main video")).to_have_count(0)
        page.get_by_role("button", name="Revoke").click()
        expect(page.locator("#links")).to_contain_text("Revoked")
        assert reader.reload().status == 404
    assert {"upload", "correction", "hold", "share"} <= set(Entry.objects.values_list("action", flat=True))
