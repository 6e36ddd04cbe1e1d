"""How labels are named and ranked on the pages. A label that is not listed is a user's own, and is shown as typed."""

from collections.abc import Iterable

from ml.training.metrics import NOTHING
from ml.types import PERSON_LABELS

# Most urgent first.
EVENT_NAMES = {
    "cpr": "CPR",
    "lying": "Person down",
    "danger_zone": "In a danger zone",
    "carrying": "Carrying",
    "oxygen": "Oxygen",
    "bandaging": "Bandaging",
    "infusion": "Infusion",
    "injection": "Injection",
    "crowd_running": "Many running",
    "running": "Running",
}


def event_name(label: str) -> str:
    return EVENT_NAMES.get(label, label)


def known_label(typed: str, in_use: Iterable[str] = ()) -> str:
    """Somebody who types "Person down" means the built-in label. Any other keeps the spelling that is in use."""
    built_in = {word.casefold(): key for key, name in EVENT_NAMES.items() for word in (key, name)}
    label = " ".join(typed.split())
    spellings = {each.casefold(): each for each in (*in_use, *PERSON_LABELS, NOTHING)}
    return (spellings | built_in).get(label.casefold(), label)


def urgency(label: str) -> int:
    """Lower is more urgent."""
    return list(EVENT_NAMES).index(label) if label in EVENT_NAMES else len(EVENT_NAMES)


def own_labels(trained: Iterable[str]) -> list[str]:
    """Of a trained model's labels, those that make events and have no built-in name."""
    return [label for label in trained if label not in EVENT_NAMES and label.casefold() != NOTHING]
