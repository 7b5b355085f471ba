"""Score which tables `--combine` puts together, beside the rule that their headers must be equal.

    python -m benchmarks.combining CORPORA/families CORPORA/fuste CORPORA/office --models FOLDS

The files of the first corpus are named TEMPLATE-NN. All corpora are combined in one run, under names that tell nothing.
`together` is the share of a template's sheets whose largest table is in the template's main data set, averaged over
templates. `strangers` are the tables of other files in those data sets. The other corpora name no templates, so a
stranger from there may be a true sibling: `--list` names each, and all else that only the new rule joins.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.folds import TUNING_FOLDS, Models, parser_for
from cellrole_backend.experiments.simulation import folds_of
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.datasets.combining.combiner import combine_tables
from cellrole_converters.datasets.data_set import HeldTable, in_memory
from cellrole_converters.datasets.source import TableSource
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.long import long_table
from cellrole_converters.tables.table import Column

_DIGITS_AS_LETTERS = str.maketrans("0123456789", "qrsuvwxyzj")


class Found(NamedTuple):
    """An extracted table, with the template that its file is known to come from."""

    file: str
    template: str  # empty if unknown
    fold: int
    is_largest: bool  # on its sheet
    source: TableSource
    columns: list[Column]


def find_tables(corpora: Sequence[Sequence[LabelledSheet]], models: Models, *, long: bool) -> Iterator[Found]:
    """A sheet that two corpora hold counts once. The model only finds the tables, so it may have seen some."""
    seen = set()
    for position, corpus in enumerate(corpora):
        for fold, each in zip(folds_of(corpus), corpus, strict=True):
            if (each.sha256, each.sheet.name) in seen or fold not in models:
                continue
            seen.add((each.sha256, each.sheet.name))
            structure = read_structure(models[fold], each.sheet)
            tables = extract_tables(each.sheet, structure).tables
            largest = max(tables, key=lambda table: len(table.cells), default=None)
            template = "" if position else each.file.rpartition("-")[0]
            for table, outline in zip(tables, structure.tables, strict=True):
                name = each.sha256.translate(_DIGITS_AS_LETTERS)
                source = TableSource(name, each.sheet.name, table.box.a1, table.title, table.notes)
                columns = (long_table(each.sheet, outline, table) if long else table).columns
                yield Found(each.file, template, fold, table is largest, source, columns)


def by_equal_headers(tables: Sequence[Found]) -> list[Hashable]:
    """Give each table's data set under the baseline, which joins tables of the same column names."""
    owns = ([column for column in table.columns if column.letter] for table in tables)
    return [
        frozenset(column.name.casefold() for column in own) if any(column.header for column in own) else position
        for position, own in enumerate(owns)
    ]


def by_templates(tables: Sequence[Found]) -> list[Hashable]:
    """Give each table's data set under `--combine`."""
    data_sets = combine_tables(HeldTable("", table.source, in_memory(table.columns)) for table in tables)
    names = {each.source.table_key: data_set.name for data_set in data_sets for each in data_set.tables}
    return [names[table.source.table_key] for table in tables]


def score(tables: Sequence[Found], data_sets: Sequence[Hashable], template: str) -> tuple[float, list[Found]]:
    """Give the share of the template's tables that are together, and the strangers among them."""
    placed = list(zip(tables, data_sets, strict=True))
    counts = Counter(data_set for table, data_set in placed if table.template == template and table.is_largest)
    ((main, together),) = counts.most_common(1)
    strangers = [table for table, data_set in placed if data_set == main and table.template != template]
    return together / counts.total(), strangers


def report(rule: str, tables: Sequence[Found], data_sets: Sequence[Hashable], *, listing: bool) -> None:
    """Print how well a rule keeps the templates together, on the tuning folds and on the others."""
    folds = {table.template: table.fold for table in tables if table.template}
    scores = {template: score(tables, data_sets, template) for template in sorted(folds)}
    print(f"{rule}: {len(tables)} tables make {len(set(data_sets))} data sets")
    for part, is_tuning in (("tuning folds", True), ("other folds", False)):
        if chosen := [each for template, each in scores.items() if (folds[template] in TUNING_FOLDS) == is_tuning]:
            together = sum(share for share, _ in chosen) / len(chosen)
            strangers = sum(len(found) for _, found in chosen)
            print(f"  {part}: templates={len(chosen)} together={together:.3f} strangers={strangers}")
    for template, (share, found) in scores.items() if listing else ():
        print(f"    {template} (fold {folds[template]}): {share:.2f}", *(table.file for table in found))


def list_differences(tables: Sequence[Found], old: Sequence[Hashable], new: Sequence[Hashable], verb: str) -> None:
    """Print the data sets of `new` that hold tables from several of `old`, with one table for each."""
    groups = defaultdict[Hashable, dict[Hashable, Found]](dict)
    for table, before, after in zip(tables, old, new, strict=True):
        groups[after].setdefault(before, table)
    for group in (each for each in groups.values() if len(each) > 1):
        print(f"{verb}:")
        for table in group.values():
            names = " | ".join(column.name for column in table.columns if column.letter)
            print(f"  fold {table.fold} {table.file} {table.source.range} [{table.source.title:.50}] {names:.120}")


def main(arguments: list[str] | None = None) -> None:
    """Combine the corpora under both rules, and print their scores."""
    parser = parser_for(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--long", action="store_true", help="combine the long tables")
    parser.add_argument("--list", action="store_true", help="name the strangers, and where the two rules differ")
    given = parser.parse_args(arguments)
    tables = list(find_tables(list(map(load_corpus, given.corpora)), given.models, long=given.long))
    old, new = by_equal_headers(tables), by_templates(tables)
    report("equal headers", tables, old, listing=given.list)
    report("templates", tables, new, listing=given.list)
    if given.list:
        list_differences(tables, old, new, "Joined")
        list_differences(tables, new, old, "Parted")


if __name__ == "__main__":
    main()
