"""Making one data set with a caller's own columns, from example rows or from a schema."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import cast

import pandas as pd

from cellrole.collecting import collect, warn_of
from cellrole.extraction import extract
from cellrole.inputs import AnyPath, Content, Spreadsheets, find_spreadsheets, listed
from cellrole.lists import AnyList, as_file
from cellrole.problems import check_option
from cellrole.results import NAMES, Table
from cellrole_converters.datasets.checks import CHECK_FIELDS
from cellrole_converters.datasets.collection import Collection
from cellrole_converters.datasets.data_set import joined
from cellrole_converters.datasets.making import MISFIT_FIELDS, Plan, make_data_sets
from cellrole_converters.datasets.schemas.examples import read_examples
from cellrole_converters.datasets.schemas.schema import read_schema
from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.files import File
from cellrole_converters.sources import Source, file_hash
from cellrole_converters.tables.frames import Names, to_frame
from cellrole_converters.tables.listing import FINDING_FIELDS, describe_finding


@dataclass(frozen=True, eq=False)
class DataSet:
    """The rows of a whole collection, as `data_set` gives them.

    Attributes
    ----------
    frame : DataFrame
        The wanted columns, and then those that say where each row came from. It has no totals.
    schema : str
        Where each field comes from, as the text of schema.toml.
    checks : DataFrame
        Each total that the sheets state, beside the sum of its rows.
    misfits : DataFrame
        The tables that are not in it, each with the reason.
    findings : DataFrame
        What to know about the tables that it was made from, such as values that break their type.
    warnings : list of str
        What keeps it from being complete and proven.

    Examples
    --------
    >>> import pandas as pd
    >>> example = pd.DataFrame({"month": ["2026-01"], "town": ["Oslo"], "units": [12]})
    >>> set(cellrole.data_set("reports", like=example).checks.verdict)
    {'agrees'}
    """

    frame: pd.DataFrame
    schema: str = field(repr=False)
    checks: pd.DataFrame = field(repr=False)
    misfits: pd.DataFrame = field(repr=False)
    findings: pd.DataFrame = field(repr=False)
    warnings: list[str]


def data_set(
    tables: Iterable[Table] | Spreadsheets,
    *,
    like: AnyList | None = None,
    schema: AnyPath | Content | None = None,
    names: Names = "sheet",
) -> DataSet:
    """Make one table out of a collection, with the columns that example rows show or that a schema names.

    Parameters
    ----------
    tables : iterable of Table, or spreadsheets
        What `extract` gives, or what it takes. Call it yourself to give labels, a model or other options.
    like : DataFrame, path, bytes or open file, default=None
        The wanted columns, with a few rows from one of the files.
    schema : str, path, bytes or open file, default=None
        A schema.toml, or its text, in place of `like`.
    names : {"sheet", "sql"}, default="sheet"
        The columns' names as you gave them, or as SQL takes them without quotes.

    Returns
    -------
    data_set : DataSet

    Raises
    ------
    CellroleError
        If no example row is found, if the schema is faulty, or if no table fits it.

    Warns
    -----
    CellroleWarning
        If the result has `warnings`.

    Examples
    --------
    >>> import pandas as pd
    >>> example = pd.DataFrame({"month": ["2026-01"], "town": ["Oslo"], "units": [12]})
    >>> sales = cellrole.data_set("reports", like=example)
    >>> sorted(set(sales.frame.month))
    ['2026-01', '2026-02', '2026-03']
    >>> cellrole.data_set("reports", schema=sales.schema).frame.equals(sales.frame)
    True
    """
    check_option("names", names, NAMES)
    if isinstance(schema, str) and "\n" in schema:
        schema = schema.encode()
    if like is not None and schema is None:
        file = as_file("example" if isinstance(like, pd.DataFrame) else "like", like)
        plan: Plan = read_examples(file)
    elif schema is not None and like is None:
        file = as_file("schema", schema)
        plan = read_schema(file)
    else:
        raise CellroleError("data_set needs either like= or schema=")
    made = make_data_sets(_collection(tables, file), plan)
    parts = list(made.checks())
    checks = to_frame(joined(parts)) if parts else pd.DataFrame(columns=CHECK_FIELDS)
    (rows,) = made.data_sets
    assert made.schema is not None
    misfits = [(table.name, *table.source.table_key, reason) for table, reason in made.misfits.items()]
    findings = [
        (*table.source.table_key, *describe_finding(finding, table.source.range))
        for table in (*made.tables, *made.copies)
        for finding in table.findings
    ]
    warn_of(faults := [*made.faults(), *made.copies_in_words()], "more, in the data set's warnings", stacklevel=3)
    return DataSet(
        to_frame(rows.columns, names),
        made.schema.to_toml(),
        checks.drop(columns="table"),
        pd.DataFrame(misfits, columns=MISFIT_FIELDS).drop(columns="table"),
        pd.DataFrame(findings, columns=("file", "sheet", "range", *FINDING_FIELDS)),
        faults,
    )


def _collection(given: Iterable[Table] | Spreadsheets, plan: File) -> Collection:
    """The example is not read as one of the spreadsheets, wherever it lies."""
    items, paths = [given] if isinstance(given, Mapping) else listed(given), {}
    if items and all(isinstance(each, Table) for each in items):
        tables = cast(list[Table], items)
    else:
        tables = extract(cast(Spreadsheets, given if isinstance(given, Mapping) else items))
        if named := [each for each in items if isinstance(each, str | PathLike)]:
            paths = {each.name: each.path for each in find_spreadsheets(named) if isinstance(each, Source)}
    sha256 = file_hash(plan)
    tables = [table for table in tables if table.sha256 != sha256]
    return collect(tables, [table._wide.columns for table in tables], paths)
