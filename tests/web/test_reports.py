import re
from datetime import timedelta

import cv2
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import escape

from ml.types import Update
from tests.clips import marked_corner, number_of, picture, write_clip
from tests.reported import CPR, call, correct, decoded, jpegs_in, media_in, poppler, text_in
from tests.stored import FALL, analysed, api_client, event, make_playback, person, second, upload
from webapp.analyses.models import Clip
from webapp.incidents.models import Incident
from webapp.reports.report import MOST_EVENTS, build_report
from webapp.reports.scope import Scope


@pytest.fixture
def pdf_of(owner, program):
    program("pdftotext")
    return lambda analysis: api_client(owner).get(f"/api/analyses/{analysis.pk}/report.pdf").content


def part_of(analysis):
    return build_report(Scope.of(analysis)).parts[0]


def rows_of(summary):
    return {row.term: [chip.text for chip in row.chips] or row.text for row in summary.rows}


def test_page_and_pdf_have_every_section(owner, clip, client, pdf_of):
    analysis = analysed(owner, clip, *FALL[:2], second(2, events=[event(2, "cpr", person=None)], cpr=CPR))
    make_playback()
    analysis.clip.notes.create(text="Ambulance called", author=owner)
    correct(analysis, 2, verdict="confirmed", end_s=3.0)
    client.force_login(owner)
    page, pdf = client.get(f"/analyses/{analysis.pk}/report"), pdf_of(analysis)
    for text in (page.text, text_in(pdf)):
        for words in (
            *("drill.mp4", "never an all-clear", "Key frames", "106", "Not observed", "Ambulance called"),
            *("Confirmed by owner", "The model had: CPR", analysis.clip.sha256, "rescue, version", "All 3 s analysed"),
        ):
            assert words in text
    assert len(jpegs_in(pdf)) == len(media_in(page)) > 0


def test_the_summary_follows_corrections(owner, clip):
    events = [event(1), event(2, "cpr", person=None), event(3, "carrying", status="possible"), event(4, "oxygen")]
    analysis = analysed(owner, clip, second(2, events=events, main_action="cpr", cpr=CPR))
    correct(analysis, 1, verdict="confirmed")
    correct(analysis, 2, verdict="rejected")
    part = part_of(analysis)
    rows = rows_of(part.summary)
    assert [rows[term] for term in ("Confirmed by a person", "Likely", "Possible", "Ruled out by a person")] == [
        ["Person down"],
        ["Oxygen"],
        ["Carrying"],
        "CPR",
    ]
    assert "CPR" not in rows["Nothing found"] + part.summary.headline and part.cpr is None


def test_what_was_not_analysed_is_never_nothing_found(owner, clip):
    part = part_of(upload(owner, clip))
    assert (part.summary.headline, list(rows_of(part.summary))) == ("Not analysed", ["Not analysed"])
    assert dict(part.provenance)["Coverage"].startswith("Partial: 0 s of 3 s")


def test_a_long_list_keeps_the_casualty(owner, clip):
    events = [event(number, "running") for number in range(MOST_EVENTS + 5)] + [event(999, start_s=2.5, end_s=3)]
    part = part_of(analysed(owner, clip, second(2, events=events)))
    assert (len(part.events), part.events[-1].name) == (MOST_EVENTS, "Person down")
    assert str(len(events)) in part.events_note


def test_a_key_frame_is_upright_and_of_its_moment(owner, tmp_path):
    analysis = analysed(owner, write_clip(tmp_path / "turned.mp4", rotation=180), *(second(n, []) for n in range(3)))
    make_playback()
    for at_ms, number in ((0, 0), (1700, 17), (1750, 18), (9000, 29)):
        image = decoded(api_client(owner).get(f"/api/analyses/{analysis.pk}/pictures/{at_ms}").content)
        assert (number_of(image), marked_corner(image)) == (number, "bottom right")


def test_a_photograph_has_a_report(owner, tmp_path, pdf_of):
    cv2.imwrite(str(tmp_path / "scene.png"), picture(0))
    frame = {"t": 0.0, "action": None, "people": [person(label="lying")]}
    summary = second(0).summary
    analysis = analysed(owner, tmp_path / "scene.png", Update(1, summary, [frame], [event(start_s=0, end_s=1)]))
    make_playback()
    pdf = pdf_of(analysis)
    assert len(jpegs_in(pdf)) == 1 and "Person down" in text_in(pdf)
    assert not re.findall(r"assumed|Down for|\d s\b.{,30}", text_in(pdf))


def test_an_incidents_clips_share_a_clock_and_cost_no_more_queries(owner, tmp_path):
    incident, start, queries = Incident.objects.create(team=owner.team, name="Drill"), timezone.now(), []
    for number, recorded_at in enumerate((start + timedelta(seconds=7), start, None)):
        analysis = analysed(owner, write_clip(tmp_path / f"{number}.mp4", tags={"title": str(number)}), *FALL)
        Clip.objects.filter(pk=analysis.clip_id).update(incident=incident, recorded_at=recorded_at)
        with CaptureQueriesContext(connection) as captured:
            report = build_report(Scope.of(incident), moment_s=8.5)
        queries.append(len(captured))
    assert len(set(queries)) == 1
    assert [(part.title, part.moment_s) for part in report.parts] == [
        ("Clip 1: 1.mp4", None),
        ("Clip 2: 0.mp4", 1.5),
        ("Clip 3: 2.mp4", None),
    ]
    assert [(lane.bars[1].left, lane.bars[1].width) for lane in report.timeline.lanes] == [(10, 20), (80, 20)]
    assert "not known: clip 3" in report.warnings[0]


def test_an_empty_incident_has_a_report_and_no_link(owner):
    url = f"/api/incidents/{Incident.objects.create(team=owner.team, name='Drill').pk}"
    assert api_client(owner).get(f"{url}/report.pdf").content.startswith(b"%PDF")
    assert "no clips" in call(owner, "post", f"{url}/shares").json()["detail"]


def test_the_pdf_shows_any_script_or_says_that_it_cannot(owner, clip, pdf_of):
    analysis = analysed(owner, clip, *FALL)
    for text in ("伤员 たすけて 구조대", "المصاب على الأرض", "क्षेत्र में घायल", "Пострадавший"):
        analysis.clip.notes.create(text=text, author=owner)
    pdf = pdf_of(analysis)
    text, fonts = text_in(pdf), poppler("pdffonts", pdf, "-")
    assert all(word in text for word in ("伤员", "たすけて", "구조대", "المصاب على", "घायल", "Пострадавший"))
    assert all(font in fonts for font in ("CJK", "Arabic")) and "no font" not in text
    analysis.clip.notes.create(text="a\U0010fffdb", author=owner)
    text = text_in(pdf_of(analysis))
    assert "a[U+10FFFD]b" in text and "no font" in text


def test_users_text_stays_text(owner, clip, client, pdf_of):
    words = '<b>x</b> #panic("a") *y* {{ 1 }} $z$ \\'
    analysis = analysed(owner, clip, *FALL)
    Clip.objects.update(name='a"\r\nSet-Cookie: 救\\b.mp4')
    analysis.clip.notes.create(text=words, author=owner)
    correct(analysis, 1, label=words)
    client.force_login(owner)
    page = client.get(f"/analyses/{analysis.pk}/report").text
    assert escape(words) in page and "<b>" not in page and words in text_in(pdf_of(analysis))
    header = client.get(f"/api/analyses/{analysis.pk}/report.pdf")["Content-Disposition"]
    assert header == "attachment; filename*=utf-8''a%22__Set-Cookie%3A%20%E6%95%91_b-report.pdf"
