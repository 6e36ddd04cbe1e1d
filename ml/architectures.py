"""The architectures. Each part is a dotted path, imported on first use, so that listing them imports no torch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol

from pydantic import ValidationError

from ml.errors import BadOptions
from ml.settings import Settings
from ml.types import Options, Update

if TYPE_CHECKING:
    from ml.video.decode import Video


class Pipeline(Protocol):
    """A loaded model, made from a `Model` and a device. It keeps nothing from one clip to the next."""

    def run(self, video: "Video", options: Options) -> Iterator[Update]: ...


@dataclass(frozen=True)
class Architecture:
    pipeline: str
    settings: str = "ml.settings:Settings"
    design: str = ""  # the `ml.training.design.Design` of one that can be trained
    takes_labels: bool = False  # from the user, for each clip

    @property
    def trainable(self) -> bool:
        return bool(self.design)

    @property
    def settings_class(self) -> type[Settings]:
        found: type[Settings] = resolve_name(self.settings)
        return found

    def parse(self, values: Mapping[str, Any]) -> Settings:
        try:
            return self.settings_class.model_validate(values)
        except ValidationError as error:
            causes = (f"{'.'.join(map(str, each['loc'])) or 'Settings'}: {each['msg']}." for each in error.errors())
            raise BadOptions(" ".join(causes)) from None


TRAINED = "ml.pipelines.trained:TrainedPipeline"
ARCHITECTURES = {
    "people": Architecture("ml.pipelines.people:PeoplePipeline", "ml.settings.rescue:PeopleSettings"),
    "rescue": Architecture("ml.pipelines.rescue:RescuePipeline", "ml.settings.rescue:RescueSettings"),
    "describe": Architecture("ml.pipelines.describe:DescribePipeline", takes_labels=True),
    "few-shot": Architecture(TRAINED, "ml.settings.few_shot:FewShotSettings", "ml.pipelines.few_shot:FewShot"),
    "two-stream": Architecture(
        TRAINED, "ml.settings.two_stream:TwoStreamSettings", "ml.pipelines.two_stream:TwoStream"
    ),
    "keyframe-fusion": Architecture(
        TRAINED, "ml.settings.keyframe_fusion:KeyframeSettings", "ml.pipelines.keyframe_fusion:KeyframeFusion"
    ),
    "saliency": Architecture(TRAINED, "ml.settings.saliency:SaliencySettings", "ml.pipelines.saliency:Saliency"),
}
