"""Choosing some of a file's sheets."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from typing import TypeAlias

from cellrole_converters.errors import CellroleError

# Names, or positions from 0 among all worksheets, also the hidden and the empty ones. None chooses every sheet.
SheetChoice: TypeAlias = Collection[str | int] | None
_MOST_LISTED = 20


def is_chosen(sheets: SheetChoice, position: int, name: str) -> bool:
    """Tell whether the choice includes the sheet that has this position and name."""
    return sheets is None or name in sheets or position in sheets


def check_choice(sheets: SheetChoice, names_by_file: Iterable[Sequence[str]]) -> None:
    """Refuse a sheet that none of the files has, given each file's `Workbook.sheet_names`."""
    files = list(names_by_file)
    names = dict.fromkeys(name for each in files for name in each)
    most = max(map(len, files), default=0)
    for sheet in sheets or ():
        if isinstance(sheet, str) and sheet not in names:
            raise CellroleError(f"no sheet is named {sheet!r}; {_describe_names(sheet, list(filter(None, names)))}")
        if isinstance(sheet, int) and not 0 <= sheet < most:
            raise CellroleError(f"no sheet has the position {sheet}; positions run from 0 to {most - 1}")


def _describe_names(wanted: str, names: list[str]) -> str:
    if not names:
        return "a CSV or HTML file is one sheet without a name"
    if len(names) <= _MOST_LISTED:
        return f"the names are {', '.join(map(repr, names))}"
    nearest = get_close_matches(wanted, names, _MOST_LISTED, cutoff=0)
    return f"the nearest of {len(names):,} names are {', '.join(map(repr, nearest))}"
