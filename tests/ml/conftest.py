from dataclasses import replace
from functools import cache

import pytest

from ml.registry import MODELS
from ml.training.datasets import read_data_set
from ml.training.plan import Plan
from ml.training.progress import finish
from ml.types import Options
from tests.analysed import analyse_file
from tests.ml.moves import BRIEF, write_moves


@pytest.fixture(scope="package")
def moves(tmp_path_factory):
    folder = write_moves(tmp_path_factory.mktemp("data") / "moves")
    return read_data_set(folder, folder)


@pytest.fixture(scope="package")
def trained(moves, tmp_path_factory):
    """Trains an architecture on `moves`, once."""

    @cache
    def run(name):
        from ml.training.train import train

        data = moves
        if name == "few-shot":  # X-CLIP takes a second for each clip
            data = replace(moves, train=moves.train[::2], test=moves.test[1:5])
        folder = tmp_path_factory.mktemp(name)
        return finish(train(Plan.checked(name, name, BRIEF[name], data), folder / "model", folder / "cache", "cpu"))

    return run


@pytest.fixture(scope="package")
def model(trained):
    """A built-in model, or a briefly trained one for an architecture that has none."""
    return lambda name: MODELS.get(name) or trained(name).model


@pytest.fixture(scope="package")
def pipeline(model):
    """Loads a model by name, once."""
    return cache(lambda name: model(name).load("cpu"))


@pytest.fixture(scope="package")
def analyse(model, pipeline):
    @cache
    def run(path, name="rescue", **options):
        return analyse_file(path, model(name), pipeline(name), Options(**options))

    return run
