"""A form made from any class of settings."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from pydantic import ValidationError

from ml.settings import Settings


class ListField(forms.CharField):
    """Phrases, one on each line, or numbers with commas between them."""

    def __init__(self, *, of_text: bool, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": 6}) if of_text else None, **options)
        self._of_text = of_text
        self.help_text = f"{self.help_text} {'One on each line.' if of_text else 'Separated by commas.'}".strip()

    def prepare_value(self, value: Any) -> Any:
        return ("\n" if self._of_text else ", ").join(map(str, value)) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        parts = re.split("\n" if self._of_text else ",", super().to_python(value) or "")
        return [part.strip() for part in parts if part.strip()]


class SettingsForm(forms.Form):
    """Once it is valid, `settings` holds the instance. Show it with catalog/fields.html."""

    settings: Settings

    def __init__(
        self, kind: type[Settings], data: Any = None, initial: Mapping[str, Any] | None = None, prefix: str = "set"
    ) -> None:
        """`initial` must be valid. What it leaves out starts at the default, or at the value of the preset in it."""
        super().__init__(data, initial=kind.model_validate(dict(initial or {})).model_dump(mode="json"), prefix=prefix)
        schema = kind.model_json_schema()
        self._kind = kind
        self.fields = {name: _field(each, schema.get("$defs", {})) for name, each in schema["properties"].items()}

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.settings = self._kind.model_validate(self.cleaned_data)
        except ValidationError as error:
            for cause in error.errors():
                words = cause["msg"].removeprefix("Value error, ")
                self.add_error(str(cause["loc"][0]) if cause["loc"] else None, f"{words[:1].upper()}{words[1:]}.")


def _field(schema: dict[str, Any], named: dict[str, Any]) -> forms.Field:
    kinds = [named[each["$ref"].split("/")[-1]] if "$ref" in each else each for each in schema.get("anyOf", [schema])]
    optional, kind = any(each.get("type") == "null" for each in kinds), kinds[0]
    words = {"label": schema.get("title"), "help_text": schema.get("description", "")}
    if "enum" in kind or "const" in kind:
        values = {str(value): value for value in kind.get("enum", [kind.get("const")])}
        choices = [("", "None")] * optional + [(text, text) for text in values]
        return forms.TypedChoiceField(
            choices=choices, coerce=values.get, empty_value=None, required=not optional, **words
        )
    match kind["type"]:
        case "boolean":
            return forms.BooleanField(required=False, **words)
        case "integer" | "number":
            number = forms.IntegerField if kind["type"] == "integer" else forms.FloatField
            return number(min_value=kind.get("minimum"), max_value=kind.get("maximum"), required=not optional, **words)
        case "array":
            return ListField(of_text=kind.get("items", {}).get("type") == "string", required=False, **words)
        case _:
            return forms.CharField(required=False, empty_value=None if optional else "", **words)
