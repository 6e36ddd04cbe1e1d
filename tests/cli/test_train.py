import json
import shutil

import pytest
from click.testing import CliRunner

from tests.ml.moves import BRIEF, write_moves
from webapp.cli import main


def onscene(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def moves(tmp_path_factory):
    return write_moves(tmp_path_factory.mktemp("data") / "moves", train=3, test=2)


def test_a_zip_is_trained_on_and_the_model_is_measured_and_used(moves, tmp_path):
    shutil.copytree(moves, tmp_path / "moves")
    (tmp_path / "moves" / "train" / "rise" / "empty.mp4").touch()
    data, model = shutil.make_archive(tmp_path / "moves", "zip", tmp_path / "moves"), tmp_path / "blocks"
    values = {**BRIEF["keyframe-fusion"], "fusion": "image", "validation_share": 0.2}
    settings = [f"--set={key}={value}" for key, value in values.items()]
    made = onscene("train", data, "--architecture=keyframe-fusion", "--out", model, "--cache", tmp_path, *settings)
    assert made.exit_code == 0 and "Accuracy 100.0% (4 of 4)" in made.stdout
    assert "empty.mp4: The file is empty." in made.stderr and "on validation" in made.stderr

    measured = onscene("evaluate", moves, "--model", model, "--json")
    assert json.loads(measured.stdout) == json.loads((model / "model.json").read_text())["card"]["evaluation"]
    assert "was trained on these clips" in onscene("evaluate", moves / "train", "--model", model).stderr

    assert onscene("analyze", moves / "test" / "rise" / "50.mp4", "--model", model, "--out", tmp_path).exit_code == 0
    result = json.loads((tmp_path / "50.json").read_text())
    assert (result["model"]["name"], result["main_action"]) == ("blocks", "rise")


@pytest.mark.parametrize(
    ("part", "options", "message"),
    [
        ("", ["--set", "epochs"], "is not KEY=VALUE"),
        ("", ["--set", "epochs=0"], "epochs: Input should be greater"),
        ("missing", [], "There is no file or folder"),
        ("train/rise", [], "label"),
    ],
)
def test_what_cannot_be_trained_is_explained_and_nothing_is_written(part, options, message, moves, tmp_path):
    refused = onscene("train", moves / part, "--architecture", "two-stream", "--out", tmp_path / "model", *options)
    assert refused.exit_code and message in refused.stderr
    assert not any(tmp_path.iterdir())


def test_a_folder_that_is_not_a_model_is_explained(moves):
    assert "not a model bundle" in onscene("evaluate", moves, "--model", moves).stderr
