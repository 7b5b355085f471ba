"""Check the values in extracted tables against the numbers and dates that workbooks store.

    python -m benchmarks.values CORPORA/deco CORPORA/statsheets CORPORA/office CORPORA/tidy --models by-fold

Each sheet's tables are extracted twice with one structure: from the workbook, and from the shown texts alone, as a CSV
export holds them. A stored value then comes out right to the digits shown, as a gap, as text, or wrong. It is `said`
if it has a mark or its column has a warning, and otherwise `silent`.

A corpus may have an `observations.csv` with the columns file and cell in place of labels. Then the share of those cells
that lie in a table's records is given too, and the share that have a value there.
"""

import csv
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.folds import Models, held_out, parser_for, report
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.labels import Labels, read_rows
from cellrole_converters.ranges import Box, cell_name
from cellrole_converters.readers import read_workbook
from cellrole_converters.readers.number_formats import parse_format
from cellrole_converters.sheet import Kind, Sheet
from cellrole_converters.sources import file_hash
from cellrole_converters.structure import NO_CELL, Fill
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.table import MARKS, NUMERIC, Column, ExtractedTable, Type

STORED = (Kind.NUMBER, Kind.DATE)
OUTCOMES = ("right", *(f"{fate}_{told}" for fate in ("gap", "text", "wrong") for told in ("said", "silent")))
WRONG_COLUMNS = ("corpus", "file", "sheet", "cell", "read_from", "outcome", "format", "stored", "shown", "value")

_FIRST_FIGURE = re.compile(r"\d[\d.,'’\s]*")
_SLACK = 1e-9  # for the rounding of floats
_DAYS_A_YEAR = 366


class Verdict(NamedTuple):
    """What became of one stored value. The outcome is one of `OUTCOMES`."""

    cell: int
    outcome: str
    value: float


def as_exported(sheet: Sheet) -> Sheet:
    """Give the same cells with nothing but their shown texts."""
    kinds, numbers = np.full_like(sheet.kinds, Kind.TEXT), np.full_like(sheet.numbers, np.nan)
    flags, style_ids = np.zeros_like(sheet.flags), np.zeros_like(sheet.style_ids)
    return Sheet(sheet.rows, sheet.columns, sheet.texts, kinds, numbers, flags, style_ids)


def is_number_as_shown(value: float, stored: float, shown: str) -> bool:
    """Tell whether the value has the shown digits, and the stored number rounds to it."""
    if math.isclose(value, stored, rel_tol=_SLACK):
        return True
    figure = _FIRST_FIGURE.search(shown)
    digits = int(re.sub(r"\D", "", figure[0])) if figure else 0
    if not digits or not value:
        return value == digits and abs(stored) <= 0.5
    last_place = 10.0 ** round(math.log10(abs(value) / digits))
    return math.isclose(abs(value), digits * last_place) and abs(value - stored) <= last_place * (0.5 + _SLACK)


def _is_as_shown(sheet: Sheet, cell: int, value: float, value_type: Type) -> bool:
    stored, shown = float(sheet.numbers[cell]), sheet.texts[cell]
    show = parse_format(_format_of(sheet, cell)).show
    if sheet.kinds[cell] == Kind.NUMBER:
        # A format may round further than its text tells, as when it writes the last zeros itself.
        return value_type in NUMERIC and (is_number_as_shown(value, stored, shown) or show(value) == shown)
    if value_type in NUMERIC:  # a date that shows only its year, say
        return shown.strip() == f"{value:g}"
    # A year of two digits looks the same in the wrong century.
    return show(value) == show(stored) and (value_type == Type.TIME or abs(value - stored) < _DAYS_A_YEAR)


def _format_of(sheet: Sheet, cell: int) -> str:
    return sheet.styles[sheet.style_ids[cell]].number_format


def verdicts(sheet: Sheet, table: ExtractedTable) -> Iterator[Verdict]:
    """Judge each stored number and date in the table's records. `sheet` is the workbook's."""
    marks = next((column.values for column in table.columns if column.name == MARKS), [None] * len(table))
    for column in _own_columns(table):
        is_judged = (column.cells != NO_CELL) & np.isin(sheet.kinds[column.cells], STORED)
        if column.fills is not None:
            is_judged &= column.fills == Fill.NONE
        is_warned = _is_warned(table, column)
        for record in np.flatnonzero(is_judged).tolist():
            cell, value = int(column.cells[record]), column.values[record]
            told = "said" if is_warned or f"{column.name}: " in (marks[record] or "") else "silent"
            if column.missing[record]:
                outcome = f"gap_{told}"
            elif column.type == Type.TEXT:
                outcome = f"text_{told}"
            else:
                outcome = "right" if _is_as_shown(sheet, cell, float(value), column.type) else f"wrong_{told}"
            yield Verdict(cell, outcome, value)


