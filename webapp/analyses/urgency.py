"""How urgent an event is, and where it lies in the inbox.

The database works both out for each row, so they follow every write: the model's, a correction or an acknowledgement.
A change here therefore needs a migration that removes the two columns and adds them again.
"""

from django.db.models import Case, IntegerChoices, Q, TextChoices, Value, When


class Tier(IntegerChoices):
    """Most urgent first. An event's urgency is its tier, plus one while it is only possible."""

    STILL = 0, "Down and still, nobody seen attending"
    CPR = 2, "CPR"
    DOWN = 4, "Other people down"
    DANGER = 6, "In a danger zone"
    CARRYING = 8, "Carrying"
    CARE = 10, "Other care"
    OTHER = 12, "Other events"

    @classmethod
    def of(cls, urgency: int) -> "Tier":
        return cls(urgency - urgency % 2)


class Tray(TextChoices):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    REJECTED = "rejected"


FIRST_NOT_URGENT = Tier.CARRYING


def labelled(*labels: str) -> Q:
    """By the corrected label, where there is one."""
    return Q(corrected_label__in=labels) | Q(corrected_label="", label__in=labels)


URGENCY = Case(
    # An event that somebody added, or relabelled as lying, has no details, and is not claimed to be still.
    When(labelled("lying") & Q(details__moved=False, details__attended=True), then=Tier.DOWN.value),
    When(labelled("lying") & Q(details__moved=False), then=Tier.STILL.value),
    When(labelled("cpr"), then=Tier.CPR.value),
    When(labelled("lying"), then=Tier.DOWN.value),
    When(labelled("danger_zone"), then=Tier.DANGER.value),
    When(labelled("carrying"), then=Tier.CARRYING.value),
    When(labelled("oxygen", "bandaging", "infusion", "injection"), then=Tier.CARE.value),
    default=Tier.OTHER.value,
) + Case(When(Q(status="possible") & ~Q(verdict="confirmed"), then=1), default=0)

TRAY = Case(
    When(verdict="rejected", then=Value(Tray.REJECTED.value)),
    When(repeated=True, reviewed_at__isnull=True, then=Value("")),
    When(acknowledged_urgency__lte=URGENCY, then=Value(Tray.ACKNOWLEDGED.value)),
    default=Value(Tray.OPEN.value),
)
