"""The head's rules, on made-up embeddings: each scene is a direction, and its examples lie around it."""

from pathlib import Path

import numpy as np
import pytest

from ml.actions.taught import EMBEDDING_LENGTH, Sighting, Taught
from ml.errors import ModelUnavailable
from ml.registry import MODELS
from ml.training.examples import Example
from ml.training.progress import finish
from ml.training.teaching import learn

COUNTS = {"carrying": 3, "tourniquet": 3, "cpr": 3, "nothing": 1, "oxygen": 2, "lying": 4}
SCENES = [*COUNTS, "elsewhere"]
CARRYING, OXYGEN = Sighting("carrying", 0.9, True), Sighting("oxygen", 0.9, True)


def picture(scene, likeness=0.98, seed=99):
    """A unit vector whose product with the scene's direction is `likeness`."""
    number = SCENES.index(scene)
    direction, noise = np.linalg.qr(np.c_[_random(number), _random(number, seed + 1)])[0].T
    return likeness * direction + np.sqrt(1 - likeness**2) * noise


def _random(*seed):
    return np.random.default_rng(seed).normal(size=EMBEDDING_LENGTH)


@pytest.fixture(scope="module")
def taught():
    seen = {
        Example(Path(), label, str(seed)): picture(label, seed=seed)[None]
        for label, count in COUNTS.items()
        for seed in range(count)
    }
    return finish(learn(seen))


def found(taught, embedding, *sightings):
    return {each.label: each.strong for each in taught.revise(list(sightings), embedding)}


def test_it_finds_what_it_was_taught_and_not_what_had_too_few_examples(taught):
    assert taught.own_labels == ["tourniquet"]
    heard = {scene: found(taught, picture(scene)) for scene in SCENES}
    taught_labels = ("carrying", "tourniquet", "cpr")
    assert heard == {scene: {scene: True} if scene in taught_labels else {} for scene in SCENES}


def test_it_is_silent_on_an_unfamiliar_scene_however_sure_the_head_is(taught):
    unfamiliar = picture("tourniquet", likeness=0.7)
    assert taught.head.probabilities(unfamiliar).max() > 0.7
    assert taught.revise([CARRYING], unfamiliar) == [CARRYING]


def test_examples_that_are_nearly_alike_reach_less_far(taught):
    assert not found(taught, picture("tourniquet", likeness=0.88))


def test_a_rejected_scene_overrules_the_phrases_of_taught_labels_only(taught):
    assert found(taught, picture("nothing"), CARRYING, OXYGEN) == {"oxygen": True}
    assert found(taught, picture("nothing", likeness=0.85), CARRYING) == {"carrying": True}


def test_another_label_leaves_the_phrases_possible_and_cpr_leaves_them_alone(taught):
    assert found(taught, picture("tourniquet"), CARRYING) == {"tourniquet": True, "carrying": False}
    assert found(taught, picture("cpr"), CARRYING) == {"cpr": True, "carrying": True}


def test_a_bundle_whose_head_is_missing_or_does_not_fit_is_refused(taught, tmp_path):
    model = MODELS["rescue"].model_copy(update={"folder": tmp_path, "labels": taught.labels})
    with pytest.raises(ModelUnavailable, match="missing or damaged"):
        Taught.read(model)
    taught.write(tmp_path)
    assert found(Taught.read(model), picture("carrying")) == {"carrying": True}
    with pytest.raises(ModelUnavailable, match="does not fit"):
        Taught.read(model.model_copy(update={"labels": ("carrying",)}))
