import pytest
from playwright.sync_api import expect

from tests.browser.reading import held_events, lanes
from tests.clips import write_clip
from tests.processes import wait_for
from tests.stored import FALL, analysed, claim, event, make_playback, second, store, upload
from webapp.analyses.models import Analysis
from webapp.cameras.models import Camera
from webapp.jobs import queue

CPR = {
    "rate_per_min": 108.4,
    "compressions_s": [2.5, 3.1, 40.0],
    "fraction": 0.62,
    "pauses": [{"start_s": 5, "end_s": 9}, {"start_s": 12, "end_s": 24}],
    "not_observed": [{"start_s": 26, "end_s": 38}],
    "rates": [{"t": 3, "rate_per_min": 108}, {"t": 10, "rate_per_min": 96}, {"t": 39, "rate_per_min": 112}],
    "in_band": 0.75,
}


def open_result(page, server, analysis):
    make_playback()
    page.goto(f"{server.url}/analyses/{analysis.pk}")


def finding(page, term):
    return page.locator("#findings > div", has=page.locator("dt", has_text=term)).locator("dd")


def test_likely_possible_nothing_found_and_not_analysed_are_kept_apart(page, server, owner, clip):
    events = [event(moved=True, last_seen_s=1.5), event(2, "oxygen", person=None, status="possible")]
    dark = {"start_s": 2, "end_s": 3, "cause": "too dark to judge"}
    open_result(page, server, analysed(owner, clip, second(0), second(2, events=events, gaps=[dark])))
    expect(finding(page, "Likely")).to_have_text("Person down")
    expect(finding(page, "Possible")).to_have_text("Oxygen")
    expect(finding(page, "Nothing found")).to_have_text("CPR, Carrying, Bandaging, Infusion, Injection, Running")
    expect(finding(page, "Not analysed")).to_contain_text("0:02–0:03 too dark to judge")  # noqa: RUF001
    expect(finding(page, "Not analysed")).to_contain_text("Not looked for: In a danger zone")
    expect(lanes(page)).to_have_text(["Person down", "Oxygen", "Not analysed", "Person #1"])
    expect(page.locator(".event").first).to_contain_text("Down for at least 0.5 s · moved while down")
    expect(page.locator(".event").first).to_contain_text("Last seen at 0:01")


def test_a_click_on_an_event_or_the_timeline_seeks(page, server, owner, clip):
    open_result(page, server, analysed(owner, clip, *FALL))
    page.wait_for_function("() => document.getElementById('video').readyState")
    page.locator(".event").click()
    assert page.evaluate("video.currentTime") == pytest.approx(1, abs=0.01)
    area = page.locator("#timeline .nsewdrag")
    area.click(position={"x": area.bounding_box()["width"] * 0.8, "y": 5}, force=True)
    assert page.evaluate("video.currentTime") == pytest.approx(2.4, abs=0.02)


def test_the_page_says_when_its_socket_drops_and_then_catches_up(page, server, owner, clip):
    analysis = claim(upload(owner, clip))
    page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(url) { super(url); window.socket = this; } }"
    )
    open_result(page, server, analysis)
    store(analysis, *FALL[:2])
    expect(page.locator("#main-action")).to_have_text("Possible: Person down")
    page.context.set_offline(True)
    page.evaluate("socket.close()")
    expect(page.locator("#connection")).to_contain_text("may be out of date")
    store(analysis, FALL[2])
    queue.finish(analysis.job)
    page.context.set_offline(False)
    expect(page.locator("#status")).to_have_text("Done")
    wait_for(lambda: held_events(page) == FALL[2].events)
    expect(page.locator("#connection")).to_be_hidden()


def test_the_cpr_card_marks_long_pauses_and_time_not_observed(page, server, owner, clip):
    open_result(page, server, analysed(owner, clip, second(0, events=[event(1, "cpr", person=None)], cpr=CPR)))
    expect(page.locator("#cpr-figures strong")).to_have_text(["108", "75%", "62%", "2.5 s"])
    expect(page.locator("#cpr-breaks button")).to_contain_text(["Pause 0:05", "over 10 s", "Not observed 0:26"])
    expect(page.locator("#cpr-breaks .long")).to_have_count(1)
    expect(page.locator("#cpr-chart")).to_contain_text("100 to 120")


