"""An extracted table, held as plain arrays. Its rows are called records, to tell them from the rows of the sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import Code, Finding, warnings_of
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import Fill

# The columns that Cellrole adds. A sheet's own column of such a name gets a suffix.
GROUPS = ("row_group", "row_group_2", "row_group_3", "row_group_4")
IS_DERIVED, IS_HIDDEN, MARKS = "is_derived", "is_hidden", "cell_marks"
SOURCE_FILE, SOURCE_SHEET, SOURCE_RANGE, SOURCE_ROW = "source_file", "source_sheet", "source_range", "source_row"
TRAILING = (IS_DERIVED, IS_HIDDEN, MARKS, SOURCE_FILE, SOURCE_SHEET, SOURCE_RANGE, SOURCE_ROW)
# Those that only a long table has.
VALUE, UNIT = "value", "unit"
SOURCE_CELL, SOURCE_MARKS, SOURCE_NOTES = "source_cell", "source_marks", "source_notes"

EPOCH = np.datetime64("1899-12-30", "ms")
_MILLISECONDS_A_DAY = 86_400_000
_ALL_RECORDS = slice(None)


DecimalSign: TypeAlias = Literal["point", "comma"]
DateOrder: TypeAlias = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class Spelling:
    """How the user says that text is to be read where a column leaves it open."""

    decimal: DecimalSign | None = None
    dates: DateOrder | None = None

    def __post_init__(self) -> None:
        for name, choices in (("decimal", get_args(DecimalSign)), ("dates", get_args(DateOrder))):
            if getattr(self, name) not in (None, *choices):
                raise CellroleError(f"{name} must be {' or '.join(choices)}")


UNSAID = Spelling()


class Type(StrEnum):
    """The type of a column's values."""

    TEXT = "text"
    INTEGER = "integer"
    NUMBER = "number"
    BOOLEAN = "boolean"
    DATE = "date"
    DATETIME = "datetime"
    TIME = "time"  # of day, or a duration


