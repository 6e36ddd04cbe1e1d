"""What an admin can change in `people` and `rescue` without training."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from ml.actions.phrases import ACTIONS
from ml.settings import Settings

Rules = Literal["onscene", "paper"]
Share = Annotated[float, Field(gt=0, lt=1)]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Phrases = Annotated[
    tuple[Phrase, ...], Field(min_length=1, max_length=30, description="English phrases that describe the scene.")
]


class TrackingSettings(Settings):
    flow: Literal["dis", "raft"] = Field(
        "dis", title="Optical flow", description="RAFT is the paper's. It needs a weights file, and is slow on a CPU."
    )
    detector: str = Field(
        "",
        max_length=500,
        title="Detector",
        description="A Hugging Face id, or a folder on the worker's machine. Leave it empty for the built-in one.",
    )
    detector_sure: Share = Field(
        0.85,
        title="Detector's sure score",
        description="The score from which a box is taken for a person. About 0.5 suits detectors with sigmoid scores.",
    )
    lying_likely: Share = Field(
        0.65, title="Likely person down from", description="The probability of lying that counts as strong evidence."
    )


class PeopleSettings(TrackingSettings):
    rules: Rules = Field("onscene", title="Rules", description="paper applies only the four published rules.")


class RescueSettings(TrackingSettings):
    action_possible: Share = Field(
        0.3, title="Possible action from", description="An action's share against the others and everyday scenes."
    )
    action_likely: Share = Field(0.8, title="Likely action from", description="The share that is strong evidence.")
    cpr_look: Share = Field(0.15, title="CPR from", description="The share from which a steady rhythm counts as CPR.")
    cpr_phrases: Phrases = Field(ACTIONS["cpr"], title="CPR")
    carrying_phrases: Phrases = Field(ACTIONS["carrying"], title="Carrying")
    oxygen_phrases: Phrases = Field(ACTIONS["oxygen"], title="Oxygen")
    bandaging_phrases: Phrases = Field(ACTIONS["bandaging"], title="Bandaging")
    infusion_phrases: Phrases = Field(ACTIONS["infusion"], title="Infusion")
    injection_phrases: Phrases = Field(ACTIONS["injection"], title="Injection")

    @property
    def phrases(self) -> dict[str, tuple[str, ...]]:
        return {action: getattr(self, f"{action}_phrases") for action in ACTIONS}

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.action_likely < self.action_possible:
            raise ValueError("an action cannot be likely at a lower share than it is possible")
        return self
