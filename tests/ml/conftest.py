from functools import cache

import pytest

from ml.analysis import analyse_file
from ml.registry import find_model
from ml.types import Options


@pytest.fixture(scope="package")
def pipeline():
    """Loads a model by name, once."""
    return cache(lambda name: find_model(name).load("cpu"))


@pytest.fixture(scope="package")
def analyse(pipeline):
    @cache
    def run(path, name="rescue", **options):
        return analyse_file(path, find_model(name), pipeline(name), Options(**options))

    return run
