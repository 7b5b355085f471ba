import warnings
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from cellrole.results import SheetResult, Table
from cellrole_backend.learning.starter import load_model
from cellrole_backend.reader import Reader
from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import find_inputs
from cellrole_converters.readers import read_workbook
from cellrole_converters.readers.encoding import check_encoding
from cellrole_converters.sources import without
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.table import DateOrder, DecimalSign, Spelling

AnyPath: TypeAlias = str | PathLike[str]


def extract(
    paths: AnyPath | Iterable[AnyPath],
    model: AnyPath | None = None,
    *,
    labels: AnyPath | None = None,
    hidden: bool = False,
    decimal: DecimalSign | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    on_error: Callable[[CellroleError], object] | None = None,
) -> list[Table]:
    """Every table in the given files and folders.

    `model` is a model file, in place of the starter model. `hidden` takes in hidden sheets. `decimal` and `dates`
    settle columns of text that could be read in two ways, and `encoding` the text files that are not in Unicode.
    `labels` is a CSV file of labels, which their sheets follow, and so do sheets of the same layout.
    A file that cannot be read, or whose labels cannot be used, raises CellroleError, unless `on_error` is given: then
    that is called with the error, and the other files go on. A table that is found but cannot be given is named in a
    UserWarning.
    """
    sheets = extract_sheets(
        paths, model, labels=labels, hidden=hidden, decimal=decimal, dates=dates, encoding=encoding, on_error=on_error
    )
    tables = []
    for sheet in sheets:
        tables += sheet.tables
        for warning in sheet.warnings:
            warnings.warn(f"{' / '.join(filter(None, (sheet.file, sheet.sheet)))}: {warning}", stacklevel=2)
    return tables


def extract_sheets(
    paths: AnyPath | Iterable[AnyPath],
    model: AnyPath | None = None,
    *,
    labels: AnyPath | None = None,
    hidden: bool = False,
    decimal: DecimalSign | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    on_error: Callable[[CellroleError], object] | None = None,
) -> Iterator[SheetResult]:
    """Like `extract`, but one sheet at a time, and with the cells that are in no table."""
    spelling = Spelling(decimal, dates)
    if encoding is not None:
        check_encoding(encoding)
    classifier = load_model(Path(model).expanduser() if model else None)
    given = [paths] if isinstance(paths, str | PathLike) else paths
    label_list = Path(labels).expanduser() if labels else None
    sources = without(find_inputs([Path(path).expanduser() for path in given]), label_list)
    reader = Reader.of(classifier, label_list, sources, on_error, encoding)
    for source in sources:
        try:
            workbook = read_workbook(source.path, hidden=hidden, encoding=encoding)
        except CellroleError as cause:
            error = CellroleError(f"{source.name}: {cause}")
            if on_error is None:
                raise error from cause
            on_error(error)
            continue
        for sheet in workbook.sheets:
            structure = reader.read(source.name, workbook.sha256, sheet)
            found = extract_tables(sheet, structure, spelling)
            yield SheetResult.of(source.name, sheet, structure, found)
