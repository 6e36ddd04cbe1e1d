"""Setting text in any script, with Typst. Text reaches it as JSON, so it is never read as markup."""

import json
import unicodedata
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import typst
from fontTools.ttLib import TTFont, TTLibError

FONT_PACKAGES = ("fontpkg_noto_sans", "fontpkg_noto_sans_arabic", "noto_cjk_sans_otc")
# Tried in this order; the first has Latin, Greek, Cyrillic and Devanagari. Typst then tries the machine's own fonts.
FAMILIES = ("Noto Sans", "Noto Sans Arabic", "Noto Sans CJK SC")
VARIATION_SELECTORS = range(0xFE00, 0xFE10)


def typeset(source: str, data: Any, output: Literal["pdf", "png"], images: Mapping[str, bytes] | None = None) -> bytes:
    """In `source`, `data` is the given value, and `stand-ins` says whether a character had to be shown by its code."""
    printable = _printable(data)
    head = "#let (data, families, stand-ins) = json(bytes(sys.inputs.given))\n#set text(font: families)\n"
    given = json.dumps([printable, FAMILIES, json.dumps(printable) != json.dumps(data)])
    with TemporaryDirectory() as folder:  # Typst can read nothing outside it
        for name, content in {"main.typ": (head + source).encode(), **(images or {})}.items():
            Path(folder, name).write_bytes(content)
        compiler = typst.Compiler(Path(folder, "main.typ"), Path(folder), _fonts(), sys_inputs={"given": given})
        document = compiler.compile(format=output, ppi=72)
    assert isinstance(document, bytes)
    return document


def _printable(value: Any) -> Any:
    """Typst would draw an empty box for a character that no font has, and say nothing."""
    if isinstance(value, str):
        return "".join(letter if _can_print(letter) else f"[U+{ord(letter):04X}]" for letter in value)
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return value


@cache
def _can_print(letter: str) -> bool:
    category = unicodedata.category(letter)
    if letter in "\n\r\t" or category == "Cf" or ord(letter) in VARIATION_SELECTORS:
        return True  # these guide the layout, and have no shape of their own
    likeliest_first = sorted(_fonts().fonts(), key=lambda font: font.family not in FAMILIES)
    return category != "Cc" and any(ord(letter) in _characters(font.path, font.index) for font in likeliest_first)


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_embedded_fonts=False, font_paths=[str(files(package)) for package in FONT_PACKAGES])


@cache
def _characters(path: str, index: int) -> frozenset[int]:
    try:
        with TTFont(path, fontNumber=index, lazy=True) as font:
            return frozenset(font.getBestCmap() or ())
    except (TTLibError, OSError):
        return frozenset()
