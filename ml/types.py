"""The result format, and what a pipeline takes and yields.

Results are plain dictionaries, so the same value goes into the database, over the socket and into a file.
Times are seconds from the first frame. Boxes are x1, y1, x2, y2 in displayed pixels.
"""

from dataclasses import dataclass, field
from typing import Literal, NotRequired

# pydantic, which builds the API's schema from these, needs this TypedDict before Python 3.12.
from typing_extensions import TypedDict

from ml.calibration import Calibration

RESULT_FORMAT = 1

PERSON_LABELS = ("standing", "walking", "running", "lying", "sitting", "kneeling")
RESCUE_ACTIONS = ("cpr", "carrying", "oxygen", "bandaging", "infusion", "injection")
ALERTS = ("crowd_running", "danger_zone")
BY_IMPORTANCE = (*RESCUE_ACTIONS, "lying", *ALERTS, "running")

# The 17 joints of COCO, in its order, and the pairs that are drawn as bones.
JOINTS = (
    *("nose", "left_eye", "right_eye", "left_ear", "right_ear"),
    *("left_shoulder", "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist"),
    *("left_hip", "right_hip", "left_knee", "right_knee", "left_ankle", "right_ankle"),
)
BONES = (
    *((0, 1), (0, 2), (1, 3), (2, 4)),
    *((5, 6), (5, 7), (7, 9), (6, 8), (8, 10), (5, 11), (6, 12)),
    *((11, 12), (11, 13), (13, 15), (12, 14), (14, 16)),
)

CameraType = Literal["auto", "rgb", "thermal"]
Device = Literal["auto", "cpu", "cuda"]
Status = Literal["likely", "possible"]
Timing = Literal["file", "given", "assumed"]


class Person(TypedDict):
    id: int
    box: list[int]
    label: str
    speed_kmh: float | None
    skeleton: NotRequired[list[list[int] | None]]  # x, y for each of JOINTS; null where it is not visible
    last_seen_s: NotRequired[float]  # somebody down who is no longer found; the box is where they were then


class Car(TypedDict):
    id: int
    box: list[int]


class Saliency(TypedDict):
    box: list[int]  # the salient region
    map: list[str]  # rows of cells that fill the box, a digit each: 0 is still, and 9 the frame's strongest motion
    contour: list[list[int]]  # x, y of the segmented figure's corners; empty if none was found


class Frame(TypedDict):
    t: float
    action: str | None
    people: list[Person]
    cars: NotRequired[list[Car]]
    saliency: NotRequired[Saliency | None]  # only on the frames that were segmented; null if nothing moved


class Event(TypedDict):
    id: int
    label: str
    start_s: float
    end_s: float
    person: int | None
    confidence: float
    status: Status
    moved: NotRequired[bool]  # lying: whether they moved once down
    attended: NotRequired[bool]  # lying: whether somebody was beside them when they were last seen
    last_seen_s: NotRequired[float]  # lying: they were lost from view at this time, and not seen to get up
    zone: NotRequired[str]  # danger_zone: its name


class Span(TypedDict):
    start_s: float
    end_s: float


class Gap(Span):
    cause: str


class ClockJump(TypedDict):
    """The file's clock jumped here, and the pictures were closed up. Time may have passed that was not recorded."""

    t: float
    by_s: float


class RatePoint(TypedDict):
    t: float
    rate_per_min: float


class Cpr(TypedDict):
    rate_per_min: float | None
    compressions_s: list[float]
    fraction: float | None  # of the observed time from the first compression to the last, the share not paused
    pauses: list[Span]
    not_observed: list[Span]  # between compressions, with the spot out of view: neither CPR nor a pause
    rates: list[RatePoint]
    in_band: float | None  # share of compression time at 100 to 120 a minute; null while timing is assumed


class ClipFacts(TypedDict):
    name: str
    sha256: str
    duration_s: float
    width: int
    height: int
    timing: Timing


class ModelName(TypedDict):
    name: str
    version: str


class Summary(TypedDict):
    """What holds for the clip as a whole, as far as it has been analysed."""

    analysed_s: float
    gaps: list[Gap]
    main_action: str | None
    cpr: Cpr | None
    looked_for: list[str]  # every label this analysis could have reported; any other was not analysed
    view: str | None  # how the picture was read: colour, grey or inverted
    speeds: Literal["calibrated", "estimated"] | None
    clock_jumps: NotRequired[list[ClockJump]]


class Result(TypedDict):
    format: int
    model: ModelName
    clip: ClipFacts
    partial: bool
    gaps: list[Gap]
    main_action: str | None
    frames: list[Frame]
    events: list[Event]
    cpr: Cpr | None
    looked_for: list[str]
    view: str | None
    speeds: Literal["calibrated", "estimated"] | None
    clock_jumps: NotRequired[list[ClockJump]]


@dataclass(frozen=True)
class Options:
    """What the user chose for one analysis."""

    camera: CameraType = "auto"
    labels: tuple[str, ...] = ()
    fps: float | None = None
    calibration: Calibration | None = None


@dataclass(frozen=True)
class Update:
    """One step of an analysis.

    A frame is yielded once and is final. An event replaces the earlier copy with its id, and is never withdrawn.
    The summary replaces the one before.
    """

    progress: float
    summary: Summary
    frames: list[Frame] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
