import pytest

from ml.calibration import read_calibration
from ml.errors import BadOptions

ZONE = '{"zones": [{"name": "Böschung", "pixels": [[0, 0], [9.5, 0], [0, 9]]}]}'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ZONE.replace("9.5", "9,5").encode(), "pixels.2: .* decimals with a point"),
        (ZONE.replace("9.5", '"9,5"').encode(), "decimals with a point"),
        (f"North gate\n{ZONE}".encode(), "line 1, column 1.* no title"),
        (b"x;y;east;north\n1;2;3;4\n", "is not JSON"),
        (ZONE.encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_calibration_file_in_another_form_is_refused_with_what_to_change(tmp_path, content, cause):
    (tmp_path / "gate.json").write_bytes(content)
    with pytest.raises(BadOptions, match=cause):
        read_calibration(tmp_path / "gate.json")
