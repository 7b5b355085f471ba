"""A table's content, before it is laid out on a sheet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

from cellrole_converters.roles import DATA
from cellrole_converters.samples.block import Figure, Value
from cellrole_converters.samples.column_kinds import ColumnDesign


@dataclass(eq=False)
class RowDesign:
    """A record, a total, a group header or a repeated header, with a value for each of the table's columns."""

    values: list[Value]
    role: int = DATA
    indent: int = 0
    gap_above: int = 0
    parts: list["RowDesign"] = field(default_factory=list)  # the rows that a derived row is computed from
    subtracted: list["RowDesign"] = field(default_factory=list)
    operation: Callable[[list[float]], float] = sum
    spans: dict[int, "RowDesign"] = field(default_factory=dict)  # by column, the last row of a merged label


@dataclass
class TableDesign:
    """The columns and rows of a generated table, which have no styles or positions yet."""

    columns: list[ColumnDesign]
    rows: list[RowDesign]
    has_header: bool = True
    has_units: bool = False
    spanning: str = ""  # where the names over several columns stand, if the author has no choice
    keeps_names: bool = False  # the names are values, which an author's habit of capitals leaves alone
    is_rounded: bool = False  # totals were computed before their parts were rounded
    total_columns: dict[int, list[int]] = field(default_factory=dict)  # the columns that each is computed from
    computed_columns: dict[int, list[int]] = field(default_factory=dict)  # the same, for columns that are data

    @classmethod
    def of(cls, columns: Sequence[ColumnDesign], count: int) -> Self:
        """Make a table of `count` fresh records."""
        records = zip(*(column.draw(count) for column in columns), strict=True)
        return cls(list(columns), [RowDesign(list(record)) for record in records])

    @property
    def amounts(self) -> list[int]:
        """The indices of the columns that add up."""
        return [position for position, column in enumerate(self.columns) if column.adds_up]

    @property
    def is_all_text(self) -> bool:
        """Whether every column holds words, so that the records look like the header."""
        return all(column.is_text for column in self.columns)

    @property
    def is_computed_across(self) -> bool:
        """Whether any column is computed from other columns."""
        return bool(self.total_columns or self.computed_columns)

    def new_row(self, label: Value, role: int, label_column: int = 0) -> RowDesign:
        """Make a row that holds only a label. It is not yet among the table's rows."""
        return RowDesign([label if position == label_column else None for position in range(len(self.columns))], role)

    def insert_column(self, position: int, column: ColumnDesign, values: Sequence[Value]) -> None:
        """Insert a column with a value for each row, and renumber the references between columns."""
        self.columns.insert(position, column)
        for row, value in zip(self.rows, values, strict=True):
            row.values.insert(position, value)
        for sources in (self.total_columns, self.computed_columns):
            moved = {
                target + (target >= position): [source + (source >= position) for source in columns]
                for target, columns in sources.items()
            }
            sources.clear()
            sources.update(moved)


def figures_of(rows: Sequence[RowDesign], column: int) -> list[Figure]:
    """Give the stored numbers that these rows have in a column, passing over blanks and texts."""
    return [value for row in rows if isinstance(value := row.values[column], Figure)]


def formatted_like(figure: Figure, number: float, more_decimals: int = 0) -> Figure:
    """Give another number in the format of `figure`, rounded to its decimals."""
    return figure._replace(number=round(number, figure.decimals + more_decimals) + 0.0)
