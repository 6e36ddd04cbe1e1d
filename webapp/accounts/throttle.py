"""Slowing down the guessing of passwords. The count is in the database, so a restart does not clear it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from math import ceil

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from webapp.accounts.models import Guess

WINDOW = timedelta(minutes=15)
# The tight limit is on the pair, so that a stranger's guesses do not lock a coordinator out during an incident.
MOST_FOR_PAIR, MOST_FOR_ADDRESS, MOST_FOR_NAME = 5, 50, 50
THROTTLED = "throttled"


@contextmanager
def counted_guess(request: HttpRequest, username: str) -> Iterator[None]:
    """Check a password in this block, and raise if it is wrong. After too many wrong ones the block is not run."""
    name, address = _digest(username.casefold()), _digest(request.META.get("REMOTE_ADDR", ""))
    for_name, for_address = Guess.objects.filter(name_digest=name), Guess.objects.filter(address_digest=address)
    for_pair = for_name & for_address
    now = timezone.now()
    # Counted before it is checked, because checking is slow enough for many guesses to be sent meanwhile.
    with transaction.atomic():
        Guess.objects.filter(at__lte=now - WINDOW).delete()
        for guesses, most in ((for_pair, MOST_FOR_PAIR), (for_address, MOST_FOR_ADDRESS), (for_name, MOST_FOR_NAME)):
            if oldest := guesses.order_by("-at")[most - 1 : most].first():
                minutes = ceil((oldest.at + WINDOW - now) / timedelta(minutes=1))
                raise ValidationError(f"Too many wrong passwords. Try again in {minutes} min.", THROTTLED)
        Guess.objects.create(name_digest=name, address_digest=address)
    yield
    for_pair.delete()


def _digest(text: str) -> str:
    return salted_hmac("guess", text, algorithm="sha256").hexdigest()
