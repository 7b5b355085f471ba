"""Reading a user's example rows."""

from collections import defaultdict
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from cellrole_converters.datasets.schemas.wanted import Wanted
from cellrole_converters.defusing import undefuse
from cellrole_converters.errors import CellroleError
from cellrole_converters.grammar.periods import period_of
from cellrole_converters.labels import name_of
from cellrole_converters.readers import read_workbook
from cellrole_converters.readers.files import File
from cellrole_converters.sheet import Kind
from cellrole_converters.tables.settings import setting_texts

MOST_EXAMPLES = 200


class Example(NamedTuple):
    """One row of the example."""

    number: int  # of its row in the file
    values: tuple[Wanted, ...]


class Examples(NamedTuple):
    """The example file."""

    file: str  # as messages call it
    stem: str
    names: list[str]
    rows: list[Example]


def read_examples(file: File) -> Examples:
    """Read the wanted columns and their rows from any spreadsheet. A title may stand above them."""
    try:
        sheets = read_workbook(file).sheets
    except CellroleError as error:
        raise CellroleError(f"{name_of(file)}: {error}") from None
    rows = defaultdict[int, dict[int, str]](dict)
    for sheet in sheets[:1]:
        if len(sheet.filled_rows()) > MOST_EXAMPLES + 1:
            raise CellroleError(f"{name_of(file)}: has more than {MOST_EXAMPLES} rows; a few are enough")
        texts = np.where(
            sheet.kinds == Kind.DATE, np.array(setting_texts(sheet, np.arange(len(sheet))), object), sheet.texts
        )
        for row, column, text in zip(sheet.rows.tolist(), sheet.columns.tolist(), texts, strict=True):
            rows[row + 1][column] = " ".join(undefuse(text).split())
    width = max(map(len, rows.values()), default=0)
    top = next((number for number, row in rows.items() if 2 * len(row) > width), 0)
    header = rows.pop(top, {})
    below = {number: row for number, row in rows.items() if number > top}
    if not below:
        raise CellroleError(f"{name_of(file)}: needs a row with the columns' names, and example rows below it")
    if unnamed := next((number for number, row in below.items() if not row.keys() <= header.keys()), None):
        raise CellroleError(f"{name_of(file)}: row {unnamed} has a value in a column without a name")
    if any(not Wanted(name).is_text and not period_of(name) for name in header.values()):
        raise CellroleError(f"{name_of(file)}: row {top} must hold the columns' names, and not values")
    if len({name.casefold() for name in header.values()}) < len(header):
        raise CellroleError(f"{name_of(file)}: two columns have the same name")
    examples = [Example(number, tuple(Wanted(row.get(at, "")) for at in header)) for number, row in below.items()]
    return Examples(name_of(file), PurePath(file.name).stem, list(header.values()), examples)
