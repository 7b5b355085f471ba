"""Turning the lists that a caller passes, such as labels, into the files that the commands would read."""

import csv
from collections.abc import Sequence
from os import PathLike
from typing import TypeAlias

import pandas as pd

from cellrole.inputs import AnyPath, Content, Spreadsheets, as_path, find_spreadsheets, is_content, read_content
from cellrole.problems import wrong_type
from cellrole_converters.corpus import Input
from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.files import File, InMemory

AnyList: TypeAlias = AnyPath | Content | pd.DataFrame


def as_file(name: str, given: AnyList) -> File:
    """Give the parameter `name` as a file. A DataFrame becomes a CSV file in memory."""
    if isinstance(given, pd.DataFrame):
        # Where a column has gaps, pandas reads the sheet 2024 as 2024.0.
        return InMemory(name, given.convert_dtypes().to_csv(index=False, quoting=csv.QUOTE_ALL).encode())
    if is_content(given):
        return InMemory(name, read_content(given))
    if not isinstance(given, str | PathLike):
        raise wrong_type(name, "a DataFrame, or a CSV file as a path, bytes or an open file", given)
    return as_path(name, given)


def find_labelled(paths: Spreadsheets, labels: AnyList | None) -> tuple[list[Input], File | None]:
    """Give the spreadsheets, and the list of their labels."""
    if isinstance(labels, pd.DataFrame):
        sources = find_spreadsheets(paths)
        return sources, as_file("labels", _with_every_column(labels, sources))
    file = None if labels is None or labels == "" else as_file("labels", labels)
    return find_spreadsheets(paths, file), file


def _with_every_column(labels: pd.DataFrame, sources: Sequence[Input]) -> pd.DataFrame:
    """Complete a frame of labels, which may say `cell` for `range` and leave out the only file or sheet."""
    if "range" not in labels:
        labels = labels.rename(columns={"cell": "range"})
    if "file" not in labels and len(sources) == 1:
        labels = labels.assign(file=sources[0].name)
    if missing := [name for name in ("file", "range", "label") if name not in labels]:
        raise CellroleError(f"labels needs a column named {missing[0]}, as in what predict gives")
    is_needed = labels.columns != "text"  # the cells' texts would only slow the reading
    return labels.loc[:, is_needed].assign(sheet=labels.get("sheet", ""))
