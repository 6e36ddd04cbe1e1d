import shutil
from collections import Counter
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.errors import BadDataSet
from ml.training.datasets import read_data_set, require_enough
from ml.training.examples import Example
from ml.training.sources import split_by_source
from tests.clips import write_clip


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("footage") / "a.mp4", size=(32, 32), fps=1).read_bytes()


@pytest.fixture
def lay_out(tmp_path, footage):
    """Writes distinct clips of 30 s, and any other files, into one folder."""
    numbers = count()

    def write(*clips, texts=None):
        files = {name: footage + b"\0\0\0\x0cfree" + next(numbers).to_bytes(4) for name in clips}
        for name, content in (files | (texts or {})).items():
            path = tmp_path / "set" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "set"

    return write


@pytest.fixture
def read(tmp_path):
    return lambda path: read_data_set(path, tmp_path / "scratch")


def named(examples):
    return sorted((example.label, example.path.name) for example in examples)


def zipped(folder):
    return Path(shutil.make_archive(str(folder), "zip", folder.parent, folder.name))


@pytest.mark.parametrize("pack", [Path, zipped])
@pytest.mark.parametrize(
    "place", ["{part}/{label}", "{label}/{part}", "clips/{Part}/videos/{label}", "{part}/{label}/{part}day"]
)
def test_train_and_test_folders_are_found_wherever_they_are(lay_out, read, place, pack):
    clips = [
        place.format(part=part, Part=part.title(), label=label) + f"/{part}.mp4"
        for part in ("train", "test")
        for label in ("cpr", "rest")
    ]
    data = read(pack(lay_out(*clips, texts={"README.txt": "Ours", ".DS_Store": "", "__MACOSX/cpr/a.mp4": ""})))
    assert named(data.train) == [("cpr", "train.mp4"), ("rest", "train.mp4")]
    assert named(data.test) == [("cpr", "test.mp4"), ("rest", "test.mp4")]
    assert (data.name, data.skipped) == ("set", [])


def test_without_parts_everything_trains_and_what_cannot_be_used_is_listed(lay_out, read):
    data = read(lay_out("training/a.mp4", "real/b.MOV", "loose.mp4", texts={"real/c.mp4": ""}))
    assert (named(data.train), data.test) == ([("real", "b.MOV"), ("training", "a.mp4")], [])
    assert {each.name: each.cause for each in data.skipped} == {
        "loose.mp4": "It is not in a label's folder.",
        "real/c.mp4": "The file is empty.",
    }


@pytest.mark.parametrize(("other", "tested"), [("train", "val.mp4"), ("test", "test.mp4")])
def test_a_validation_folder_is_the_test_part_if_there_is_no_other(lay_out, read, other, tested):
    data = read(lay_out("val/cpr/val.mp4", f"{other}/cpr/{other}.mp4"))
    assert (named(data.test), len(data.train)) == ([("cpr", tested)], 1)


@pytest.mark.parametrize(
    ("start", "tested"), [("", "01"), ("lists", "01"), ("lists/testlist02.txt", "02"), ("lists/trainlist01.txt", "01")]
)
def test_ucf101_lists(lay_out, read, start, tested):
    one, two = (f"HandStand/v_HandStand_g0{group}_c01" for group in (1, 2))
    lists = {
        "lists/classInd.txt": "1 HandStand\r\n",
        "lists/trainlist01.txt": f"{two}.avi 1\r\nHandStand/v_HandStand_g03_c01.avi 1\r\n",
        "lists/testlist01.txt": f"{one}.avi\r\n",
        "lists/trainlist02.txt": f"{one}.avi 1\r\nHandStand/v_HandStand_g03_c01.avi 1\r\n",
        "lists/testlist02.txt": f"{two}.avi\r\n",
    }
    clips = [f"UCF-101/{name}.mp4".replace("/HandStand/", "/Handstand/") for name in (one, two)]
    data = read(lay_out(*clips, texts=lists) / start)
    assert (named(data.test), len(data.train)) == ([("HandStand", f"v_HandStand_g{tested}_c01.mp4")], 1)
    assert [each.cause for each in data.skipped] == ["The file is missing."]