def test_assumed_timing_gets_no_verdict_and_the_rate_can_be_given(page, server, owner, tmp_path):
    analysis = analysed(owner, write_clip(tmp_path / "a.h264"), second(0, cpr={**CPR, "in_band": None}))
    open_result(page, server, analysis)
    expect(page.locator("#cpr-figures")).to_contain_text("timing is assumed")
    expect(page.locator("#cpr-chart")).to_contain_text("a minute")
    expect(page.locator("#cpr-chart")).not_to_contain_text("100 to 120")
    page.get_by_role("button", name="Give the frame rate").click()
    page.get_by_label("True frame rate").fill("12.5")
    page.locator("[value=people]").check()
    page.get_by_role("button", name="Start analysis").click()
    expect(page.locator("#about-card")).to_contain_text("Given as 12.50 frames a second")
    assert Analysis.objects.latest("pk").model_name == "people"


def test_slow_motion_can_be_corrected_and_a_jump_of_the_clock_is_told(page, server, owner, clip):
    open_result(page, server, analysed(owner, clip, second(0, clock_jumps=[{"t": 1.0, "by_s": 300.0}])))
    expect(page.locator("#clock-jumps")).to_contain_text("jumps forward by 5 min 0 s at 0:01")
    page.get_by_role("link", name="Set the rate").click()
    page.get_by_label("True frame rate").fill("40")
    page.get_by_role("button", name="Start analysis").click()
    expect(page.locator("#about-card")).to_contain_text("Given as 40 frames a second")
    assert Analysis.objects.latest("pk").clip_facts["duration_s"] == 0.75


def test_a_users_labels_stay_text(page, server, owner, clip):
    label = "<b>a</b> &amp; %{x}"
    update = second(0, [], [event(1, label, person=None)], looked_for=[label, "constructor"], main_action=label)
    open_result(page, server, analysed(owner, clip, update, model="describe", labels=f"{label}, constructor"))
    expect(page.locator("#main-action")).to_have_text(label)
    expect(lanes(page)).to_contain_text(["<b>a</b> &amp;"])
    expect(finding(page, "Nothing found")).to_have_text("constructor")
    expect(finding(page, "Not analysed")).to_contain_text("Not looked for: CPR, Person down")


def test_a_camera_is_set_up_with_clicks_and_a_tape_measure(page, server, owner, clip):
    open_result(page, server, analysed(owner, clip, *FALL))
    page.get_by_role("button", name="Set up camera").click()
    picture = page.locator("#camera-picture")
    expect(picture).to_be_visible()
    scale = picture.bounding_box()["width"] / 160

    def click(*pixels):
        for x, y in pixels:
            picture.click(position={"x": x * scale, "y": y * scale})

    click((20, 80), (140, 80), (110, 40), (50, 40))
    for pair, metres in {"B to A": 4, "C to A": 50, "C to B": 3, "D to A": 3, "D to B": 5}.items():
        page.get_by_label(f"Metres from {pair}").fill(str(metres))
    page.get_by_role("radio", name="Danger zones").check()
    click((10, 10), (60, 10), (30, 30))
    page.get_by_label("Zone name").fill("Cliff edge")
    page.get_by_label("Camera name").fill("North gate")
    page.get_by_role("button", name="Save and analyse again").click()
    expect(page.locator("#camera [role=alert]")).to_contain_text("A, B and C cannot all be right")
    page.get_by_label("Metres from C to A").fill("5")
    page.get_by_role("button", name="Save and analyse again").click()
    expect(page.locator(".page-head")).to_contain_text("camera: North gate")

    calibration = Analysis.objects.latest("pk").options.calibration
    assert (calibration.size, calibration.zones[0].name) == ((160, 96), "Cliff edge")
    assert calibration.points[2].pixel == pytest.approx((110, 40), abs=0.5)
    assert calibration.points[2].metres == pytest.approx((4, -3))
    page.goto(f"{server.url}/upload")
    page.get_by_label("Named camera").select_option(str(Camera.objects.get().pk))
    page.set_input_files("#files", clip)
    page.get_by_role("link", name="Open", exact=True).click()  # the team has this file, and the page says so first
    expect(page.locator(".page-head")).to_contain_text("camera: North gate")