def _own_columns(table: ExtractedTable) -> list[Column]:
    return [column for column in table.columns if column.letter]


def _is_warned(table: ExtractedTable, column: Column) -> bool:
    return any(finding.column == column.name for finding in table.findings)


def count_observations(sheet: Sheet, tables: list[ExtractedTable], observed: list[Box]) -> Counter[str]:
    """Count the observed cells, those that lie in a table's records, and those that have a value there."""
    cells = {int(cell) for box in observed for cell in sheet.cells_in(box)}
    columns = [column for table in tables for column in _own_columns(table)]
    return Counter(
        observations=len(observed),
        in_records=len(cells & {cell for column in columns for cell in column.cells.tolist()}),
        with_value=len(cells & {cell for column in columns for cell in column.cells[~column.missing].tolist()}),
    )


def value_figures(sheets: list[Counter[str]]) -> dict[str, float]:
    """Add up the sheets' outcomes."""
    counts = sum(sheets, Counter())
    return {"values": counts.total()} | {outcome: counts[outcome] for outcome in OUTCOMES}


def observation_figures(sheets: list[Counter[str]]) -> dict[str, float]:
    """Turn the sheets' counts of observations into shares."""
    counts = sum(sheets, Counter())
    return {"cells": counts["observations"]} | {
        name: counts[name] / counts["observations"] for name in ("in_records", "with_value")
    }


def _read_observations(path: Path) -> dict[str, list[Box]]:
    observed = defaultdict(list)
    for row in read_rows(path, ("file", "cell")) if path.exists() else ():
        observed[row["file"]].append(Box.from_a1(row["cell"]))
    return observed


def first_sheet(path: Path) -> LabelledSheet:
    """Read the first sheet of a file that has no labels."""
    return LabelledSheet(path.name, file_hash(path), read_workbook(path).sheets[0], Labels())


def examine_corpus(folder: Path, models: Models) -> list[tuple[object, ...]]:
    """Print the corpus's figures, and give its wrong values in WRONG_COLUMNS."""
    observed = _read_observations(folder / "observations.csv")
    corpus = [first_sheet(folder / "files" / file) for file in observed] or load_corpus(folder)
    outcomes, observations, wrong = defaultdict(list), [], []
    for fold, model, labelled in held_out(corpus, models):
        sheet = labelled.sheet
        is_typed = np.isin(sheet.kinds, STORED).any()
        if not (is_typed or observed):
            continue
        structure = read_structure(model, sheet)
        tables = extract_tables(sheet, structure).tables
        if observed:
            observations.append((fold, count_observations(sheet, tables, observed[labelled.file])))
        if not is_typed:
            continue
        for source, found in (("workbook", tables), ("CSV", extract_tables(as_exported(sheet), structure).tables)):
            judged = [verdict for table in found for verdict in verdicts(sheet, table)]
            outcomes[source].append((fold, Counter(verdict.outcome for verdict in judged)))
            for cell, outcome, value in judged:
                if outcome.startswith("wrong"):
                    where = (folder.name, labelled.file, sheet.name, cell_name(sheet.rows[cell], sheet.columns[cell]))
                    stored = (_format_of(sheet, cell), sheet.numbers[cell], sheet.texts[cell])
                    wrong.append((*where, source, outcome, *stored, value))
    for source, counts in outcomes.items():
        report(f"{folder.name} as {source}", counts, value_figures)
    if observed:
        report(f"{folder.name} observations", observations, observation_figures)
    return wrong


def main(arguments: list[str] | None = None) -> None:
    """Print each corpus's figures, and list the wrong values if that is asked for."""
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--wrong", type=Path, metavar="CSV", help="where to list the wrong values")
    given = parser.parse_args(arguments)
    wrong = [row for folder in given.corpora for row in examine_corpus(folder, given.models)]
    if given.wrong:
        with given.wrong.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([WRONG_COLUMNS, *wrong])


if __name__ == "__main__":
    main()
