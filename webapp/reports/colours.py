"""Label colours for what the server draws. The stylesheet is their one home."""

import re
from functools import cache

from django.conf import settings


def label_colour(label: str) -> str:
    return _colours().get(label, _colours()["other"])


@cache
def _colours() -> dict[str, str]:
    sheet = (settings.STATIC_DIR / "css" / "labels.css").read_text(encoding="utf-8")
    return dict(re.findall(r"--label-(\w+): (#[0-9a-f]{6});", sheet))
