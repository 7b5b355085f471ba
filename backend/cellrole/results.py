"""What reading gives: tables, and the sheets that they come from."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
import pandas as pd

from cellrole.inputs import listed
from cellrole.notebook import sheet_html, table_html
from cellrole.problems import at_least, check_option, wrong_type
from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import LEAST_TRUSTED, warnings_of
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure, TableStructure
from cellrole_converters.tables import table as arrays
from cellrole_converters.tables.attachments import ATTACHMENT_FIELDS, list_attachments
from cellrole_converters.tables.extraction import Extraction, extract_tables
from cellrole_converters.tables.frames import Names, to_frame
from cellrole_converters.tables.listing import (
    CAPTION_FIELDS,
    FILLED_FIELDS,
    FINDING_FIELDS,
    KEY_VALUE_FIELDS,
    LEFTOVER_FIELDS,
    addresses_of,
    describe_column,
    describe_finding,
    list_captions,
    list_filled,
    list_key_values,
    list_leftovers,
)
from cellrole_converters.tables.long import check_kept, long_table
from cellrole_converters.tables.table import Spelling, text_column
from cellrole_converters.tables.turning import turned
from cellrole_converters.wording import place_name
from cellrole_converters.writers.chunks import chunks_of
from cellrole_converters.writers.declared_names import declared_names
from cellrole_converters.writers.markdown import to_markdown
from cellrole_converters.writers.parts import LEAST_PART_SIZE, About

Shape: TypeAlias = Literal["wide", "long"]
Keep: TypeAlias = str | int | Iterable[str | int] | None
SHAPES, NAMES = get_args(Shape), get_args(Names)


@dataclass(frozen=True, eq=False)
class Table:
    """One table of a sheet, as `extract` gives it. In a notebook it shows itself.

    Attributes
    ----------
    file, sheet, range : str
        Where it lies. The sheet of a CSV file has no name.
    title : str
    confidence : float
        The probability that its range, its header and its totals are all right. It is under 0.8 if it is in doubt.
    notes : list of str
    warnings : list of str
        What may be wrong with it, in words. `findings` has the same as data.
    orientation : {"rows", "columns"}
        "columns" if it was turned.
    taught_by : str
        The labelled sheets whose labels were carried to its sheet.
    sha256 : str
        The SHA-256 of its file, in hexadecimal digits.

    Examples
    --------
    >>> (table,) = cellrole.extract("january.xlsx")
    >>> table.frame.columns.tolist()
    ['Town', 'Units', 'Revenue', 'is_derived', 'source_row']
    >>> table.cells.loc[0, "Units"]
    'B4'
    """

    file: str
    sheet: str
    range: str
    title: str
    confidence: float
    notes: list[str] = field(repr=False)
    warnings: list[str] = field(repr=False)
    orientation: str = field(repr=False)
    taught_by: str = field(repr=False)
    sha256: str = field(repr=False)
    _sheet: Sheet = field(repr=False)
    _structure: TableStructure = field(repr=False)
    _wide: arrays.ExtractedTable = field(repr=False)
    _whole: Structure = field(repr=False)
    _spelling: Spelling = field(repr=False)

    @property
    def place(self) -> str:
        """Its file, sheet and range, as in `january.xlsx / Sales / A3:C8`."""
        return place_name(self.file, self.sheet, self.range)

    @cached_property
    def declared_name(self) -> str:
        """The name of the Excel Table, pivot table or defined name that covers it, or "" if none does."""
        return next(declared_names(self._sheet, [self._wide.box]))

    @property
    def is_in_doubt(self) -> bool:
        """Whether `extract --strict` would fail on it."""
        return self.confidence < LEAST_TRUSTED

    @cached_property
    def findings(self) -> pd.DataFrame:
        """What `warnings` says, as data: each finding's `code`, `severity`, `cells`, `column` and `message`."""
        return pd.DataFrame(
            [describe_finding(each, self.range) for each in self._wide.findings], columns=FINDING_FIELDS
        )

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The values. Its `attrs` hold the file, sha256, sheet, range, title, notes, warnings and confidence."""
        return self.to_frame()

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The cell, such as B7, that each value of `frame` came from."""
        traced = [(column.name, column.cells) for column in self._wide.columns if column.cells is not None]
        return to_frame([text_column(name, addresses_of(self._sheet, cells)) for name, cells in traced])

    @cached_property
    def filled(self) -> pd.DataFrame:
        """The labels that were filled into empty cells, each with the cell that it came from and the evidence."""
        return pd.DataFrame(list_filled(self._sheet, self._wide), columns=FILLED_FIELDS)

    @cached_property
    def attachments(self) -> pd.DataFrame:
        """The comments, link targets and struck-out text of its cells, each with its record's row and its column."""
        rows, _ = list_attachments(self._sheet, [self._structure], [self._wide])
        return pd.DataFrame(rows, columns=ATTACHMENT_FIELDS).astype({"source_row": "Int64"})

    @cached_property
    def columns(self) -> pd.DataFrame:
        """For each column of `frame`: its letter, its type, whether it is derived or hidden, and its whole header."""
        return pd.DataFrame(map(describe_column, self._wide.columns)).set_index("column")

    def turned(self) -> "Table":
        """Give the table with its rows and columns swapped. Its values are typed anew, by their new columns.

        Examples
        --------
        >>> (table,) = cellrole.extract("visitors.xlsx")
        >>> table.turned().frame["North"].tolist()[:2]
        [120, 135]
        """
        tables = list(self._whole.tables)
        position = tables.index(self._structure)
        tables[position] = turned(self._sheet, self._structure)
        whole = replace(self._whole, tables=tables)
        return SheetResult.of(self.file, self.sha256, self._sheet, whole, self._spelling).tables[position]

    def long(self, keep: Keep = None) -> pd.DataFrame:
        """Give one value in each row, with all its labels. A list of records with nothing to unpivot stays as it is.

        Parameters
        ----------
        keep : str or list of str, default=None
            The columns of `frame` that stay columns. All others are then unpivoted, whatever they hold.

        Returns
        -------
        frame : DataFrame
            A column for each level of the row labels and of the column labels, and then `value`, `unit`, `is_derived`,
            `cell_marks` and `source_cell`. Its `attrs` are as those of `frame`.

        Raises
        ------
        CellroleError
            If the table has no column of a name in `keep`.

        Examples
        --------
        >>> (table,) = cellrole.extract("visitors.xlsx")
        >>> table.long()[["Region", "year", "value", "source_cell"]].head(2)
          Region  year  value source_cell
        0  North  2023    120          B4
        1  North  2024    135          C4
        """
        return self.to_frame(shape="long", keep=keep)

    def to_frame(self, *, shape: Shape = "wide", keep: Keep = None, names: Names = "sheet") -> pd.DataFrame:
        """Give a new DataFrame of the values, such as `frame` or `long` gives.

        Parameters
        ----------
        shape : {"wide", "long"}, default="wide"
            The table as it lies in the sheet, or with one value in each row.
        keep : str or list of str, default=None
            As for `long`.
        names : {"sheet", "sql"}, default="sheet"
            The columns' names as in the sheet, or as SQL takes them without quotes.

        Examples
        --------
        >>> (table,) = cellrole.extract("reports/march.xlsx")
        >>> table.to_frame(names="sql").columns[:2].tolist()
        ['town', 'units_sold']
        """
        check_option("names", names, NAMES)
        table = self._checked(shape, keep)
        frame = to_frame(table.columns, names)
        frame.attrs.update(asdict(self._about(table)).items())
        return frame

    def to_markdown(self, *, shape: Shape = "wide", keep: Keep = None) -> str:
        """Give the table as Markdown, with its title, source, units, notes and warnings.

        Parameters
        ----------
        shape : {"wide", "long"}, default="wide"
            The table as it lies in the sheet, or with one value in each row.
        keep : str or list of str, default=None
            As for `long`.

        Examples
        --------
        >>> (table,) = cellrole.extract("january.xlsx")
        >>> table.to_markdown().splitlines()[0]
        '# Sales in January 2026'
        """
        table = self._checked(shape, keep)
        return to_markdown(table.columns, self._about(table))

    def chunks(
        self, rows: int = 50, *, size: int | None = None, shape: Shape = "wide", keep: Keep = None
    ) -> list[dict[str, Any]]:
        """Cut the table into parts for a search index. Each repeats the title, the header and the notes.

        Parameters
        ----------
        rows : int, default=50
            The most records in a part.
        size : int, default=None
            The most characters in a part's `text`, from 200. What is too long for one part goes on in the next.
        shape : {"wide", "long"}, default="wide"
            The table as it lies in the sheet, or with one value in each row.
        keep : str or list of str, default=None
            As for `long`.

        Returns
        -------
        chunks : list of dict
            Each has an `id`, its Markdown as `text`, the table's `file`, `sha256`, `sheet`, `range`, `title` and
            `confidence`, its number from 1 as `part`, and the range of its own records as `part_range`. All are text
            or numbers.

        Examples
        --------
        >>> (table,) = cellrole.extract("january.xlsx")
        >>> [chunk["part_range"] for chunk in table.chunks(rows=3)]
        ['A4:C6', 'A7:C8']
        """
        table = self._checked(shape, keep)
        about, most = self._about(table), None if size is None else at_least("size", size, LEAST_PART_SIZE)
        shared = {name: getattr(about, name) for name in ("file", "sha256", "sheet", "range", "title", "confidence")}
        return [
            {"id": f"{self.place} / {part.number}", "text": text}
            | shared
            | {"part": part.number, "part_range": part.range}
            for part, text in chunks_of(table.columns, about, at_least("rows", rows, 1), most)
        ]

    def _repr_html_(self) -> str:
        return table_html(self.place, self._wide, self.to_frame())

    def _shaped(self, shape: Shape, keep: tuple[str, ...]) -> arrays.ExtractedTable:
        return long_table(self._sheet, self._structure, self._wide, keep) if shape == "long" else self._wide

    def _checked(self, shape: Shape, keep: Keep) -> arrays.ExtractedTable:
        names = names_to_keep(shape, keep)
        check_kept(names, [column.name for column in self._wide.columns], f"{self.place}: has no")
        return self._shaped(shape, names)

    def _about(self, table: arrays.ExtractedTable) -> About:
        place = self.file, self.sheet, self.range
        return About(*place, self.title, table.notes, table.warnings, self.confidence, self.sha256)


