"""The real runner and storing code, with a pipeline that takes one second of a made-up clock for each of footage."""

from collections import Counter
from itertools import groupby
from pathlib import Path

import pytest
from django.utils import timezone

from tests.clips import write_clip
from tests.stored import api_client, claim, second, upload
from webapp.analyses.models import Analysis
from webapp.jobs import queue
from webapp.jobs.models import SILENT_AFTER, Job
from workers.runner import MOST_PAUSED, Runner
from workers.turns import PASSED_OVER_S, TURN_S


class Desk:
    """`at[n]` is called once n steps of work are done."""

    def __init__(self, owner, clip, step_s=1.0):
        self.owner, self.clip, self.step_s = owner, clip, step_s
        self.steps, self.at, self.worked, self.analyses = {}, {}, [], {}
        self.runner = Runner("analysis", lambda: len(self.worked) * self.step_s)

    def add(self, name, length_s, steps=3):
        analysis = self.analyses[name] = upload(self.owner, self.clip, model="describe", labels=name)
        replaced, analysis.job = analysis.job, queue.enqueue("analysis", length_s)
        analysis.save(update_fields=["job"])
        replaced.delete()
        self.steps[name] = steps

    def push(self, name):
        return api_client(self.owner).post(f"/api/analyses/{self.analyses[name].pk}/next").json()

    def run(self, video, options):
        (name,) = options.labels
        for number in range(self.steps[name]):
            self.worked.append(name)
            self.at.pop(len(self.worked), lambda: None)()
            yield second(number, of=self.steps[name])

    def turns(self):
        self.runner.drain()
        return [(name, len(list(steps))) for name, steps in groupby(self.worked)]

    def assert_whole(self):
        for name, analysis in self.analyses.items():
            result = api_client(self.owner).get(f"/api/analyses/{analysis.pk}/result").json()
            assert not result["partial"]
            assert [frame["t"] for frame in result["frames"]] == [tenth / 10 for tenth in range(self.steps[name] * 10)]


@pytest.fixture
def desk(owner, clip, monkeypatch):
    desk = Desk(owner, clip)
    monkeypatch.setattr("workers.analysis.load_pipeline", lambda model: desk)
    monkeypatch.setattr("workers.pace.REPORT_EVERY_S", 0)
    return desk


def test_an_upload_takes_its_lane_from_its_length(owner, clip, tmp_path):
    long = upload(owner, write_clip(tmp_path / "long.mp4", times=range(700), fps=1))
    short = upload(owner, clip)
    assert list(queue.waiting("analysis")) == [short.job, long.job]
    assert list(queue.waiting("playback")) == [short.playback.job, long.playback.job]


def test_a_long_job_gives_way_and_redoes_nothing(desk):
    desk.add("long", 7200, steps=6)
    desk.at = {2: lambda: desk.add("medium", 300), 3: lambda: desk.add("short", 10)}
    assert desk.turns() == [("long", 2), ("medium", 1), ("short", 3), ("medium", 2), ("long", 4)]
    desk.assert_whole()


def test_a_job_does_not_give_way_to_its_like(desk):
    desk.add("long", 7200)
    desk.at = {1: lambda: desk.add("later", 3600)}
    assert desk.turns() == [("long", 3), ("later", 3)]


def test_short_jobs_do_not_starve_a_long_one(desk):
    desk.step_s = 15.0
    desk.add("long", 7200)
    for number in range(10):
        desk.add(f"short {number}", 10, steps=2)
    desk.runner.drain()
    cycle = round((PASSED_OVER_S + TURN_S) / desk.step_s)
    assert desk.worked[0] != "long" and "long" in desk.worked[:cycle]
    assert desk.worked[: 3 * (cycle + 1)].count("long") == 3
    assert Counter(desk.worked) == desk.steps


def test_analyse_next_goes_before_everything_even_what_runs(desk):
    desk.add("first", 10), desk.add("second", 10), desk.add("long", 7200)
    desk.at = {1: lambda: desk.at.update(position=desk.push("long")["position"])}
    assert desk.turns() == [("first", 1), ("long", 3), ("first", 2), ("second", 3)]
    assert desk.at["position"] == 1
    assert queue.waiting("playback").first().pushed_at


@pytest.mark.parametrize("length_s", [7200, 0])
def test_after_a_minute_a_pushed_or_unmeasured_job_lets_short_ones_by(desk, length_s):
    desk.step_s = 25.0
    desk.add("long", length_s, steps=5), desk.add("short", 10, steps=1), desk.add("medium", 300, steps=1)
    if length_s:
        desk.push("long")
    turns = desk.turns()
    assert turns == [("long", 3), ("short", 1), ("long", 2), ("medium", 1)]


def test_past_the_bound_the_cheapest_job_starts_again_and_stores_nothing_twice(desk):
    names = [f"clip {number}" for number in range(MOST_PAUSED + 2)]
    for name in names:
        desk.add(name, 10, steps=4)
    # Each is interrupted after two steps, but for the last but one, after one.
    moments = [*range(2, 2 * MOST_PAUSED + 1, 2), 2 * MOST_PAUSED + 1]
    desk.at = {moment: lambda name=name: desk.push(name) for moment, name in zip(moments, names[1:], strict=True)}
    desk.runner.drain()
    assert Counter(desk.worked) - Counter(desk.steps) == {names[-2]: 1}
    desk.assert_whole()


def test_a_paused_job_that_is_cancelled_does_not_go_on(desk):
    desk.add("long", 7200)
    desk.at = {1: lambda: desk.add("short", 10), 2: lambda: queue.cancel(desk.analyses["long"].job)}
    assert desk.turns() == [("long", 1), ("short", 3)]
    assert desk.runner.held == []


def test_a_worker_that_stops_hands_back_its_paused_jobs(desk):
    desk.add("long", 7200)
    desk.at = {1: lambda: desk.add("short", 10), 2: desk.runner.stopping.set}
    assert desk.turns() == [("long", 1), ("short", 1)]
    Runner("analysis").drain()
    desk.assert_whole()


def test_a_paused_job_waits_for_its_own_worker_while_that_lives(owner, clip):
    paused = claim(upload(owner, clip)).job
    queue.pause(paused)
    Job.objects.update(heartbeat_at=timezone.now() - 2 * SILENT_AFTER)
    queue.keep([paused])
    assert queue.claim_next("analysis") is None
    Job.objects.update(heartbeat_at=timezone.now() - 2 * SILENT_AFTER)
    claim(Analysis.objects.get())
    assert not queue.claim(paused)


def test_a_playback_copy_gives_way_too(owner, clip, tmp_path, monkeypatch):
    monkeypatch.setattr("workers.pace.REPORT_EVERY_S", 0)
    long, arrived = upload(owner, write_clip(tmp_path / "long.mp4", times=range(70), fps=1)), []

    def clock():
        if not arrived and Job.objects.filter(status="running").exists():
            arrived.append(upload(owner, clip))
        return 0.0

    Runner("playback", clock).drain()
    ended = Job.objects.filter(status="done").order_by("ended_at")
    assert list(ended) == [arrived[0].playback.job, long.playback.job]
    assert all(Path(job.playback.file.path).stat().st_size for job in ended)
