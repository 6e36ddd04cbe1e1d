"""What is burnt into a picture: boxes, labels and the time, and never a name or a place."""

from bisect import bisect_left

from ml import types
from ml.video.overlay import Marks, Tag
from webapp.analyses.labels import event_name, urgency
from webapp.analyses.models import Analysis
from webapp.analyses.results import result_with
from webapp.analyses.templatetags.durations import clock
from webapp.reports.colours import label_colour
from webapp.reports.frames import corrected_window
from webapp.review.corrected import ReviewedEvent, certainty, corrected_version

SAME_FRAME_S = 0.05
MOST_CAPTIONS = 4
PLAIN = "#e2e8f0"


def caption_of(event: ReviewedEvent) -> str:
    who = "" if event["person"] is None else f" #{event['person']}"
    return f"{certainty(event).capitalize()}: {event_name(event['label'])}{who}"


class Marker:
    """Holds `window_s` of frames at a time, so ask in order of time."""

    def __init__(self, analysis: Analysis, window_s: float = 10) -> None:
        self._analysis, self._window_s = analysis, window_s
        self._corrected = corrected_version(analysis)
        result = result_with(analysis, [], [])
        self._gaps, self.duration_s = result["gaps"], result["clip"]["duration_s"]
        self._tracks_people = result["speeds"] is not None
        self._window: list[tuple[types.Frame, list[ReviewedEvent]]] = []
        self._held_s = (0.0, -1.0)

    def at(self, t: float) -> Marks:
        frame, events = self._frame_at(t)
        events = sorted(events, key=lambda event: urgency(event["label"]))
        captions = [Tag(clock(t), PLAIN)]
        captions += [Tag(caption_of(event), label_colour(event["label"])) for event in events[:MOST_CAPTIONS]]
        if len(events) > MOST_CAPTIONS:
            captions.append(Tag(f"and {len(events) - MOST_CAPTIONS} more", PLAIN))
        analysed = frame is not None and not any(gap["start_s"] <= t < gap["end_s"] for gap in self._gaps)
        if not analysed:
            captions.append(Tag("Not analysed", PLAIN))
        down_on_top = sorted(frame["people"] if frame else [], key=lambda person: person["label"] == "lying")
        people = [(person["box"], _tag_of(person)) for person in down_on_top]
        return Marks(people, captions, searched=analysed and self._tracks_people)

    def _frame_at(self, t: float) -> tuple[types.Frame | None, list[ReviewedEvent]]:
        if not self._held_s[0] <= t <= self._held_s[1]:
            self._held_s = t, t + self._window_s
            start_s, end_s = t - SAME_FRAME_S, t + self._window_s + SAME_FRAME_S
            self._window = corrected_window(self._analysis, self._corrected, start_s, end_s)
        after = bisect_left(self._window, t, key=lambda entry: entry[0]["t"])
        nearest = min(self._window[max(after - 1, 0) : after + 1], key=lambda at: abs(at[0]["t"] - t), default=None)
        return nearest if nearest and abs(nearest[0]["t"] - t) <= SAME_FRAME_S else (None, [])


def _tag_of(person: types.Person) -> Tag:
    words = f"last seen {clock(person['last_seen_s'])}" if "last_seen_s" in person else person["label"]
    return Tag(f"#{person['id']} {words}", label_colour(person["label"]))
