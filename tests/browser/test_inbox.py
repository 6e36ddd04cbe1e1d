from playwright.sync_api import expect

from tests.processes import wait_for
from tests.stored import FALL, analysed, claim, event, second, store, upload
from webapp.jobs import queue

COUNT_TONES = """
    window.tones = 0;
    const { start } = OscillatorNode.prototype;
    OscillatorNode.prototype.start = function (...all) { window.tones++; start.apply(this, all); };
"""


def test_an_urgent_event_arrives_live_is_acknowledged_and_comes_back_when_worse(page, server, owner, clip):
    analysis = claim(upload(owner, clip))
    page.add_init_script(COUNT_TONES)
    with page.expect_response("**/api/inbox/alerts"):
        page.goto(server.url)
    expect(page.locator("#no-events")).to_contain_text("not an all-clear")
    expect(page.locator("#unfinished")).to_contain_text("1 analysis is not finished")
    page.get_by_role("button", name="Sound off").click()
    wait_for(lambda: page.evaluate("tones") == 3, 60)

    store(analysis, second(0, events=[event(moved=False, attended=True)]))
    expect(page.locator("#events")).to_contain_text("Other people down")
    expect(page).to_have_title("(1) Inbox · Onscene")
    assert page.evaluate("tones") == 6

    page.get_by_role("button", name="Acknowledge Person down").click()
    expect(page.locator("#no-events")).to_be_visible()
    expect(page).to_have_title("Inbox · Onscene")

    store(analysis, second(1, events=[event(moved=False, attended=False)]))
    expect(page.locator("#events")).to_contain_text("More urgent since acknowledged")
    expect(page.locator("#urgent")).to_have_text("1")
    assert page.evaluate("tones") == 9

    queue.fail(analysis.job, "The worker ran out of memory.")
    expect(page.locator("#needs-a-look")).to_contain_text("ran out of memory")
    page.get_by_role("link", name="Person down").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("drill.mp4")
    expect(page).to_have_title("(1) drill.mp4 · Onscene")


def test_a_wrong_click_is_undone_and_a_new_row_does_not_take_the_focus(page, server, owner, clip):
    analysis = claim(upload(owner, clip))
    store(analysis, second(0, events=[event(2, "cpr", status="possible")]))
    page.goto(server.url)
    button = page.locator(f"#mark-{analysis.pk}-2")
    button.focus()
    store(analysis, second(1, events=[event(1, "cpr")]))
    expect(page.locator(".entry")).to_have_count(2)
    expect(button).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".entry")).to_have_count(1)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".entry .chip")).to_have_text(["Likely", "Possible"])


def test_a_lost_connection_is_shown_until_it_is_back(page, server):
    page.goto(server.url)
    page.context.set_offline(True)
    expect(page.locator("#connection")).to_contain_text("may be out of date")
    expect(page).to_have_title("(?) Inbox · Onscene")
    page.context.set_offline(False)
    expect(page.locator("#connection")).to_be_hidden()
    expect(page).to_have_title("Inbox · Onscene")


def test_filters_narrow_the_list_on_a_phone_and_names_stay_text(page, server, owner, clip, tmp_path):
    named = tmp_path / f"<img src=x>{'bodycam_' * 15}.mp4"
    named.write_bytes(clip.read_bytes())
    analysed(owner, named, *FALL, second(3, events=[event(2, "cpr")], of=4))
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(server.url)
    page.get_by_role("searchbox").fill("BODYCAM")
    page.get_by_role("button", name="Filters").click()
    page.get_by_label("Label", exact=True).select_option("cpr")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".entry .title")).to_have_text(["CPR"])
    expect(page.locator(".entry")).to_contain_text("<img src=x>")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.get_by_role("link", name="Clear").click()
    expect(page.locator(".entry .title")).to_have_text(["Person down", "CPR"])


def test_analyse_next_moves_a_clip_to_the_front(page, server, owner, clip):
    first, last = upload(owner, clip), upload(owner, clip)
    page.goto(f"{server.url}/queue")
    page.locator(f"#next-{last.pk}").click()
    expect(page.locator(f"#analysis-{last.pk}")).to_contain_text("next in line")
    expect(page.locator("#active .job").last).to_have_id(f"analysis-{first.pk}")
