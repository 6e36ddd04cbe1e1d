import io
import json
import pickle
import struct
from contextlib import suppress
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.archives import BadArchive, unzip
from ml.bundles import digest_of, pack, unpack
from ml.errors import OnsceneError
from ml.model import MANIFEST, WEIGHTS
from tests.bundles import write_bundle


def zipped(files, compression=ZIP_DEFLATED):
    archive = io.BytesIO()
    with ZipFile(archive, "w", compression) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return archive


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_bundle(tmp_path_factory.mktemp("bundle"))


@pytest.fixture(scope="module")
def files(model):
    return {path.name: path.read_bytes() for path in model.folder.iterdir()}


def test_a_bundle_comes_back_from_its_zip_as_it_was(model, tmp_path):
    pack(model, tmp_path / "drills.zip")
    again = unpack(tmp_path / "drills.zip", tmp_path / "out")
    assert (again.model_dump(), digest_of(again)) == (model.model_dump(), digest_of(model))


def test_a_folder_zipped_on_a_mac_or_on_windows_is_a_bundle(files, model, tmp_path):
    inside = {f"drills\\{name}": content for name, content in files.items()}
    archive = zipped({**inside, "__MACOSX/drills/._model.json": b"\0", "drills/.DS_Store": b"\0"})
    assert digest_of(unpack(archive, tmp_path)) == digest_of(model)


def test_the_digest_follows_the_weights_and_not_the_words(model, tmp_path):
    assert digest_of(write_bundle(tmp_path / "renamed", name="other", description="New.")) == digest_of(model)
    assert digest_of(write_bundle(tmp_path / "retrained", chosen=1)) != digest_of(model)


def link(name):
    member = ZipInfo(name)
    member.external_attr = 0o120777 << 16
    return member


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"../out.json": "{}"}, "leads out"),
        ({"a\\..\\..\\out.json": "{}"}, "leads out"),
        ({"/out.json": "{}"}, "leads out"),
        ({"C:/out.json": "{}"}, "leads out"),
        ({link("out.json"): ".."}, "is a link"),
        ({"x" * 300: ""}, "too long"),
        ({f"./{MANIFEST}": "{}"}, "same path"),
        ({f"{MANIFEST}/inner.json": "{}"}, "same path"),
        ({f"{number}.json": "{}" for number in range(60)}, "more than 50 files"),
        ({"weights.pt": pickle.dumps({})}, "pickle"),
        ({"archive/data.pkl": pickle.dumps({})}, "pickle"),
        ({WEIGHTS: pickle.dumps(list(range(99)))}, "pickle"),
        ({"hubconf.py": "print()"}, "neither JSON nor safetensors"),
        ({"detector/config.json": '{"auto_map": {"AutoModel": "mine.Model"}}'}, "never runs"),
        ({MANIFEST: "[" * 100_000}, "not JSON"),
        ({MANIFEST: "[]"}, "not a JSON object"),
        ({WEIGHTS: None}, "needs labels and weights"),
        ({MANIFEST: None}, "no readable model.json"),
    ],
)
def test_a_hostile_or_broken_archive_is_refused_with_its_cause(files, tmp_path, more, cause):
    archive = zipped({name: content for name, content in (files | more).items() if content is not None})
    with pytest.raises(OnsceneError, match=cause):
        unpack(archive, tmp_path / "in")
    assert [path.name for path in tmp_path.iterdir()] in ([], ["in"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"architecture": "os:system"}, "no architecture"),
        ({"format": 2}, "wrong at format"),
        ({"settings": {"epochs": -1}}, "epochs"),
        ({"labels": ["x" * 500]}, "a label must"),
        ({"description": "\0"}, "NUL"),
        ({"description": "\ud800"}, "not JSON"),
    ],
)
def test_a_manifest_that_cannot_be_kept_or_run_is_refused(files, tmp_path, change, cause):
    with pytest.raises(OnsceneError, match=cause):
        unpack(zipped({**files, MANIFEST: json.dumps(json.loads(files[MANIFEST]) | change)}), tmp_path)


def test_a_huge_expansion_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(BadArchive, match="times its own size"):
        unzip(zipped({"zeros": bytes(70_000_000)}), tmp_path)
    with pytest.raises(BadArchive, match="the limit is 1 MB"):
        unzip(zipped({"zeros": bytes(2_000_000)}), tmp_path, most_bytes=1_000_000)
    with pytest.raises(BadArchive, match="other than deflate"):
        unzip(zipped({"zeros": bytes(99)}, ZIP_BZIP2), tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_entry_that_understates_its_size_gets_no_further_than_that(tmp_path):
    lying = zipped({"zeros": bytes(1_000_000)}).getvalue().replace(struct.pack("<I", 1_000_000), struct.pack("<I", 9))
    with pytest.raises(BadArchive, match="damaged"):
        unzip(io.BytesIO(lying), tmp_path)
    assert (tmp_path / "zeros").stat().st_size <= 9


@given(st.data())
def test_a_damaged_archive_is_refused_or_gives_the_same_model(model, files, tmp_path_factory, data):
    damaged = bytearray(zipped(files).getvalue())
    damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    with suppress(OnsceneError):
        again = unpack(io.BytesIO(damaged), tmp_path_factory.mktemp("damaged"))
        assert again.model_dump() == model.model_dump()
        assert [path.read_bytes() for path in again.folder.glob("*.safetensors")] == [files[WEIGHTS]]
