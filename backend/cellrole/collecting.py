"""What `combine` and `data_set` have in common: a collection of a caller's tables, and warnings about it."""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cellrole.problems import CellroleWarning
from cellrole.results import Table
from cellrole_converters.datasets.collection import Collection
from cellrole_converters.datasets.sheets import SheetView, folders_of
from cellrole_converters.tables.table import Column

_MOST_WARNINGS_QUOTED = 3


def collect(
    tables: Sequence[Table], shaped: Sequence[list[Column]], paths: Mapping[str, Path] | None = None
) -> Collection:
    """Collect tables, each with its columns in the wanted shape. `paths` has the files by their names."""
    by_sheet = defaultdict[tuple[str, ...], dict[tuple[int, ...], tuple[Table, list[Column]]]](dict)
    for table, columns in zip(tables, shaped, strict=True):
        by_sheet[table.file, table.sha256, table.sheet][table._wide.box] = table, columns
    collection = Collection()
    for (file, sha256, _), by_box in by_sheet.items():
        own, columns_of_each = zip(*(by_box[box] for box in sorted(by_box)), strict=True)
        view = SheetView.of(file, sha256, own[0]._sheet, own[0]._whole, [(each._structure, each._wide) for each in own])
        if paths and file in paths:
            view = replace(view, folders=folders_of(paths[file]))
        collection.add(view, [each.place for each in own], columns_of_each)
    return collection


def warn_of(found: list[str], more: str, stacklevel: int) -> None:
    """Raise one warning that quotes the first of these, and says with `more` where the others are."""
    if found:
        quoted, others = found[:_MOST_WARNINGS_QUOTED], found[_MOST_WARNINGS_QUOTED:]
        warnings.warn("\n".join(quoted + [f"and {len(others)} {more}"] * bool(others)), CellroleWarning, stacklevel)
