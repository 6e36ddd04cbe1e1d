"""Where a backbone's pretrained weights are. Asking imports no torch."""

from pathlib import Path

from ml.cache import hub_model

STARTERS = "timm/resnet18.a1_in1k"
# The presets' weights are pinned, because a trained model is only right for the weights that it was trained on.
REVISIONS = {
    STARTERS: "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "timm/resnet50.a1_in1k": "767268603ca0cb0bfe326fa87277f19c419566ef",
    "timm/vgg16.tv_in1k": "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
}


def backbone_weights(repository: str) -> Path:
    return hub_model(repository, REVISIONS.get(repository, "main")) / "model.safetensors"
