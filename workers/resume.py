"""Going on with an analysis that was interrupted.

The model runs again from the start, and the frames that are stored stay as they are. Another machine may not see quite
the same, and may number people and events differently, so the new run's ids are matched to the stored ones.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ml.types import Event, Frame, Person, Summary, Update
from ml.vision.boxes import iou

SAME_PERSON_IOU = 0.5


class Ids:
    """The stored id for each of the new run's. No two get the same one."""

    def __init__(self, taken: Iterable[int] = ()) -> None:
        self.taken = set(taken)
        self.matched: dict[int, int] = {}

    def match(self, new: int, stored: int) -> None:
        if self.matched.get(new) != stored:
            self.matched = {key: value for key, value in self.matched.items() if value != stored} | {new: stored}

    def of(self, new: int) -> int:
        if new not in self.matched:
            self.matched[new] = max(self.taken) + 1 if new in self.taken else new
            self.taken.add(self.matched[new])
        return self.matched[new]


def resumed(
    updates: Iterable[Update], frames: Iterable[Frame], events: list[Event], summary: Summary
) -> Iterator[Update]:
    """What `updates` add to the stored frames, events and summary. While they catch up, that is only progress."""
    updates, seam = iter(updates), _Seam(iter(frames), events)
    found: dict[int, Event] = {}
    last = None
    for update in updates:
        last = replace(update, frames=[frame for frame in update.frames if not seam.covers(frame)])
        found |= {event["id"]: event for event in update.events}
        if last.frames:
            break
        yield Update(update.progress, summary)
    if last:
        first = seam.renumbered(replace(last, events=list(found.values())))
        yield replace(first, events=[event for event in first.events if event not in events])
    yield from map(seam.renumbered, updates)


class _Seam:
    def __init__(self, frames: Iterator[Frame], events: list[Event]) -> None:
        self._frames, self._next = frames, next(frames, None)
        self._events = events
        self._people, self._numbers = Ids(), Ids(event["id"] for event in events)

    def covers(self, frame: Frame) -> bool:
        """Whether the stored frames reach this one's time. Those that it passes tell who is who."""
        covered = self._next is not None
        while self._next and self._next["t"] <= frame["t"]:
            covered = self._next["t"] == frame["t"]
            self._people.taken.update(person["id"] for person in self._next["people"])
            self._match_people(frame["people"], self._next["people"])
            self._next = next(self._frames, None)
        return covered or self._next is not None

    def _match_people(self, new: list[Person], stored: list[Person]) -> None:
        if [(each["id"], each["box"]) for each in new] == [(each["id"], each["box"]) for each in stored]:
            for person in new:
                self._people.match(person["id"], person["id"])
        elif new and stored:
            overlaps = iou(*(np.array([person["box"] for person in people], float) for people in (new, stored)))
            for row, column in enumerate(overlaps.argmax(axis=1)):
                if overlaps[row, column] >= max(SAME_PERSON_IOU, overlaps[:, column].max()):
                    self._people.match(new[row]["id"], stored[column]["id"])

    def renumbered(self, update: Update) -> Update:
        frames = [frame.copy() for frame in update.frames]
        for frame in frames:
            frame["people"] = [{**person, "id": self._people.of(person["id"])} for person in frame["people"]]
        return replace(update, frames=frames, events=[self._event(event) for event in update.events])

    def _event(self, new: Event) -> Event:
        event = new.copy()
        event["person"] = None if new["person"] is None else self._people.of(new["person"])
        if new["id"] not in self._numbers.matched:
            free = (stored for stored in self._events if stored["id"] not in self._numbers.matched.values())
            twins = [stored for stored in free if _same_happening(stored, event)]
            if twins:
                nearest = min(twins, key=lambda twin: abs(twin["start_s"] - new["start_s"]))
                self._numbers.match(new["id"], nearest["id"])
        event["id"] = self._numbers.of(new["id"])
        return event


def _same_happening(a: Event, b: Event) -> bool:
    same_subject = all(a.get(key) == b.get(key) for key in ("label", "person", "zone"))
    return same_subject and a["start_s"] <= b["end_s"] and b["start_s"] <= a["end_s"]
