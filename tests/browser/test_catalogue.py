from playwright.sync_api import expect

from tests.stored import FALL, analysed
from webapp.accounts.enrol import enrol
from webapp.catalog.models import Trial
from webapp.jobs import queue


def test_a_trial_shows_its_failure_as_it_happens_and_can_be_changed_and_tried_again(page, server, owner, clip):
    analysed(enrol("owner", admin=True), clip, *FALL)
    page.goto(f"{server.url}/models")
    page.get_by_label("Make a variant of rescue").click()
    page.get_by_label("CPR", exact=True).fill("chest compressions\nmouth to mouth")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#outcome")).to_contain_text("No worker is running")

    queue.fail(queue.claim_next("training"), "The worker ran out of memory.")
    expect(page.locator("#outcome")).to_contain_text("ran out of memory")
    page.get_by_role("link", name="Change and try again").click()
    expect(page.get_by_label("CPR", exact=True)).to_have_value("chest compressions\nmouth to mouth")
    page.get_by_role("button", name="Try it").click()
    page.locator("#discard").click()
    expect(page.get_by_role("heading", name="Catalogue")).to_be_visible()
    assert not Trial.objects.exists()
