import pytest

from ml.actions.posture import paper_label


@pytest.mark.parametrize(
    ("speed_kmh", "trunk_deg", "label"),
    [
        (7.1, 10, "running"),
        (6.9, None, "walking"),
        (1.1, 10, "walking"),
        (0.9, 66, "standing"),
        (0.9, 114, "standing"),
        (0.9, 64, "lying"),
        (0.0, 116, "lying"),
        (0.5, None, "unknown"),
        (None, 90, "unknown"),
    ],
)
def test_the_papers_four_rules(speed_kmh, trunk_deg, label):
    assert paper_label(speed_kmh, trunk_deg) == label
