from playwright.sync_api import expect

from tests.clips import write_clip
from tests.stored import FALL, analysed, claim, upload
from webapp.analyses.models import Analysis
from webapp.analyses.store import store_updates


def test_several_files_upload_and_a_bad_one_does_not_stop_the_rest(page, server, clip, tmp_path):
    (tmp_path / "empty.mp4").touch()
    page.goto(f"{server.url}/upload")
    page.locator("[value=describe]").check()
    page.get_by_label("What to look for").fill("smoke")
    page.get_by_label("Camera type").select_option("thermal")
    page.set_input_files("#files", [clip, tmp_path / "empty.mp4", write_clip(tmp_path / "other.mkv")])
    expect(page.locator("#uploads li")).to_contain_text(["queued", "The file is empty.", "queued"])
    assert list(Analysis.objects.values_list("labels", "camera_type")) == [(["smoke"], "thermal")] * 2


def test_a_dropped_file_opens_its_result(page, server, clip):
    page.goto(f"{server.url}/upload")
    dragged = page.evaluate_handle(
        "(bytes) => { const data = new DataTransfer(); data.items.add(new File([new Uint8Array(bytes)], 'dropped.mp4')); return data; }",  # noqa: E501
        list(clip.read_bytes()),
    )
    page.dispatch_event("#dropzone", "drop", {"dataTransfer": dragged})
    expect(page.get_by_role("heading", level=1)).to_have_text("dropped.mp4")


def test_the_queue_follows_jobs_and_cancels_and_retries_them(page, server, owner, clip):
    first, second = upload(owner, clip), upload(owner, clip)
    page.goto(f"{server.url}/queue")
    expect(page.locator("#worker")).to_contain_text("No worker is running")
    expect(page.locator(f"#analysis-{second.pk}")).to_contain_text("number 2 in line")
    store_updates(claim(first), FALL[:1], left_s=240)
    expect(page.locator(f"#analysis-{first.pk}")).to_contain_text("33% about 4 min left")
    expect(page.locator(f"#analysis-{second.pk}")).to_contain_text("next in line")
    page.locator(f"#cancel-{first.pk}").click()
    expect(page.locator("#ended")).to_contain_text("Cancelled")
    page.locator(f"#retry-{first.pk}").click()
    expect(page.locator("#active .job")).to_have_count(2)


def test_no_page_is_wider_than_a_phone(page, server, owner, clip, tmp_path):
    named = tmp_path / f"{'bodycam_' * 15}.mp4"
    named.write_bytes(clip.read_bytes())
    analysis = analysed(owner, named, *FALL)
    page.set_viewport_size({"width": 340, "height": 700})
    for path, last_to_appear in {
        "upload": "form.card",
        "queue": ".job",
        "clips": ".clip",
        f"analyses/{analysis.pk}": ".ytick",
    }.items():
        page.goto(f"{server.url}/{path}")
        expect(page.locator(last_to_appear).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, path


def test_the_api_docs_work_without_the_internet(page, server):
    page.goto(f"{server.url}/api/docs")
    expect(page.locator("#swagger-ui")).to_contain_text("/api/clips")
