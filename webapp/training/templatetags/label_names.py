from django import template

from ml.training.metrics import NOTHING
from webapp.analyses.labels import event_name

register = template.Library()


@register.filter
def named(label: str) -> str:
    return "Nothing" if label == NOTHING else event_name(label)
