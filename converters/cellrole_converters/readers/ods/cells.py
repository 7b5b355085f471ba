"""The value, text and formula of one cell."""

import re
from collections.abc import Iterator
from math import isfinite
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from cellrole_converters.readers.iso_moments import iso_value
from cellrole_converters.readers.markup import attributes, is_true, to_number
from cellrole_converters.readers.ods.names import CALC, OFFICE, TABLE, TEXT
from cellrole_converters.readers.values import BOOLEANS, ShownValue, Value, error_value, time_value
from cellrole_converters.sheet import AttachmentKind, Flag, Kind

_PARAGRAPHS = (TEXT + "p", TEXT + "h")
_WHITE_SPACE = {TEXT + "s": " ", TEXT + "tab": "\t", TEXT + "line-break": "\n"}
_TYPE, _NUMBER, _CALC_TYPE, _FORMULA = OFFICE + "value-type", OFFICE + "value", CALC + "value-type", TABLE + "formula"
_FOLDED_LINE = re.compile(r"[ \t]*\n[ \t][ \t\n]*")  # in indented XML, where it means one space
_ERROR = re.compile(r"#(?:N/A|NAME\?|[A-Z/0]+!)|Err:\d+")
_REFERENCE = re.compile(r"""("[^"]*")|\[\$?((?:'[^']*')*+[^.\]\[']*)\.([^:\]\[]*)(?::[^.\]\[]*\.([^\]\[]*))?\]|;""")
_MOST_SPACES = 255  # that one element stands for
_NO_FLAGS = Flag(0)

Run: TypeAlias = tuple[str, str | None]  # a piece of text and the name of its style


class CellValue(NamedTuple):
    """What one cell element holds, before its repeats are spelled out."""

    value: Value
    flags: Flag
    formula: str  # in Excel's notation
    runs: list[Run]  # only of rich text


def read_content(cell: Element) -> CellValue | None:
    """Read a cell element, and give None if it is empty."""
    kind, formula = cell.get(_TYPE), cell.get(_FORMULA)
    if not (kind or formula or len(cell)):
        return None
    paragraphs = [child for child in cell if child.tag in _PARAGRAPHS]
    flags = _NO_FLAGS
    runs: list[Run] = []
    if len(paragraphs) == 1 and not len(paragraphs[0]) and "\n" not in (paragraphs[0].text or ""):
        text = paragraphs[0].text or ""
    else:
        runs = [run for paragraph in paragraphs for run in (("\n", None), *_runs(paragraph)) if run[0]][1:]
        text = "".join([piece for piece, _ in runs])
        for tag, flag in ((TEXT + "a", Flag.HYPERLINK), (TEXT + "span", Flag.RICH_TEXT)):
            if any(paragraph.find(".//" + tag) is not None for paragraph in paragraphs):
                flags |= flag
        if not flags & Flag.RICH_TEXT:
            runs = []
    formula = _excel_notation(formula) if formula else ""
    if cell.get(_CALC_TYPE) == "error" or (formula and _ERROR.fullmatch(text)):
        return CellValue(error_value(text or "#N/A"), flags, formula, runs)
    try:
        value = _value(cell, kind, text)
    except (ValueError, OverflowError):
        value = text
    if formula and not kind and not paragraphs:
        value = formula
    return None if isinstance(value, str) and not value.strip() else CellValue(value, flags, formula, runs)


def read_attachments(cell: Element) -> Iterator[tuple[AttachmentKind, str]]:
    """Yield a cell element's comment and the targets of its links."""
    for child in cell:
        if child.tag == OFFICE + "annotation":
            lines = ("".join([text for text, _ in _runs(paragraph)]) for paragraph in child.iter(TEXT + "p"))
            yield AttachmentKind.COMMENT, "\n".join(lines)
        elif len(child):
            yield from ((AttachmentKind.LINK, attributes(link).get("href", "")) for link in child.iter(TEXT + "a"))


def _value(cell: Element, kind: str | None, text: str) -> Value:
    shown = text.strip() if text.strip("# ") else ""  # a column that was too narrow is saved as ###
    if kind in ("float", "percentage", "currency"):
        number = float(cell.get(_NUMBER, ""))
        if number in (0, 1) and shown == BOOLEANS[int(number)].text:  # as LibreOffice converts Excel's
            return BOOLEANS[int(number)]
        return ShownValue(Kind.NUMBER, number, shown) if shown and isfinite(number) else number
    if kind == "boolean":
        value = BOOLEANS[is_true(cell.get(OFFICE + "boolean-value"))]
    elif kind in ("date", "time"):
        value = iso_value(cell.get(f"{OFFICE}{kind}-value", ""))
        if shown and kind == "time":
            return time_value(value.number, shown)
    else:
        return text or cell.get(OFFICE + "string-value", "")
    return value._replace(text=shown) if shown else value


def _runs(element: Element, style_name: str | None = None) -> Iterator[Run]:
    """Yield the text of a paragraph, piece by piece. The innermost span gives a piece its style."""
    first = element.text or ""
    yield _FOLDED_LINE.sub(" ", first.lstrip() if _FOLDED_LINE.match(first) else first), style_name
    for child in element:
        if child.tag in _WHITE_SPACE:
            yield (
                _WHITE_SPACE[child.tag] * int(max(0, min(to_number(child.get(TEXT + "c"), 1), _MOST_SPACES))),
                style_name,
            )
        elif child.tag.startswith(TEXT) and child.tag not in (TEXT + "note", TEXT + "ruby-text"):
            yield from _runs(child, child.get(TEXT + "style-name", style_name))
        yield _FOLDED_LINE.sub(" ", child.tail or ""), style_name


def _excel_notation(formula: str) -> str:
    """`of:=SUM([.A1:.A3];[$Costs.B2])` becomes `=SUM(A1:A3,Costs!B2)`."""

    def rewrite(match: re.Match[str]) -> str:
        string, sheet, first, last = match.groups()
        if first is None:
            return string or ","
        return (f"{sheet}!" if sheet else "") + first + (f":{last}" if last else "")

    return "=" + _REFERENCE.sub(rewrite, re.sub(r"^(\w+:)?=?", "", formula))
