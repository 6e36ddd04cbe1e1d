from playwright.sync_api import expect

from tests.reported import render_videos
from tests.stored import FALL, analysed, make_playback


def test_a_link_is_previewed_made_played_and_revoked(page, browser, server, owner, clip):
    analysis = analysed(owner, clip, *FALL)
    make_playback()
    page.goto(f"{server.url}/analyses/{analysis.pk}/share?t=1")
    expect(page.get_by_text("Only this machine")).to_be_visible()
    page.get_by_label("Video").check()
    expect(page.get_by_label("The whole frame")).to_be_checked()
    with page.expect_popup() as preview:
        page.get_by_role("button", name="Preview").click()
    expect(preview.value.get_by_text("The video is being prepared")).to_be_visible()
    preview.value.close()
    page.get_by_role("button", name="Create link").click()

    with browser.new_context() as signed_out:
        reader = signed_out.new_page()
        reader.goto(page.get_by_label("Link", exact=True).input_value())
        expect(reader.get_by_text("The video is being prepared")).to_be_visible()
        render_videos()
        expect(reader.locator("video")).to_have_js_property("videoWidth", 620)
        expect(reader.locator("video")).to_have_js_property("currentTime", 1)
        page.get_by_role("button", name="Revoke").click()
        expect(page.locator("#links")).to_contain_text("Revoked 1 view")
        reader.goto(f"{server.url}/login")
        reader.go_back()
        expect(reader.get_by_role("heading")).to_have_text("This link is not available")


def test_a_range_is_exported_from_the_result_page(page, server, owner, clip):
    page.goto(f"{server.url}/analyses/{analysed(owner, clip, *FALL).pk}")
    page.get_by_role("link", name="Export").click()
    page.get_by_label("From").fill("0:01")
    page.get_by_role("button", name="Make video").click()
    expect(page.locator("#videos")).to_contain_text("0:01 to the end, not blurred")
    render_videos()
    with page.expect_download() as download:
        page.get_by_role("link", name="MP4", exact=True).click()
    assert download.value.suggested_filename == "drill-annotated.mp4" and download.value.path().stat().st_size