def names_to_keep(shape: Shape, keep: Keep) -> tuple[str, ...]:
    """Check the arguments that choose a shape. A column that is named by a year may be given as a number."""
    check_option("shape", shape, SHAPES)
    names = [] if keep is None else listed(keep)
    for name in names:
        if isinstance(name, bool) or not isinstance(name, str | Integral):
            raise wrong_type("keep", "a column's name or a list of them", name)
    if names and shape != "long":
        raise CellroleError("keep needs shape='long'")
    return tuple(map(str, names))


@dataclass(frozen=True, eq=False)
class SheetResult:
    """How one sheet was read, as `extract_sheets` gives it. In a notebook it shows itself, coloured by role.

    Attributes
    ----------
    file, sheet : str
    tables : list of Table
    notes, leftovers, key_values : DataFrame
        The cells that are in no table.
    warnings : list of str
        One for each table that was found but cannot be given.
    taught_by : str
        The labelled sheets whose labels were carried to this one.

    Examples
    --------
    >>> (result,) = cellrole.extract_sheets("january.xlsx")
    >>> result.roles["B8"]
    'derived'
    >>> least_certain = result.cells.nsmallest(5, "confidence")
    """

    file: str
    sheet: str
    tables: list[Table]
    warnings: list[str] = field(repr=False)
    taught_by: str = field(repr=False)
    _sheet: Sheet = field(repr=False)
    _structure: Structure = field(repr=False)
    _found: Extraction = field(repr=False)

    @classmethod
    def of(cls, file: str, sha256: str, sheet: Sheet, structure: Structure, spelling: Spelling) -> Self:
        """Build the tables of a sheet whose structure is known."""
        found = extract_tables(sheet, structure, spelling)
        tables = [
            Table(
                file,
                sheet.name,
                table.box.a1,
                table.title,
                table.confidence,
                table.notes,
                table.warnings,
                table.orientation,
                structure.taught_by,
                sha256,
                sheet,
                table_structure,
                table,
                structure,
                spelling,
            )
            for table, table_structure in zip(found.tables, structure.tables, strict=True)
        ]
        warnings = warnings_of(structure.findings)
        return cls(file, sheet.name, tables, warnings, structure.taught_by, sheet, structure, found)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """The findings about the sheet itself, such as a box that gave no table. Each table has its own."""
        return pd.DataFrame(map(describe_finding, self._structure.findings), columns=FINDING_FIELDS)

    @cached_property
    def notes(self) -> pd.DataFrame:
        """Each title and note, with its table's position in `tables`."""
        rows = list_captions(self._sheet, self._structure.roles, self._structure.role_set, self._found.captions)
        return pd.DataFrame(rows, columns=("table", *CAPTION_FIELDS)).astype({"table": "Int64"})

    @cached_property
    def leftovers(self) -> pd.DataFrame:
        """Every cell that is in no table, and is neither a title nor a note."""
        rows = list_leftovers(self._sheet, self._structure.roles, self._structure.role_set, self._found.leftovers)
        return pd.DataFrame(rows, columns=LEFTOVER_FIELDS).astype({"number": np.float64})

    @cached_property
    def attachments(self) -> pd.DataFrame:
        """The comments, link targets and struck-out text of the cells in no table. Each table has its own."""
        rows = list_attachments(self._sheet, self._structure.tables, self._found.tables)[-1]
        return pd.DataFrame(rows, columns=ATTACHMENT_FIELDS)[["cell", "kind", "text"]]

    @cached_property
    def key_values(self) -> pd.DataFrame:
        """The settings, such as "Site: Weir", among the notes and leftovers."""
        return pd.DataFrame(list_key_values(self._sheet, self._structure.key_values), columns=KEY_VALUE_FIELDS)

    @property
    def place(self) -> str:
        """Its file and sheet, as in `january.xlsx / Sales`."""
        return place_name(self.file, self.sheet)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Each non-empty cell by its address: its `row` and `column` from 1, `text`, `role` and `confidence`."""
        sheet, structure = self._sheet, self._structure
        columns = {
            "row": sheet.rows + 1,
            "column": sheet.columns + 1,
            "text": sheet.texts,
            "role": np.array(structure.role_set.names, object)[structure.roles],
            "confidence": structure.confidence.astype(np.float64),
        }
        addresses = addresses_of(sheet, np.arange(len(sheet)))
        return pd.DataFrame(columns, index=pd.Index(addresses, name="cell"))

    @property
    def roles(self) -> "pd.Series[str]":
        """The role of each non-empty cell, by its address."""
        return self.cells["role"]

    @property
    def confidence(self) -> "pd.Series[float]":
        """The probability of each cell's role, by its address. It is 1 where a person gave the role."""
        return self.cells["confidence"]

    def _repr_html_(self) -> str:
        return sheet_html(self.place, self._sheet, self._structure, self._found.tables)
