"""What the tools tell an agent. A reply is a few lines that cite cells, and a sheet's own texts stand in quotes."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from cellrole.data_sets import DataSet
from cellrole.results import SheetResult, Table
from cellrole_backend.assistant.sheet_text import quoted
from cellrole_converters.blocks import tiles_at
from cellrole_converters.findings import Severity
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import TABLE, UNLABELLED, CellRoles
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.wording import MOST_NAMED, counted, some_of

MOST_CHARACTERS = 6_000  # of a page, unless its first line has more
_MOST_LISTED = 8
_MOST_COLUMNS = 60
_LONGEST_NAME, _LONGEST_VALUE, _LONGEST_LINE = 60, 200, 400
_IF_TOTALS_DIFFER = "A record may have been read as a total, or a total as a record. If not, the file itself is off."
_SHOWN_ROWS, _MOST_LABELS = 5, 120


def first_few(lines: Sequence[str], most: int = _MOST_LISTED) -> list[str]:
    """Keep the first of these lines, and say how many more there are."""
    kept = [line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…" for line in lines[:most]]
    return kept + [f"(and {len(lines) - most:,} more)"] * (len(lines) > most)


def fitting(lines: Iterable[str]) -> list[str]:
    """Take as many of the lines as fit a page, and at least one."""
    page, size = list[str](), 0
    for line in lines:
        if (size := size + len(line) + 1) > MOST_CHARACTERS and page:
            break
        page.append(line)
    return page


def sheet_line(result: SheetResult) -> str:
    """Name a sheet, with its findings."""
    tables, doubted = counted(len(result.tables), "table"), sum(table.is_in_doubt for table in result.tables)
    line = f"file {quoted(result.file)}, sheet {quoted(result.sheet)}: {tables}, {doubted} in doubt"
    line += f", taught by {quoted(result.taught_by)}" * bool(result.taught_by)
    return "\n".join([line, *_findings(result.findings)])


def table_line(table: Table) -> str:
    """Sum a table up, with its findings."""
    names = [_short(str(name), _LONGEST_NAME) for name in table.columns.index[table.columns.source_column != ""]]
    totals, summing = int(table.frame.is_derived.sum()), table.columns.source_column[table.columns.is_derived].tolist()
    line = f"  {table.range} {_short(table.title, 2 * _LONGEST_NAME)}: {counted(len(table.frame) - totals, 'record')}"
    line += f" and {counted(totals, 'total')}, confidence {table.confidence:.2f}"
    line += f"{' (in doubt)' * table.is_in_doubt}; columns {', '.join(first_few(names))}"
    line += f"; totals in {some_of('column', summing)}" * bool(summing)
    return "\n".join([line, *_findings(table.findings)])


def _short(text: str, longest: int) -> str:
    """Cut a name from its start, since it goes from the general to the particular."""
    return quoted(text if len(text) <= longest else "…" + text[1 - longest :], longest)


def _findings(findings: pd.DataFrame) -> list[str]:
    return first_few(
        [
            f"    {severity} {code} at {' '.join(first_few(cells.split())) or 'the sheet'}: {message}"
            for code, severity, cells, _, message in findings.itertuples(index=False)
            if severity != Severity.INFO
        ]
    )


def label_lines(sheet: Sheet, structure: Structure, within: Box | None) -> list[str]:
    """List how the cells in a range are read, from the top. No two ranges overlap, and none leaves its table."""
    shown = sheet.cells_in(within) if within else np.arange(len(sheet))
    outside, rows = structure.roles.copy(), list[tuple[Box, str]]()

    def tiles(cells: Indices, roles: CellRoles) -> list[tuple[Box, str]]:
        found = tiles_at(sheet.rows[cells], sheet.columns[cells], roles[cells]) if len(cells) else []
        return [(box, structure.role_set.names[role]) for box, role in found]

    for box in structure.boxes:
        outside[cells := sheet.cells_in(box)] = UNLABELLED
        if not within or overlap(box, within):
            rows += [(box, TABLE), *tiles(np.intersect1d(cells, shown) if within else cells, structure.roles)]
    rows = sorted([*rows, *tiles(shown, outside)], key=lambda row: row[0].top)
    lines = [f"{box.a1},{label}" for box, label in rows]
    rest = [f"(for the rest, give a range from row {box.top + 1} on)" for box, _ in rows[_MOST_LABELS:][:1]]
    return lines[:_MOST_LABELS] + rest


def rows_page(frame: pd.DataFrame, start: int, count: int) -> str:
    """Give some of a data set's rows, from the one at `start`, which counts from 0."""
    records = fitting(_records(frame.iloc[start : start + count]))
    stop = start + len(records)
    heading = f"Rows {min(start + 1, stop)} to {stop} of {len(frame):,}"
    more = [f"For more, give start={stop + 1}."] * (stop < len(frame))
    return "\n".join([heading, ",".join(map(quoted, frame.columns)), *records, *more])