def test_hmdb51_lists_and_its_recordings_across_labels(lay_out, read):
    marks = {
        "brush_hair": {"April_09": 1, "My_Film_(2)": 1, "Unused": 0},
        "run": {"My_Film_(2)": 2, "April": 2},
    }
    names = {(label, film): f"{film}_{label}_u_nm_np1_ba_goo_0.avi" for label in marks for film in marks[label]}
    lists = {
        f"splits/{label}_test_split1.txt": "".join(f"{names[label, film]} {n} \n" for film, n in films.items())
        for label, films in marks.items()
    }
    data = read(lay_out(*(f"videos/{label}/{name}" for (label, _), name in names.items()), texts=lists))
    assert [(e.label, e.source) for e in data.train] == [("brush_hair", "april_09")]
    assert sorted(e.source for e in data.test) == ["april", "my_film_(2)"]
    assert [each.name for each in data.skipped] == ["brush_hair/" + names["brush_hair", "My_Film_(2)"]]


def test_a_recording_in_the_test_part_never_trains(lay_out, read):
    folder = lay_out("test/a/v_A_g01_c01.mp4", "train/a/v_A_g01_c02.mp4", "train/b/v_B_g01_c01.mp4")
    shutil.copy(folder / "test/a/v_A_g01_c01.mp4", folder / "train/b/copy.mp4")
    data = read(folder)
    assert named(data.train) == [("b", "v_B_g01_c01.mp4")]
    assert sorted(each.name for each in data.skipped) == ["train/a/v_A_g01_c02.mp4", "train/b/copy.mp4"]


SAVED = {
    "plain": "file,label,start,end\nclips/ü.mp4,cpr,1.5,4\nclips/ü.mp4,rest,5,\nb.mp4,cpr,,\n",
    "German": "\ufeffÜbung;;;\r\n;;;\r\nFILE;Label;Start (s);End (s)\r\nclips\\ü.mp4;cpr;1,500;4,0\r\n;;;\r\n"
    "CLIPS\\Ü.MP4;rest;5;\r\nb.mp4;CPR.;NA;NA\r\n",
    "quoted commas": 'sep=,\nfile,label,start,end\nclips/ü.mp4,cpr,"1,5",4\nclips/ü.mp4,rest,5\nb.mp4,cpr',
    "tabs": "notes\tend_s\tstart_s\tclass\tfile name\n\t4\t1.5\tcpr\tü.mp4\na, b\t\t5\trest\tü\n\t\t\tcpr\tb.mp4",
    "clocks": "file, label, start, end\nclips/ü.mp4, cpr , 0:01.5, 00:00:04\nclips/ü.mp4, rest, 5 s, -\nb.mp4, cpr",
    "no header": "Our clips\nclips/u\u0308.mp4,cpr,1.5,4\nclips/ü.mp4,rest,5\nb.mp4,cpr\nb.mp4,cpr\n",
    "full paths": "path,label,start,end\nD:\\x\\clips\\ü.mp4,cpr,1.5,4\n/x/clips/ü.mp4,rest,5,\nD:\\x\\b.mp4,cpr,,\n",
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("start", ["", "list.csv"])
def test_a_csv_reads_the_same_however_it_was_saved(lay_out, read, way, start):
    data = read(lay_out("clips/ü.mp4", "b.mp4", texts={"list.csv": SAVED[way]}) / start)
    assert [(e.path.name, e.label, e.start_s, e.end_s) for e in data.train] == [
        ("ü.mp4", "cpr", 1.5, 4),
        ("ü.mp4", "rest", 5, None),
        ("b.mp4", "cpr", 0, None),
    ]
    assert data.train[0].source == data.train[1].source != data.train[2].source
    assert not data.skipped


def test_a_csv_gives_parts_and_recordings(lay_out, read):
    text = "file,label,split,recording\na.mp4,x,Train,drill\nb.mp4,x,TEST,Drill\nc.mp4,x,,\ntest/d.mp4,x,,\n"
    data = read(lay_out("a.mp4", "b.mp4", "c.mp4", "test/d.mp4", texts={"list.csv": text}))
    assert (named(data.train), named(data.test)) == ([("x", "c.mp4")], [("x", "b.mp4"), ("x", "d.mp4")])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gone/a.mp4,x,,", "missing"),
        ("a.mp4,,,", "no label"),
        ("a.mp4,x,soon,", '"soon" is not a time'),
        ("a.mp4,x,NaN,4", "not a time"),
        ("a.mp4,x,-1,", "not a time"),
        ("a.mp4,x,4,2", "not after"),
        ("a.mp4,x,1:00,", "lasts 30.0 s"),
        ("a.mp4,x,1,5,2,5", "too many cells"),
        ("same.mp4,x,,", "could be one/same.mp4 or two/same.mp4"),
    ],
)
def test_a_bad_line_is_skipped_with_its_number(lay_out, read, line, cause):
    text = f"file,label,start,end\na.mp4,x,,\n{line}\n"
    data = read(lay_out("a.mp4", "one/same.mp4", "two/same.mp4", texts={"list.csv": text}))
    (skipped,) = data.skipped
    assert len(data.train) == 1 and "line 3" in skipped.name and cause in skipped.cause


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file;label;start\na.mp4;x;1,250\n", "line 2: 1,250 could be 1.250 or 1250"),
        ("file,label,start_frame,end_frame\na.mp4,x,1,20\n", "start_frame"),
        ("file,label,start (ms),end (ms)\na.mp4,x,1,20\n", "in seconds"),
        ("file,label\nü.mp4,x\n".encode("cp1252"), "UTF-8"),
        ("what,when\na.mp4,x\n", "no header row"),
        ("file,label\ngone.mp4,x\n", "gone.mp4 .* missing"),
    ],
)
def test_a_csv_that_cannot_be_trusted_is_refused(lay_out, read, content, cause):
    with pytest.raises(BadDataSet, match=cause):
        read(lay_out("a.mp4", texts={"list.csv": content}) / "list.csv")


