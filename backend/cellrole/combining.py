"""Joining the tables of one template into one DataFrame."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import pandas as pd

from cellrole.collecting import collect, warn_of
from cellrole.inputs import listed
from cellrole.lists import AnyList, as_file
from cellrole.problems import check_option, wrong_type
from cellrole.results import NAMES, Keep, Shape, Table, names_to_keep
from cellrole_converters.datasets.combining.column_map import MappingRow, read_column_map
from cellrole_converters.datasets.data_set import DataSet
from cellrole_converters.datasets.making import make_data_sets
from cellrole_converters.findings import Code
from cellrole_converters.tables.frames import Names, to_frame
from cellrole_converters.tables.long import check_kept

ColumnNames: TypeAlias = AnyList | Mapping[str, str]


def combine(
    tables: Iterable[Table],
    *,
    columns: ColumnNames | None = None,
    shape: Shape = "wide",
    keep: Keep = None,
    names: Names = "sheet",
) -> list[pd.DataFrame]:
    """Join the tables of each template, also where columns were added, left out, moved or renamed.

    Parameters
    ----------
    tables : iterable of Table
        Such as `extract` gives.
    columns : dict, DataFrame, path, bytes or open file, default=None
        Says which columns belong together. A dict gives columns their combined names, as in ``{"Qty": "Units"}``. A
        list is what `column_map` gives or ``cellrole extract --combine`` writes, after you have edited it.
    shape : {"wide", "long"}, default="wide"
        The tables as they lie in their sheets, or with one value in each row.
    keep : str or list of str, default=None
        As for `Table.long`. A table that lacks one of these columns gives a warning.
    names : {"sheet", "sql"}, default="sheet"
        The columns' names as in the sheet, or as SQL takes them without quotes.

    Returns
    -------
    frames : list of DataFrame
        One for each template. Columns whose names begin with `source_` say where each row came from, and of which
        period it is. Its `attrs` hold its `name` and its `warnings`.

    Warns
    -----
    CellroleWarning
        If a column is taken for another that was renamed, if it is unclear whether two are the same, if a total
        differs from its rows, or if a file is a copy of another and so counts once.

    Examples
    --------
    >>> (sales,) = cellrole.combine(cellrole.extract("reports"))
    >>> sorted(set(sales.source_period))
    ['2026-01', '2026-02', '2026-03']
    """
    check_option("names", names, NAMES)
    frames = []
    for data_set in _data_sets(tables, columns, shape, keep):
        frames.append(frame := to_frame(data_set.columns, names))
        frame.attrs = {"name": data_set.name, "warnings": data_set.warnings}
        warn_of(data_set.warnings, "more, in the frame's attrs", stacklevel=3)
    return frames


def column_map(
    tables: Iterable[Table], *, columns: ColumnNames | None = None, shape: Shape = "wide", keep: Keep = None
) -> pd.DataFrame:
    """List which column of which table `combine` puts under which name. Edit it, and pass it back as `columns`.

    Parameters
    ----------
    tables, columns, shape, keep
        As for `combine`.

    Returns
    -------
    columns : DataFrame
        A row for each column of each table. `column` is its own name, and `combined_column` the one that it gets.

    Examples
    --------
    >>> tables = cellrole.extract("reports")
    >>> columns = cellrole.column_map(tables)
    >>> columns.loc[columns.column.isin(["Units", "Units sold"]), "combined_column"] = "Sold"
    >>> cellrole.combine(tables, columns=columns)[0].columns[:3].tolist()
    ['Town', 'Sold', 'Revenue']
    """
    rows = [row for data_set in _data_sets(tables, columns, shape, keep) for row in data_set.mapping]
    return pd.DataFrame(rows, columns=MappingRow._fields)


def _data_sets(tables: Iterable[Table], columns: ColumnNames | None, shape: Shape, keep: Keep) -> list[DataSet]:
    kept, given = names_to_keep(shape, keep), listed(tables)
    for table in given:
        if not isinstance(table, Table):
            raise wrong_type("tables", "what extract gives, a list of Table", table)
    shaped = [table._shaped(shape, kept) for table in given]
    check_kept(kept, [column.name for table in given for column in table._wide.columns])
    findings = ((table.place, each) for table, own in zip(given, shaped, strict=True) for each in own.findings)
    warn_of([f"{place}: {each.words}" for place, each in findings if each.code == Code.NO_COLUMN_TO_KEEP], "more", 4)
    if isinstance(columns, Mapping):
        levels = {column.name for own in shaped for column in own.columns if shape == "long" and column.letter}
        columns = _as_list(columns, sorted(levels))
    plan = None if columns is None else read_column_map(as_file("columns", columns))
    made = make_data_sets(collect(given, [each.columns for each in shaped]), plan)
    warn_of(made.copies_in_words(), "more", stacklevel=4)
    deque(made.checks(), maxlen=0)
    return list(made.data_sets)


def _as_list(names: Mapping[str, str], levels: list[str]) -> pd.DataFrame:
    """In a long table, a column's name has become a label in one of its `levels`, and is listed with that."""
    rows = [*names.items(), *((f"{level} = {old}", new) for level in levels for old, new in names.items())]
    return pd.DataFrame(rows, columns=["column", "combined_column"])
