"""The functions that give tables."""

import warnings
from collections.abc import Iterator
from itertools import chain, islice
from numbers import Integral
from typing import get_args

import pandas as pd

from cellrole.assisting import Assistant
from cellrole.inputs import AnyPath, Content, Spreadsheets
from cellrole.lists import AnyList
from cellrole.problems import CellroleWarning, check_option, wrong_type
from cellrole.reading import FileReading, Sheets
from cellrole.results import NAMES, Keep, Shape, SheetResult, Table, names_to_keep
from cellrole_converters.corpus import OnError
from cellrole_converters.errors import CellroleError
from cellrole_converters.tables.frames import Names
from cellrole_converters.tables.table import DateOrder, DecimalSign, Spelling
from cellrole_converters.tables.turning import Orientation, oriented
from cellrole_converters.wording import some_of


def extract(
    paths: Spreadsheets,
    model: AnyPath | None = None,
    *,
    sheet: Sheets = None,
    labels: AnyList | None = None,
    hidden: bool = False,
    decimal: DecimalSign | None = None,
    dates: DateOrder | None = None,
    orientation: Orientation | None = None,
    encoding: str | None = None,
    assistant: str | Assistant | None = None,
    on_error: OnError = None,
) -> list[Table]:
    """Find every table in the given spreadsheets.

    Parameters
    ----------
    paths : path, bytes, open file, list of them, or dict
        Files, or folders to search. A dict gives names to bytes or open files, as in ``{"may.xlsx": data}``.
    model : path, default=None
        A model file, in place of the starter model.
    sheet : str, int or list of them, default=None
        The names of the sheets to read, or their positions from 0. None reads every visible sheet.
    labels : DataFrame, path, bytes or open file, default=None
        Labels such as `predict` gives. Their sheets follow them, and so do sheets of the same layout.
    hidden : bool, default=False
        Whether to take in hidden sheets.
    decimal : {"point", "comma"}, default=None
        The decimal sign, where text such as 1,234 leaves it open.
    dates : {"day-first", "month-first"}, default=None
        The order of a date's parts, where text such as 1/2/24 leaves it open.
    orientation : {"rows", "columns"}, default=None
        Where the sheets have their records. With "columns", each table is turned. None decides for each table.
    encoding : str, default=None
        That of CSV and HTML files which are not in Unicode. Without it, one is guessed and the table warns.
    assistant : str or Assistant, default=None
        A language model that labels the sheets in doubt. Their cells are sent to the server in OPENAI_BASE_URL.
    on_error : callable, default=None
        Is called with the error if a file or its labels cannot be used, and the other files go on.

    Returns
    -------
    tables : list of Table
        By file and sheet, and from the top of each sheet.

    Raises
    ------
    CellroleError
        If no file has a chosen sheet, or if a file or its labels cannot be used and there is no `on_error`.

    Warns
    -----
    CellroleWarning
        If a table is found but cannot be given. Each table has its own `warnings` too, which are not raised.

    Examples
    --------
    >>> for table in cellrole.extract("reports", sheet="Sales"):
    ...     print(table.file, table.range)
    february.xlsx A3:C8
    january.xlsx A3:C8
    march.xlsx A3:D8
    """
    spelling, tables = _spelling(decimal, dates, orientation), []
    reading = FileReading(paths, model, sheet, labels, hidden, encoding, on_error)
    reading.ask(assistant)
    for result in _results(reading, spelling, orientation):
        tables += result.tables
        for warning in result.warnings:
            warnings.warn(f"{result.place}: {warning}", CellroleWarning, stacklevel=2)
    return tables


def extract_sheets(
    paths: Spreadsheets,
    model: AnyPath | None = None,
    *,
    sheet: Sheets = None,
    labels: AnyList | None = None,
    hidden: bool = False,
    decimal: DecimalSign | None = None,
    dates: DateOrder | None = None,
    orientation: Orientation | None = None,
    encoding: str | None = None,
    assistant: str | Assistant | None = None,
    on_error: OnError = None,
) -> Iterator[SheetResult]:
    """Read one sheet at a time, with its tables, its cells' roles and the cells that are in no table.

    The arguments are checked, open files are read and an assistant is asked at the call.
    A file on disk is read when its turn comes.

    Parameters
    ----------
    paths, model, sheet, labels, hidden, decimal, dates, orientation, encoding, assistant, on_error
        As for `extract`.

    Returns
    -------
    sheets : iterator of SheetResult
        One for each sheet that is not empty.

    Examples
    --------
    >>> (result,) = cellrole.extract_sheets("january.xlsx")
    >>> result.roles["A1"], len(result.tables)
    ('title', 1)
    """
    spelling = _spelling(decimal, dates, orientation)
    reading = FileReading(paths, model, sheet, labels, hidden, encoding, on_error)
    reading.ask(assistant)
    results = _results(reading, spelling, orientation)
    # Only reading can tell that no file has the sheet, so the first result does not wait to be asked for.
    return results if sheet is None else chain(list(islice(results, 1)), results)


