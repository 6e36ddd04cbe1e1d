"""Downloading and compiling the built-in models ahead of the first clip."""

import sys

from ml.actions import phrases
from ml.errors import ModelUnavailable
from ml.networks.weights import STARTERS, backbone_weights
from ml.vision import detector, pose
from ml.vision.embeddings import SIGLIP, SMALL_SIGLIP, XCLIP, TextEmbedder
from ml.vision.vocabulary import Vocabulary


def fetch_models() -> None:
    """Returns at once when everything is there."""
    pose.weights()
    backbone_weights(STARTERS)
    detector.RECIPE.converted()
    SMALL_SIGLIP.recipe.converted()
    for encoder, vocabularies in ((SIGLIP, (phrases.ACTIONS, phrases.POSTURES)), (XCLIP, (phrases.ACTIONS,))):
        encoder.recipe.converted()
        text = TextEmbedder(encoder)
        for each in (phrases.EVERYDAY, *(Vocabulary(labels).phrases for labels in vocabularies)):
            text.fixed(each)


if __name__ == "__main__":
    try:
        fetch_models()
    except ModelUnavailable as error:
        sys.exit(str(error))
