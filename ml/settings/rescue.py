"""What an admin can change in `people` and `rescue` without training."""

from typing import Literal

from pydantic import Field

from ml.settings import Settings

Rules = Literal["onscene", "paper"]


class PeopleSettings(Settings):
    rules: Rules = Field("onscene", title="Rules", description="paper applies only the four published rules.")


class RescueSettings(Settings):
    pass