def read_table(
    path: AnyPath | Content,
    sheet: str | int | None = None,
    *,
    table: int | None = None,
    shape: Shape = "wide",
    keep: Keep = None,
    names: Names = "sheet",
    model: AnyPath | None = None,
    labels: AnyList | None = None,
    decimal: DecimalSign | None = None,
    dates: DateOrder | None = None,
    orientation: Orientation | None = None,
    encoding: str | None = None,
    assistant: str | Assistant | None = None,
) -> pd.DataFrame:
    """Read the one table of a sheet, as `pandas.read_excel` would if it were told where the table lies.

    Parameters
    ----------
    path : path, bytes or open file
        A spreadsheet in any format.
    sheet : str or int, default=None
        The sheet's name, or its position from 0. None looks in every visible sheet.
    table : int, default=None
        Which of several tables to take, counted from 0.
    shape : {"wide", "long"}, default="wide"
        The table as it lies in the sheet, or with one value in each row; see `Table.long`.
    keep : str or list of str, default=None
        As for `Table.long`.
    names : {"sheet", "sql"}, default="sheet"
        The columns' names as in the sheet, or as SQL takes them without quotes.
    model, labels, decimal, dates, orientation, encoding, assistant
        As for `extract`.

    Returns
    -------
    frame : DataFrame
        The table. Its column `is_derived` marks the totals, and its `attrs` hold its title, notes and confidence.

    Raises
    ------
    CellroleError
        If there is no table, or if there are several and `table` does not choose one.

    Warns
    -----
    CellroleWarning
        If the table is in doubt or has warnings.

    Examples
    --------
    >>> frame = cellrole.read_table("january.xlsx")
    >>> int(frame.loc[~frame.is_derived, "Units"].sum())
    101
    """
    keep = names_to_keep(shape, keep)
    check_option("names", names, NAMES)
    if isinstance(table, bool) or not isinstance(table, Integral | None):
        raise wrong_type("table", "a position from 0", table)
    spelling = _spelling(decimal, dates, orientation)
    reading = FileReading(path, model, sheet, labels, False, encoding, None)
    if len(reading.sources) > 1:
        raise CellroleError(f"read_table takes one file, not {len(reading.sources)}; extract takes any number")
    reading.ask(assistant)
    results = list(_results(reading, spelling, orientation))
    found = _the_table(results, table, results[0].place if len(results) == 1 else reading.sources[0].name)
    frame = found.to_frame(shape=shape, keep=keep, names=names)
    doubt = [f"the table is in doubt, at a confidence of {found.confidence:.2f}"] * found.is_in_doubt
    of_sheets = [warning for result in results for warning in result.warnings]
    if problems := doubt + frame.attrs["warnings"] + of_sheets:
        warnings.warn(f"{found.place}: {'; '.join(problems)}", CellroleWarning, stacklevel=2)
    return frame


def _spelling(decimal: DecimalSign | None, dates: DateOrder | None, orientation: Orientation | None) -> Spelling:
    """Check the arguments that shape the tables, before any work is done or paid for."""
    if orientation is not None:
        check_option("orientation", orientation, get_args(Orientation))
    return Spelling(decimal, dates)


def _results(reading: FileReading, spelling: Spelling, orientation: Orientation | None) -> Iterator[SheetResult]:
    return (
        SheetResult.of(file, sha256, sheet, oriented(sheet, structure, orientation), spelling)
        for file, sha256, sheet, structure in reading
    )


def _the_table(results: list[SheetResult], position: int | None, place: str) -> Table:
    tables = [table for result in results for table in result.tables]
    if not tables:
        causes = "".join(f"; {warning}" for result in results for warning in result.warnings)
        raise CellroleError(f"{place}: found no table{causes}; labels= can say where one lies")
    if position is None and len(tables) == 1:
        return tables[0]
    if position is not None and 0 <= position < len(tables):
        return tables[position]
    ranges = [f"{table.sheet}!{table.range}" if len(results) > 1 else table.range for table in tables]
    options = "sheet= or with table=" if len({table.sheet for table in tables}) > 1 else "table="
    raise CellroleError(
        f"{place}: has the {some_of('table', ranges)}; choose one with {options}, from 0 to {len(tables) - 1}"
    )
