"""The scorer and the labelled footage, which are kept beside the checkout because the footage may not be shared."""

import json
from functools import cache
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

SHARED = Path(__file__).resolve().parents[3] / "shared"
FOOTAGE = SHARED / "footage"


@cache
def score():
    return SimpleNamespace(**run_path(str(SHARED / "score.py")))


def truth():
    return json.loads((FOOTAGE / "truth.json").read_text())