def test_a_list_in_a_zip_reaches_nothing_outside_it(lay_out, read, tmp_path, footage):
    (tmp_path / "other.mp4").write_bytes(footage)
    text = f"file,label\na.mp4,x\n{tmp_path}/other.mp4,x\n../../../other.mp4,x\n"
    data = read(zipped(lay_out("a.mp4", texts={"list.csv": text})))
    assert (named(data.train), len(data.skipped)) == ([("x", "a.mp4")], 2)


@pytest.mark.parametrize("clips", [("a.mp4", "b.mp4"), ("train/a.mp4", "test/b.mp4")])
def test_clips_without_labels_are_refused(lay_out, read, clips):
    with pytest.raises(BadDataSet, match="a folder of clips for each label"):
        read(lay_out(*clips))


def examples_of(pairs):
    return [Example(Path(f"{n}.mp4"), str(label), str(source)) for n, (label, source) in enumerate(pairs)]


@pytest.mark.parametrize(("labels", "cause"), [("", "none"), ("aaa", 'only "a"'), ("aab", '"b" has 1')])
def test_too_few_examples_are_refused(labels, cause):
    with pytest.raises(BadDataSet, match=cause):
        require_enough(examples_of(zip(labels, count())))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12))), st.floats(0, 1), st.integers(0, 9))
def test_a_split_keeps_recordings_whole_and_every_label_in_training(pairs, share, seed):
    examples = examples_of(pairs)
    kept, held = split_by_source(examples, share, seed)
    assert Counter(kept + held) == Counter(examples)
    assert not {e.source for e in kept} & {e.source for e in held}
    assert {e.label for e in kept} == {e.label for e in examples}
    assert set(split_by_source(examples[::-1], share, seed)[1]) == set(held)


def test_a_split_holds_out_its_share_of_each_label():
    examples = examples_of([("a", n // 2) for n in range(40)] + [("b", 100 + n // 3) for n in range(6)])
    assert Counter(e.label for e in split_by_source(examples, 0.2)[1]) == {"a": 8, "b": 3}
    assert split_by_source(examples, 0.2, seed=1) != split_by_source(examples, 0.2, seed=2)
