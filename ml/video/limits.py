"""The most that a clip may ask of a worker. Each limit is well above what cameras record."""

from ml.errors import BadVideo

MOST_PIXELS = 8192 * 4608  # 8K
MOST_PHOTOGRAPH_PIXELS = 120_000_000
LONGEST_SIDE = 16384
MOST_FPS = 1000.0  # a result's times are in milliseconds
LONGEST_HOURS = 25  # a recorder's file of one day, even the one on which the clocks go back
LONGEST_S = LONGEST_HOURS * 3600


class OverLimit(BadVideo):
    """The file is sound, but asks too much."""


def check_size(width: int, height: int, photograph: bool) -> None:
    most = MOST_PHOTOGRAPH_PIXELS if photograph else MOST_PIXELS
    if width * height > most or max(width, height) > LONGEST_SIDE:
        limit = f"{most / 1e6:.0f} megapixels{'' if photograph else ' (8K)'}, and {LONGEST_SIDE} pixels a side"
        raise OverLimit(f"The picture is {width} by {height} pixels, and the limit is {limit}. Save a smaller copy.")


def check_rate(fps: float) -> None:
    if fps > MOST_FPS * 1.001:
        raise OverLimit(f"The clip has {fps:.0f} frames a second, and the limit is {MOST_FPS:.0f}.")


def check_length(length_s: float) -> None:
    if length_s > LONGEST_S:
        raise OverLimit(f"The clip is longer than the limit of {LONGEST_HOURS} hours. Cut it into parts.")
