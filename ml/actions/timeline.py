"""Giving frames the whole-scene action of their moment."""

from ml.types import Frame


class ActionTimeline:
    def __init__(self) -> None:
        self._spans: list[tuple[float, float, float, str]] = []

    def add(self, label: str, start_s: float, end_s: float, rank: float) -> None:
        self._spans.append((rank, start_s, end_s, label))

    def label(self, frames: list[Frame]) -> list[Frame]:
        """Where actions overlap, the highest rank wins. Frames come in order."""
        for frame in frames:
            self._spans = [span for span in self._spans if span[2] > frame["t"]]
            current = [span for span in self._spans if span[1] <= frame["t"]]
            frame["action"] = max(current)[3] if current else None
        return frames
