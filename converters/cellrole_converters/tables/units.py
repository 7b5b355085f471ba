"""Finding what a number format says of a stored number beside its value: a unit, a flag, or that it is a code."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.grammar.currencies import CURRENCY, is_code
from cellrole_converters.grammar.numerals import FLAG, numeral_of
from cellrole_converters.grammar.units import PER_CENT, PERCENT
from cellrole_converters.readers.number_formats.literals import Literals, literals_of
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.tables.table import empty_texts

SHOWN_AS_CODE = re.compile(r"0\d+|\(?\d+\)?[- ]\d+-\d+|\d+-\d+")
# Neither the power in m² nor a measure in brackets is a flag.
_FLAGS = re.compile(rf"(?!(?<=[^\W\d])[²³]){FLAG}(?<!\([gmtlLhs]\))(?<!\([kcm][gml]\))|[<>≤≥~≈]=?|^\s*[reEP#^]\s*$")
_CURRENCY = re.compile(CURRENCY)
_SIGNS = " \xa0\u202f()-−–+△▲▼,.:;'"
_BEYOND_GENERAL = re.compile(r"[^-+\d.,E\n]")


class Meaning(NamedTuple):
    """What one format code says. A flag is a footnote mark or a letter such as the `p` of provisional."""

    unit: str = ""
    is_flagged: bool = False
    is_code: bool = False


class Formats(NamedTuple):
    """The meanings of some cells' formats, with one element for each cell."""

    units: NDArray[np.object_]
    is_flagged: NDArray[np.bool_]
    is_code: NDArray[np.bool_]


def read_formats(sheet: Sheet, cells: Indices) -> Formats:
    """Read the formats of these cells, which all store numbers."""
    formats = Formats(empty_texts(len(cells)), np.zeros(len(cells), bool), np.zeros(len(cells), bool))
    for code, chosen in _by_format_code(sheet, cells):
        if any(meaning := _meaning(code)):
            formats.units[chosen], formats.is_flagged[chosen], formats.is_code[chosen] = meaning
        if not code:  # HTML and ods files may save only the shown text
            texts = sheet.texts[cells[chosen]].tolist()
            if _BEYOND_GENERAL.search("".join(texts)):
                formats.units[chosen] = [numeral.unit if numeral else "" for numeral in map(numeral_of, texts)]
        elif _may_show_code(code):
            texts = sheet.texts[cells[chosen]].tolist()
            formats.is_code[chosen] |= np.array([SHOWN_AS_CODE.fullmatch(text) is not None for text in texts])
    return formats


def _by_format_code(sheet: Sheet, cells: Indices) -> list[tuple[str, slice | NDArray[np.bool_]]]:
    """Give each format code that the cells have, with an index that picks those cells."""
    style_ids = sheet.style_ids[cells]
    styles_by_code = defaultdict(list)
    for style_id in set(style_ids.tolist()):
        styles_by_code[sheet.styles[style_id].number_format].append(style_id)
    if len(styles_by_code) == 1:
        return [(code, slice(None)) for code in styles_by_code]
    positions = np.zeros(len(sheet.styles), np.intp)
    for position, styles in enumerate(styles_by_code.values()):
        positions[styles] = position
    of_cells = positions[style_ids]
    return [(code, of_cells == position) for position, code in enumerate(styles_by_code)]


def _may_show_code(code: str) -> bool:
    """Tell whether a format pads with zeros or puts a hyphen between digits, as for postcodes and phone numbers."""
    return "00" in code.partition(".")[0] or "#-#" in code.replace("\\", "")


@lru_cache(maxsize=1024)
def _meaning(code: str) -> Meaning:
    """Read a format code. In `0.0,,"M"` the M is no unit, since the stored number is not in millions."""
    sections = literals_of(code)
    if not sections:  # a format such as "np" shows a word in place of any number
        return Meaning(is_flagged=any(map(str.isalpha, "".join(re.findall('"[^"]*"', code)))))
    section = next((each for each in sections if not each.is_scaled), sections[0])
    before, after = (_FLAGS.sub("", text) for text in (section.before, section.after))
    is_flagged = (before, after) != (section.before, section.after)
    before, after = before.strip(_SIGNS), after.strip(_SIGNS)
    if section.is_percentage:
        return Meaning(PERCENT, is_flagged)
    if section.is_scaled:
        currencies = [*filter(is_code, f"{before} {after}".split()), *_CURRENCY.findall(f"{before} {after}"), ""]
        return Meaning(currencies[0], is_flagged)
    if _is_prefix_of_code(before, section):
        return Meaning(is_code=True)
    unit = " ".join(filter(None, (before, after)))
    return Meaning(PER_CENT if unit == PERCENT else unit, is_flagged)


def _is_prefix_of_code(before: str, section: Literals) -> bool:
    """Tell whether letters begin a code, as in `"INV-"0000`. An amount has a currency, decimals or thousands."""
    return any(map(str.isalpha, before)) and not (section.is_amount or _CURRENCY.fullmatch(before))
