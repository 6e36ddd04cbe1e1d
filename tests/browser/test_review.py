import pytest
from playwright.sync_api import expect

from tests.browser.reading import lanes
from tests.clips import write_clip
from tests.stored import FALL, analysed, event, make_playback, second
from webapp.analyses.models import Clip
from webapp.incidents.models import Incident

EVENTS = [event(1, "cpr", 0.5, 1.5, None), event(2, "lying", 1.0, 3.0), event(3, "oxygen", 2, 3, None, "possible")]


@pytest.fixture
def result(page, server, owner, clip):
    analysis = analysed(owner, clip, *FALL[:2], second(2, events=EVENTS, main_action="cpr"))
    make_playback()
    page.goto(f"{server.url}/analyses/{analysis.pk}")
    expect(page.locator("#main-action")).to_have_text("CPR")
    page.wait_for_function("() => document.getElementById('video').readyState >= 2")
    return analysis


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_events_are_rejected_confirmed_and_restored_with_keys(page, result):
    press(page, "n", "x")
    expect(page.locator("#main-action")).to_have_text("Person down")
    expect(page.locator("#main-mark")).to_have_text("After corrections")
    expect(page.locator("#findings .chip.rejected")).to_have_text("CPR")
    expect(lanes(page)).to_have_text(["Person down", "Oxygen", "Rejected", "Person #1"])
    press(page, "n", "n", "c")
    expect(page.locator("#main-action")).to_have_text("Oxygen")
    expect(page.locator("#main-mark")).to_have_text("Confirmed by a person")
    expect(page.locator("#action-badge")).to_have_text("Confirmed: Oxygen")
    expect(page.locator("#events .reviewed")).to_have_text("Confirmed by owner")

    page.reload()
    page.get_by_text("1 rejected").click()
    page.locator("#rejected .event").click()
    press(page, "u")
    expect(page.locator("#main-action")).to_have_text("CPR")
    expect(page.locator("#history li")).to_contain_text(["The model: likely CPR", "Rejected", "Undid: Rejected"])


def test_an_event_is_trimmed_to_a_frame_relabelled_and_added(page, result):
    press(page, "n", "n", "e", ".", ".", ".", ",", "i")
    page.get_by_label("Label", exact=True).select_option("carrying")
    page.get_by_label("Until").fill("9")
    page.locator("#editor").get_by_role("button", name="Save").click()
    expect(page.locator("#review-problem")).to_contain_text("within the clip")
    page.get_by_label("Until").fill("0:02.5")
    press(page, "Enter")
    expect(page.locator("#events .reviewed")).to_have_text("Relabelled and trimmed by owner")
    corrected = result.events.get(number=2).as_corrected()
    assert (corrected["start_s"], corrected["end_s"]) == (1.2, 2.5)

    press(page, "a")
    page.get_by_label("Label", exact=True).select_option(label="Something else…")
    page.get_by_label("In your words").fill("<b>x</b> tourniquet")
    press(page, "Enter")
    expect(page.locator("#findings .chip.added")).to_have_text("<b>x</b> tourniquet")
    page.wait_for_function("() => document.querySelector('[data-event=\"1000000\"] img')?.naturalWidth")


def test_keys_change_the_speed_and_stay_out_of_a_note(page, result):
    press(page, ">", ">", "<")
    assert page.evaluate("video.playbackRate") == 2
    press(page, "n", "n", "m")
    page.keyboard.type("<i>exact</i> pulse")
    page.get_by_role("button", name="Add note").click()
    expect(page.locator("#notes li")).to_contain_text("<i>exact</i> pulseAt 0:01owner")
    assert not result.events.filter(reviewed_at__isnull=False).exists()


def test_an_incident_is_made_and_its_clips_put_on_the_viewers_clock(page, server, owner, clip, tmp_path):
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    timed = write_clip(tmp_path / "<b>timed.mp4", tags={"creation_time": "2026-07-12T09:30:00Z"})
    first, _ = (analysed(owner, path, *FALL) for path in (timed, clip))
    make_playback()
    page.goto(f"{server.url}/incidents")
    page.get_by_label("Name of a new incident").fill("Quarry")
    press(page, "Enter")
    expect(page.locator("#no-clips")).to_be_visible()
    page.get_by_role("button", name="Add clips").click()
    for name in ("timed.mp4", "drill.mp4"):
        page.get_by_role("checkbox", name=name).check()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#on-clock .across .xtick").first).to_have_text("18:30:00")
    expect(page.locator("#off-clock .across .ytick")).to_have_text(["drill.mp4"])
    expect(page.locator("#action-times .annotation")).to_have_text(["4 s"])

    page.get_by_role("button", name="Set time and place").last.click()
    page.get_by_label("Recording began").fill("2026-07-12T18:30:01")
    press(page, "Enter")
    expect(page.locator("#on-clock .across .ytick")).to_have_text(["<b>timed.mp4", "drill.mp4"])
    expect(page.locator("#on-clock .postures .ytick")).to_have_text(["Lying, up to 1", "Standing, up to 1"])
    expect(page.locator("#action-times .annotation")).to_have_text(["3 s"])
    assert Clip.objects.get(name="drill.mp4").recorded_at.isoformat() == "2026-07-12T09:30:01+00:00"

    page.locator("#on-clock .across .point").nth(1).click(force=True)
    page.wait_for_url(f"**/analyses/{first.pk}?t=1&event=1")
    expect(page.locator("#selected")).to_contain_text("Person down")
    expect(page.locator("#time")).to_contain_text("0:01 /")
    expect(page.locator("#recorded-at")).to_contain_text("From the file")
    page.get_by_label("Incident", exact=True).select_option(label="None")
    expect(page.locator("#open-incident")).to_be_hidden()
    assert Incident.objects.get().clips.count() == 1