NUMERIC = (Type.INTEGER, Type.NUMBER)
_NUMPY_TYPES = {Type.INTEGER: np.int64, Type.NUMBER: np.float64, Type.BOOLEAN: np.bool_}


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table, with `values` of the shape (n_records,).

    Text is held as objects, with None for no value. All else is held as floats, with NaN for no value, and dates and
    times count days.
    """

    name: str
    type: Type
    values: NDArray[Any]
    cells: Indices | None = None  # where each value came from, or NO_CELL
    fills: NDArray[np.uint8] | None = None  # for each record, a Fill; None if all values are the records' own
    letter: str = ""  # its `source_column`; empty for a column that Cellrole adds
    header: tuple[str, ...] = ()  # every header text above it
    marks: tuple[str, ...] = ()  # the footnote marks of its name
    derived: bool = False
    is_hidden: bool = False  # in the sheet
    remark: str = ""
    unit: str = ""  # that all its values share
    decimals: int = 0  # the fewest that its numbers are written with
    spelling: str = ""  # the decimal sign or order of dates that its text proves
    readings: dict[str, "Column"] = field(default_factory=dict)  # if left as text: what each spelling would make of it
    marked: Sequence[int] = ()  # the records whose cell's text says more than their value, ascending
    units: Sequence[str] = ()  # for each record, but only if they vary
    left_as_text: Code | None = None  # why it is text, although most of its cells are values

    @property
    def is_figures(self) -> bool:
        """Whether most of its cells are values, though it is left as text."""
        return self.left_as_text is not None

    @property
    def is_filled(self) -> bool:
        """Whether any of its blanks were filled with the label above, since the rows form a hierarchy."""
        return self.fills is not None and bool((self.fills == Fill.HIERARCHY).any())

    def only(self, records: slice | Indices | list[int]) -> "Column":
        """Give the values of some records, without what else is known of each."""
        readings = {spelling: each.only(records) for spelling, each in self.readings.items()}
        return replace(
            self, values=self.values[records], cells=None, fills=None, readings=readings, marked=(), units=()
        )

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        """Whether each record lacks a value."""
        missing: NDArray[np.bool_] = np.isnan(self.values) if self.type != Type.TEXT else self.values == None  # noqa: E711
        return missing

    def typed(self) -> NDArray[Any]:
        """Give the values in their NumPy type, with zero for those that are missing."""
        return self.values if self.type == Type.TEXT else _typed(np.where(self.missing, 0, self.values), self.type)

    def texts(self, records: slice | Indices | list[int] = _ALL_RECORDS) -> list[str]:
        """Spell the values as any program reads them: ISO dates, a decimal point, and "" for a missing one."""
        values = self.values[records]
        if self.type == Type.TEXT:
            return [text or "" for text in values.tolist()]
        (present,) = (~np.isnan(values)).nonzero()
        if len(present) == len(values):
            return _spelled(values, self.type, self.decimals)
        texts = empty_texts(len(values))
        texts[present] = _spelled(values[present], self.type, self.decimals)
        spelled: list[str] = texts.tolist()
        return spelled


def _typed(values: NDArray[np.float64], column_type: Type) -> NDArray[Any]:
    if column_type in _NUMPY_TYPES:
        return values.astype(_NUMPY_TYPES[column_type], copy=False)
    spans: NDArray[Any] = np.rint(values * _MILLISECONDS_A_DAY).astype("timedelta64[ms]")
    if column_type == Type.TIME:
        return spans
    moments: NDArray[Any] = EPOCH + spans
    return moments.astype("datetime64[D]") if column_type == Type.DATE else moments


def _spelled(values: NDArray[np.float64], column_type: Type, decimals: int) -> list[str]:
    typed = _typed(values, column_type)
    if decimals and column_type == Type.NUMBER:
        return [np.format_float_positional(value, min_digits=decimals) for value in typed.tolist()]
    if column_type in _NUMPY_TYPES:
        return list(map(repr, typed.tolist()))
    if column_type == Type.TIME:
        return list(map(_clock, typed.astype(np.int64).tolist()))
    texts: list[str] = typed.astype(str).tolist()
    return texts if column_type == Type.DATE else [text.replace("T", " ").removesuffix(".000") for text in texts]


def _clock(milliseconds: int) -> str:
    minutes, rest = divmod(abs(milliseconds), 60_000)
    return f"{'-' * (milliseconds < 0)}{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}".removesuffix(".000")


def empty_texts(count: int) -> NDArray[np.object_]:
    """Make an array of empty strings, several times faster than `np.full` does."""
    texts = np.empty(count, object)
    texts.fill("")
    return texts


def text_column(name: str, texts: list[str], cells: Indices | None = None) -> Column:
    """Make a column of these texts, in which an empty one is a missing value."""
    return Column(name, Type.TEXT, np.array([text or None for text in texts], object), cells)


def hidden_column(is_hidden: NDArray[np.bool_]) -> list[Column]:
    """Make the column that tells the hidden records. Without any there is none."""
    return [Column(IS_HIDDEN, Type.BOOLEAN, is_hidden.astype(float))] if is_hidden.any() else []


class Caption(NamedTuple):
    """A cell that is a title or a note."""

    cell: int
    is_title: bool
    table: int | None  # the position of the nearest table, if the sheet has any


@dataclass(eq=False)
class ExtractedTable:
    """A table's columns, with where it lies and what is known about it."""

    box: Box
    columns: list[Column]
    cells: Indices  # those of the sheet that this table holds: as values, marks, names or groups
    orientation: str  # "rows", or "columns" if its records ran down the sheet's columns
    findings: list[Finding]
    confidence: float  # that its box, header and totals are all right, in hundredths; a doubt lowers it
    titles: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def warnings(self) -> list[str]:
        """Its findings in words."""
        return warnings_of(self.findings)

    @property
    def title(self) -> str:
        """Its distinct titles, joined by slashes."""
        return " / ".join(dict.fromkeys(self.titles))
