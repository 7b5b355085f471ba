"""The command `extract`, and the options for tables that `export` shares with it."""

import json
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Exit, Option

from cellrole_backend.cli.console import say, say_carried
from cellrole_backend.cli.options import (
    Encoding,
    Hidden,
    LabelsFile,
    ModelFile,
    OutputFolder,
    Paths,
    Scheduler,
    Sheets,
    assistance,
    with_options,
)
from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import OPEN_SPELLING
from cellrole_converters.wording import counted, some_of
from cellrole_converters.writers.outcomes import Outcome

if TYPE_CHECKING:
    from cellrole_backend.assistant.client import Client
    from cellrole_backend.reader import Reader
    from cellrole_converters.datasets.making import Made
    from cellrole_converters.sheet import Sheet
    from cellrole_converters.writers.folder import RenderedSheet, TableWriter
    from cellrole_converters.writers.options import OutputOptions


def table_options(
    format: Annotated[
        Literal["csv", "parquet", "xlsx", "md", "jsonl", "duckdb"] | None,
        Option(help="The tables' format.  [default: csv]"),
    ] = None,
    shape: Annotated[
        Literal["wide", "long"] | None, Option(help="As in the sheet, or with one observation a row.  [default: wide]")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Keep this column, and unpivot all others into the long shape. Can be repeated."),
    ] = None,
    orientation: Annotated[
        Literal["rows", "columns"] | None,
        Option(help="Where the sheets have their records. With columns, each table is turned (transposed)."),
    ] = None,
    names: Annotated[
        Literal["sheet", "sql"] | None,
        Option(help="Columns' names as in the sheet, or such that SQL needs no quotes.  [default: sheet]"),
    ] = None,
    part_rows: Annotated[
        int | None, Option(metavar="N", min=1, help="Cut md and jsonl into parts of N rows that can be read alone.")
    ] = None,
    part_size: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Cut md and jsonl into parts of at most N characters of text."),
    ] = None,
    combine: Annotated[bool, Option("--combine", help="Stack the tables of each template into one file.")] = False,
    like: Annotated[
        Path | None, Option(metavar="FILE", help="Make one data set with the columns of these example rows.")
    ] = None,
    schema: Annotated[Path | None, Option(metavar="FILE", help="Make one data set as this schema.toml says.")] = None,
    coloured: Annotated[
        bool, Option("--coloured", "--colored", help="Also copy each sheet, with its cells coloured by role.")
    ] = False,
    decimal: Annotated[
        Literal["point", "comma"] | None, Option(help="The decimal sign, where text such as 1,234 leaves it open.")
    ] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, Option(help="The order, where text such as 1/2/24 leaves it open.")
    ] = None,
    columns: Annotated[
        Path | None, Option(metavar="FILE", help="Combine as this edited combined-columns.csv says.")
    ] = None,
) -> dict[str, Any]:
    """Collect the options that shape the tables and that the user gave, by name."""
    if keep and shape == "wide":
        raise CellroleError("--keep gives the long shape, so it cannot go with --shape wide")
    return {name: value for name, value in locals().items() if value}


