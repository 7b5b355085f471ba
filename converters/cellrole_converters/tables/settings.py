"""Reading the values of settings such as `Site: Weir`. They are of mixed kinds, and so are given as text."""

import numpy as np

from cellrole_converters.sheet import Indices, Kind, Sheet
from cellrole_converters.structure import NO_CELL
from cellrole_converters.tables.table import Column, Type


def setting_texts(sheet: Sheet, cells: Indices) -> list[str]:
    """Give each cell as it is shown, but dates in ISO form, and plain numbers with all their digits."""
    texts = []
    for cell in cells.tolist():
        text, kind, number = sheet.texts[cell].strip(), sheet.kinds[cell], sheet.numbers[cell]
        if cell == NO_CELL:
            text = ""
        elif kind == Kind.DATE:
            (text,) = Column("", Type.DATETIME if number % 1 else Type.DATE, np.array([number])).texts()
        elif kind == Kind.NUMBER and not text.strip("0123456789.,-() ") and not _is_code(text):
            text = str(number).removesuffix(".0")
        texts.append(text)
    return texts


def _is_code(text: str) -> bool:
    """Tell whether a number's format shows it as a postcode or a telephone number."""
    return (text.isdigit() and text[0] == "0" and len(text) > 1) or "-" in text[1:]
