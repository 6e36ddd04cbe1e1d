"""A trained model's card. It names no clip, because every team can read it."""

from collections.abc import Sequence

from ml.model import Card, Measurement
from ml.training.examples import Example
from ml.training.metrics import NOTHING, Epoch, Metrics

FEW_EXAMPLES = 30  # in a test part; with fewer, a single example moves the accuracy by more than three points


def trained_card(data_name: str, examples: Sequence[Example], parts: list[str], epochs: list[Epoch]) -> Card:
    recordings = len({example.source for example in examples})
    caveats = ["It labels the whole scene, and does not find people."]
    if all(example.label.casefold() != NOTHING for example in examples):
        caveats.append("It gives one of its labels to any footage, even when none of them applies.")
    return Card(
        measurements=[],
        caveats=caveats,
        not_measured=["Accuracy is not measured: the data set has no test part."],
        parts=[*parts, f"Trained on {data_name}: {len(examples)} examples from {recordings} recordings."],
        epochs=epochs,
    )


def measured_card(card: Card, labels: Sequence[str], metrics: Metrics, measured_on: str) -> Card:
    figure = f"{metrics['accuracy']:.0%} correct ({metrics['correct']} of {metrics['examples']})"
    measurements = [Measurement(label="all labels", measured_on=measured_on, clips=metrics["examples"], figure=figure)]
    for each in metrics["labels"]:
        precision = "never given" if each["precision"] is None else f"precision {each['precision']:.0%}"
        figure = f"recall {each['recall']:.0%}, {precision}, F1 {each['f1']:.2f}"
        measurements.append(
            Measurement(label=each["label"], measured_on=measured_on, clips=each["examples"], figure=figure)
        )
    caveats, not_measured = list(card["caveats"]), [f"Footage unlike {measured_on}."]
    tested = metrics["confusion"]["rows"]
    if metrics["examples"] < FEW_EXAMPLES:
        caveats.append(f"With only {metrics['examples']} test examples, its accuracy is a rough figure.")
    if unknown := [label for label in tested if label not in labels]:
        caveats.append(f"It was not trained on {', '.join(unknown)}, so those test examples count as wrong.")
    if untested := [label for label in labels if label not in tested]:
        not_measured.append(f"Labels with no test example: {', '.join(untested)}.")
    return {
        **card,
        "measurements": measurements,
        "caveats": caveats,
        "not_measured": not_measured,
        "evaluation": metrics,
    }