@with_options("client", assistance)
@with_options("given", table_options)
def extract(
    paths: Paths,
    output: OutputFolder,
    given: dict[str, Any],
    client: "Client | None",
    model: ModelFile = None,
    labels: LabelsFile = None,
    sheets: Sheets = None,
    hidden: Hidden = False,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
    strict: Annotated[
        bool,
        Option("--strict", help="Exit with 1 if a table is in doubt or missing, or a total differs. All is written."),
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print a summary as JSON, on standard output.")] = False,
) -> None:
    """Write clean tables, with an index, the titles and notes, and the cells left over.

    Example: cellrole extract reports/ --like example.csv -o out
    """
    from cellrole_backend.assistant.answers import ASSISTANTS, SourceSheets, save_answers
    from cellrole_backend.cli.files import Files
    from cellrole_converters.doubted import write_doubted
    from cellrole_converters.labels import ANSWERS_FILE
    from cellrole_converters.output import staged_folder
    from cellrole_converters.run_record import RunRecord, earlier_data_sets
    from cellrole_converters.sources import file_hash, without
    from cellrole_converters.writers.folder import TableWriter, always_written, name_plan
    from cellrole_converters.writers.options import OutputOptions

    options = OutputOptions.of(given)
    files = Files.at(paths, hidden, scheduler, encoding, sheets)
    files.sources = without(files.sources, options.plan_file)
    reader, of_sheets = files.reader(model, labels), replace(options, plan=None, plan_file=None)
    inputs = [*files.paths, *filter(None, [model, labels, options.plan_file])]
    by_name = {name: path for path, name in files.sources}
    with staged_folder(output, inputs, command="extract", names=always_written(options, output)) as staged:
        if client:
            reader = reader.assisted(client, output / ANSWERS_FILE, SourceSheets(files.sources, encoding), files.survey)
        if answers := reader.second.answers.values():
            save_answers(output / ANSWERS_FILE, answers)  # also those of --labels, for `up --from` and `export`
            given[ASSISTANTS] = sorted({answer.model for answer in answers})
        hashes = [file_hash(path) if path else "" for path in (model, labels)]
        files.keep_results(output, staged, (of_sheets, hashes, sorted(reader.labels), reader.second.basis))
        with TableWriter(staged, options, by_name, earlier_data_sets(output) if options.combine else None) as writer:
            for sheet in files.map_sheets(partial(_render, reader, of_sheets), "Extracting"):
                writer.add(sheet)
            writer.add_unread(files.unread)
        name_plan(staged, options, output)
        write_doubted(staged, output, writer.doubted_sheets, files.sources)
        reading = {"model": model, "labels": labels, "sheets": sheets, "hidden": hidden, "encoding": encoding}
        given |= {name: value for name, value in reading.items() if value}
        RunRecord(writer.summaries, given, by_name, data_sets=writer.data_set_of).write(staged, output)
        if files.failures == len(files.sources):  # an earlier run's tables are worth more than none
            if as_json:
                _print_summary(writer, None)
            files.exit_if_any_failed()
    if files.kept and files.kept.reused:
        say(f"Unchanged since the last run, and so not read again: {counted(files.kept.reused, 'file')}.")
    if not (client or answers) and (output / ANSWERS_FILE).exists():
        say(f"The answers in {output / ANSWERS_FILE} were not used. --assistant or --labels would follow them.")
    report(writer, output)
    if as_json:
        _print_summary(writer, output)
    if writer.doubted_sheets:
        command = shlex.join(["cellrole", "up", "--from", str(output)])
        say(f"To correct the {counted(len(writer.doubted_sheets), 'sheet')} in doubt: {command}")
    files.exit_if_any_failed()
    if faults := _strict_faults(writer) if strict else []:
        say(f"--strict fails on {counted(len(faults), 'fault')}, first: {faults[0]}.")
    if faults or (writer.made and writer.made.unused_examples):
        raise Exit(1)


def _strict_faults(writer: "TableWriter") -> list[str]:
    """In a schema's data set, totals that agree outweigh the doubt about their table."""
    made = writer.made
    absent = writer.missing_files() if made and made.schema else _without_tables(writer)
    said = made.missing_files() if made and made.schema else {}
    return [
        *(made.faults() if made else ()),
        *(f"{file}: gives no table" for file in absent if file not in said),
        *[f"{counted(len(writer.doubted_sheets), 'sheet')} in doubt"] * bool(writer.doubted_sheets),
    ]


def _without_tables(writer: "TableWriter") -> list[str]:
    return sorted(name for name, entry in writer.files.items() if entry.outcome == Outcome.NO_TABLE)


def _print_summary(writer: "TableWriter", output: Path | None) -> None:
    """Print what `--json` promises. `output` is None if nothing was written."""
    from cellrole_converters.datasets.checks import Verdict

    files = [writer.files[name] for name in sorted(writer.files)]
    summary: dict[str, object] = {
        "output": output and str(output),
        "files": {outcome: sum(entry.outcome == outcome for entry in files) for outcome in Outcome},
        "sheets": sum(entry.sheets for entry in files),
        "sheets_in_doubt": len(writer.doubted_sheets),
        "tables": writer.tables,
        "tables_in_doubt": writer.doubted_tables,
        "tables_with_warnings": writer.warned_tables,
        "data_sets": len(writer.data_sets),
        "leftover_cells": writer.leftovers,
        "findings": {code.name.lower(): count for code, count in writer.findings.most_common()},
        "failed": {entry.file: entry.reason for entry in files if entry.outcome == Outcome.FAILED},
        "no_table": _without_tables(writer),
    }
    if made := writer.made:
        summary["data_set"] = {
            "rows": writer.data_sets,
            "totals": {verdict: made.verdicts[verdict] for verdict in Verdict},
            "tables_left_out": len(made.misfits),
            "missing_files": writer.missing_files(),
            "copies": made.copied_files,
            "about_examples": [*made.unused_examples, *made.open_questions],
        }
    print(json.dumps(summary, indent=2))


def report(writer: "TableWriter", output: OutputFolder) -> None:
    """Tell the user what was written, and what deserves a look."""
    made = writer.made
    if made and made.schema:
        ((path, rows),) = writer.data_sets.items()
        tables = counted(len(made.tables) - len(made.misfits), "table")
        say(f"Wrote {counted(rows, 'row')} from {tables} to {output / path}.")
        say(f"Where each field comes from is in {output / writer.options.plan_name_in(output)}.")
    else:
        stacked = f" as {counted(len(writer.data_sets), 'data set')}" if writer.data_sets else ""
        say(f"Wrote {counted(writer.tables, 'table')}{stacked}; see {output / 'index.csv'}.")
    for warning in writer.sheet_warnings:
        say(f"{warning}.")
    if without := _without_tables(writer):
        say(f"No table was found in the {some_of('file', without)}; see files.csv.")
    say_carried(len(writer.taught_by))
    if writer.doubted_tables:
        proven = f", but totals bear out {writer.proven_tables:,} of them" * bool(writer.proven_tables)
        say(f"In doubt: {counted(writer.doubted_tables, 'table')}{proven}; findings.csv says why.")
    if writer.warned_tables:
        say(f"With warnings: {counted(writer.warned_tables, 'table')}; see the column warnings of index.csv.")
    if writer.key_values:
        say(f"Outside the tables: {counted(writer.key_values, 'pair')} of key and value; see key_values.csv.")
    if writer.leftovers:
        say(f"Left over, in no table, title or note: {counted(writer.leftovers, 'cell')}; see leftovers.csv.")
    if (open_columns := sum(writer.findings[code] for code in OPEN_SPELLING)) and not (made and made.schema):
        say(f"Left as text, since it can be read in two ways: {counted(open_columns, 'column')}.")
        say("columns.csv says which; --decimal and --dates settle them.")
    if made:
        _report_data_sets(made, writer)
    say(f"To see each table beside its sheet, least certain first, open {output / 'review.html'}.")


def _report_data_sets(made: "Made", writer: "TableWriter") -> None:
    from cellrole_converters.datasets.making import FAULTS_OF_ROWS

    if made.verdicts or made.schema:
        say(made.totals_in_words() + "; see checks.csv" * bool(made.verdicts) + ".")
    if copies := made.copied_files:
        named = [f"{copy} (the same as {first})" for copy, first in copies.items()]
        say(f"Counted only once: the {some_of('file', named)}.")
    if missing := writer.missing_files() if made.schema else {}:
        say(f"Missing from the data set: the {some_of('file', list(missing))}.")
    if misfits := made.misfits:
        example = next((table for table in misfits if table.is_near), next(iter(misfits)))
        why = f"{example.source}, since {misfits[example]}"
        say(f"Not in the data set: {counted(len(misfits), 'table')}, such as {why}.")
        say("misfits.csv has each reason. To take such a table in, add one of its rows to the example.")
    if count := sum(writer.findings[code] for code in FAULTS_OF_ROWS):
        say(f"With missing or broken values, or repeated rows: {counted(count, 'place')}; see findings.csv.")
    for remark in (*made.unused_examples, *made.open_questions):
        say(f"{remark}.")


def _render(reader: "Reader", options: "OutputOptions", file: str, sha256: str, sheet: "Sheet") -> "RenderedSheet":
    from cellrole_converters.writers.rendering import render_sheet

    return render_sheet(file, sha256, sheet, reader.read(file, sha256, sheet), options)