def value_counts(values: "pd.Series[str]", start: int, count: int) -> str:
    """Give a page of a column's different values, each with its number of rows."""
    return rows_page(values.value_counts(sort=False).rename("rows").reset_index(), start, count)


def table_page(table: Table, start: int, count: int) -> str:
    """Give some of a table's records, from the one at `start`, which counts from 0."""
    frame, letters = table.frame.iloc[start : start + count], table.columns.source_column
    if len(frame.columns) > _MOST_COLUMNS:
        frame = frame[[*frame.columns[:_MOST_COLUMNS].drop("source_row", errors="ignore"), "source_row"]]
    across = "row" if table.orientation == "columns" else "column"
    names = [quoted(name) + f" ({across} {letters[name]})" * bool(letters[name]) for name in frame.columns]
    left_out = len(table.frame.columns) - len(frame.columns)
    records = fitting(_records(frame))
    stop, total = start + len(records), len(table.frame)
    return "\n".join(
        [
            f"{table.range} {quoted(table.title)}: rows {min(start + 1, stop)} to {stop} of {total:,}",
            *first_few([f"note: {quoted(note)}" for note in table.notes]),
            ",".join(names) + f" ({left_out} more columns are left out)" * bool(left_out),
            *records,
            *[f"For more, give start={stop + 1}."] * (stop < total),
        ]
    )


def _records(frame: pd.DataFrame) -> Iterator[str]:
    for row in frame.astype(object).itertuples(index=False):
        yield ",".join(
            quoted(value, _LONGEST_VALUE) if isinstance(value, str) else "" if pd.isna(value) else str(value)
            for value in row
        )


def _place(file: object, sheet: object, cells: object) -> str:
    return " ".join([*(quoted(name) for name in (file, sheet) if isinstance(name, str) and name), str(cells)])


def data_set_report(made: DataSet, path: Path, gaps: list[str]) -> str:
    """Say what a data set holds, and all that keeps it from being complete and proven."""
    frame, checks, misfits = made.frame, made.checks, made.misfits
    differing = checks[checks.verdict == "differs"]
    of_totals = [
        f"{_place(first.file, first.sheet, first.cell)} {quoted(str(first.label))}: states {first.stated}, "
        + f"but its rows sum to {first.sum}"
        + f"; {len(group) - 1} more of that label differ" * (len(group) > 1)
        for _, group in differing.groupby(["file", "sheet", "label"], dropna=False, sort=False)
        for first in group.head(1).itertuples()
    ]
    of_misfits = [
        f"{counted(len(group), 'table')}, such as {_place(first.file, first.sheet, first.range)}: {reason}"
        for reason, group in sorted(misfits.groupby("reason"), key=lambda each: -len(each[1]))
        for first in group.head(1).itertuples()
    ]
    of_findings = [
        f"{group.message.iloc[0]}: "
        + ", ".join(first_few([*map(_place, group.file, group.sheet, group.cells)], MOST_NAMED))
        for code, group in made.findings.groupby("code")
        if code not in ("does_not_fit", "total_differs")  # which have parts of their own
    ]
    of_fields = [
        f"{quoted(name)}: {frame[name].nunique():,} different values, {frame[name].isna().sum():,} empty"
        for name in frame.columns
        if not name.startswith("source_")
    ]
    schema = [line for line in made.schema.splitlines() if line and not line.startswith("#")]
    parts = {
        f"Wrote {counted(len(frame), 'row')} from {counted(frame.source_file.nunique(), 'file')} to {path}": [
            ",".join(map(quoted, frame.columns)),
            *_records(frame.iloc[:: max(1, len(frame) // _SHOWN_ROWS)].head(_SHOWN_ROWS)),
        ],
        "The fields": first_few(of_fields, _MOST_COLUMNS),
        f"Totals that agree with the rows: {len(checks) - len(differing):,} of {len(checks):,}": first_few(of_totals)
        + [_IF_TOTALS_DIFFER] * bool(of_totals),
        f"Tables that were left out: {len(misfits):,}": first_few(of_misfits),
        f"Warnings: {len(gaps) + len(made.warnings):,}": first_few([*gaps, *made.warnings]),
        f"Findings, by kind: {len(of_findings)}": first_few(of_findings),
        "The schema": first_few(schema, _MOST_COLUMNS),
    }
    return "\n\n".join("\n".join([heading, *lines]) for heading, lines in parts.items())
