"""What the tools tell an agent. A reply is a few lines that cite cells, and a sheet's own texts stand in quotes."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from cellrole.data_sets import DataSet
from cellrole.results import SheetResult, Table
from cellrole_backend.assistant.sheet_text import quoted
from cellrole_converters.wording import counted

MOST_CHARACTERS = 6_000  # of a page, unless its first line has more
_MOST_LISTED = 8
_MOST_COLUMNS = 60
_LONGEST_NAME, _LONGEST_VALUE, _LONGEST_LINE = 60, 200, 400
_SHOWN_ROWS = 5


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
    names = [quoted(str(name), _LONGEST_NAME) for name in table.columns.index[table.columns.source_column != ""]]
    line = f"  {table.range} {quoted(table.title, 2 * _LONGEST_NAME)}: {counted(len(table.frame), 'row')}"
    line += f", {counted(int(table.frame.is_derived.sum()), 'total')}, confidence {table.confidence:.2f}"
    line += f"{' (in doubt)' * table.is_in_doubt}; columns {', '.join(first_few(names))}"
    return "\n".join([line, *_findings(table.findings)])


def _findings(findings: pd.DataFrame) -> list[str]:
    return first_few(
        [
            f"    {severity} {code} at {' '.join(first_few(cells.split())) or 'the sheet'}: {message}"
            for code, severity, cells, _, message in findings.itertuples(index=False)
        ]
    )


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
        f"{_place(row.file, row.sheet, row.cell)}: states {row.stated}, but its rows sum to {row.sum}"
        for row in differing.itertuples()
    ]
    of_misfits = [
        f"{counted(len(group), 'table')}, such as {_place(first.file, first.sheet, first.range)}: {reason}"
        for reason, group in sorted(misfits.groupby("reason"), key=lambda each: -len(each[1]))
        for first in group.head(1).itertuples()
    ]
    schema = [line for line in made.schema.splitlines() if line and not line.startswith("#")]
    parts = {
        f"Wrote {counted(len(frame), 'row')} from {counted(frame.source_file.nunique(), 'file')} to {path}": [
            ",".join(map(quoted, frame.columns)),
            *_records(frame.iloc[:: max(1, len(frame) // _SHOWN_ROWS)].head(_SHOWN_ROWS)),
        ],
        f"Totals that agree with the rows: {len(checks) - len(differing):,} of {len(checks):,}": first_few(of_totals),
        f"Tables that were left out: {len(misfits):,}": first_few(of_misfits),
        f"Warnings: {len(gaps) + len(made.warnings):,}": first_few([*gaps, *made.warnings]),
        "The schema": first_few(schema, _MOST_COLUMNS),
    }
    return "\n\n".join("\n".join([heading, *lines]) for heading, lines in parts.items())
