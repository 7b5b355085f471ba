"""Making the data sets that were asked for out of a collection, and summing up how that went."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from cellrole_converters.datasets.checks import Figures, Verdict, compare_totals
from cellrole_converters.datasets.collection import Collection
from cellrole_converters.datasets.combining.column_map import ColumnMap
from cellrole_converters.datasets.combining.combiner import combine_tables
from cellrole_converters.datasets.data_set import Checks, DataSet, HeldTable
from cellrole_converters.datasets.schemas.examples import Examples
from cellrole_converters.datasets.schemas.gathering import gather
from cellrole_converters.datasets.schemas.learning import Learned, learn_schema
from cellrole_converters.datasets.schemas.schema import Schema
from cellrole_converters.findings import Code, warnings_of
from cellrole_converters.tables.table import Column
from cellrole_converters.wording import counted, place_name, some_of

Plan: TypeAlias = Examples | Schema | ColumnMap | None  # with neither of the first two, each template gives a data set

FAULTS_OF_ROWS = (Code.BROKEN_TYPE, Code.EMPTY_FIELD, Code.REPEATED_ROWS)
MISFIT_FIELDS = ("table", "file", "sheet", "range", "reason")


@dataclass
class Made:
    """The data sets of a collection. Go through `checks` first, since that completes the tables' findings."""

    data_sets: Iterable[DataSet]
    tables: list[HeldTable]  # but for those of copies
    copies: dict[HeldTable, HeldTable]
    _checks: Checks
    schema: Schema | None = None
    unused_examples: list[str] = field(default_factory=list)
    open_questions: list[str] = field(default_factory=list)
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    unbalanced: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # the totals, by file

    def checks(self) -> Iterator[list[Column]]:
        """Give each stated total beside the sum of its rows, once and in parts, and count the verdicts."""
        for checks in self._checks.settle():
            verdicts = checks["verdict"].values
            self.verdicts.update(verdicts.tolist())
            for at in (verdicts == Verdict.DIFFERS).nonzero()[0].tolist():
                file, sheet, cell = (checks[name].values[at] for name in ("file", "sheet", "cell"))
                self.unbalanced[file].append(place_name(sheet, cell))
            yield list(checks.values())

    @property
    def misfits(self) -> dict[HeldTable, str]:
        """The tables that do not fit the schema, each with the reason."""
        findings = ((table, finding) for table in self.tables for finding in table.findings)
        return {table: finding.details[0] for table, finding in findings if finding.code == Code.DOES_NOT_FIT}

    @property
    def copied_files(self) -> dict[str, str]:
        """The files that were counted only once, each with the file that it repeats."""
        return {copy.source.file: table.source.file for copy, table in self.copies.items()}

    def copies_in_words(self) -> list[str]:
        """Say of each copy that it counts once."""
        return [f"{copy}: is a copy of {first}, and counts once" for copy, first in self.copied_files.items()]

    def missing_files(self) -> dict[str, str]:
        """Give the files of which no table fits, each with the reason of the table that comes nearest."""
        misfits = self.misfits
        present = {table.source.file for table in self.tables if table not in misfits}
        reasons: dict[str, str] = {}
        for table in sorted(misfits, key=lambda each: not each.is_near):
            reasons.setdefault(table.source.file, misfits[table])
        return {file: reasons[file] for file in sorted(reasons.keys() - present)}

    def faults(self) -> list[str]:
        """Say all that keeps the data sets from being complete and proven. It is empty if they are."""
        missing = self.missing_files()
        near = (each for each in self.misfits.items() if each[0].is_near and each[0].source.file not in missing)
        of_tables = (
            (each.source, [one for one in each.findings if one.code in FAULTS_OF_ROWS]) for each in self.tables
        )
        return [
            *self.unused_examples,
            *self.open_questions,
            *(f"{file}: is missing from the data set, since {reason}" for file, reason in missing.items()),
            *(f"{table.source}: is not in the data set, since {reason}" for table, reason in near),
            *(
                f"{file}: the rows do not add up to the {some_of('total', cells)}"
                for file, cells in self.unbalanced.items()
            ),
            *(f"{source}: {warning}" for source, findings in of_tables for warning in warnings_of(findings)),
        ]

    def totals_in_words(self) -> str:
        """Say how many of the stated totals agree with the rows."""
        total, rounded = self.verdicts.total(), self.verdicts[Verdict.ROUNDED]
        if not total:
            return "The sheets state no totals to check the rows against"
        agreeing = f"Totals that agree with the rows: {total - self.verdicts[Verdict.DIFFERS]:,} of {total:,}"
        agreeing += f", of which {rounded:,} only but for rounding" * bool(rounded)
        return agreeing + f"; the others are in {counted(len(self.unbalanced), 'file')}" * bool(self.unbalanced)


def make_data_sets(collection: Collection, plan: Plan, earlier: Mapping[str, str] | None = None) -> Made:
    """`earlier` has the data set that each table, by its name, went to in the last run."""
    sheets = collection.sheets()
    tables = [table for sheet in sheets for table in sheet.tables]
    if isinstance(plan, Examples | Schema):
        learned = learn_schema(plan, sheets) if isinstance(plan, Examples) else Learned(plan)
        data_set, schema, checks, known = gather(learned.schema, sheets, collection.keep)
        remarks = learned.unused(known), list(learned.open_questions)
        return Made([data_set], tables, collection.copies, checks, schema, *remarks)
    checks = Checks(collection.keep)
    for sheet in sheets:
        views = zip(sheet.tables, sheet.load().tables, strict=True)
        checks.add(sheet.tables, compare_totals((held.name, view, Figures.of_whole(view)) for held, view in views))
    return Made(combine_tables(tables, plan, earlier or {}), tables, collection.copies, checks)
