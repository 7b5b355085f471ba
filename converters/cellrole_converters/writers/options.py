"""What the user has asked to be written, and in which form."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, Literal, Self, get_args

from cellrole_converters.datasets.combining.column_map import MAPPING_FILE, read_column_map
from cellrole_converters.datasets.making import Plan
from cellrole_converters.datasets.schemas.examples import Examples, read_examples
from cellrole_converters.datasets.schemas.schema import SCHEMA_FILE, Schema, read_schema
from cellrole_converters.errors import CellroleError
from cellrole_converters.tables.table import UNSAID, Column, Spelling
from cellrole_converters.tables.turning import Orientation
from cellrole_converters.writers.chunks import chunks_of
from cellrole_converters.writers.jsonl import part_to_line
from cellrole_converters.writers.parts import LEAST_PART_SIZE, About

Format = Literal["csv", "parquet", "xlsx", "md", "jsonl", "duckdb"]
_DOCUMENTS = ("md", "jsonl")  # the formats that carry a table's title, notes and warnings
_PLAIN = ("format", "coloured", "shape", "names", "part_rows", "part_size", "orientation")
# The options that name a file which says what the data sets are like, and what reads it.
_PLANS: dict[str, Callable[[Path], Plan]] = {"like": read_examples, "schema": read_schema, "columns": read_column_map}


@dataclass(frozen=True)
class OutputOptions:
    """The options of `extract` and `export` that shape the output. Those that cannot work are refused at once."""

    format: Format = "csv"
    combine: bool = False
    coloured: bool = False
    spelling: Spelling = UNSAID
    plan: Plan = None  # what the user says of the data sets; it needs `combine`
    plan_file: Path | None = None
    shape: Literal["wide", "long"] = "wide"
    names: Literal["sheet", "sql"] = "sheet"
    part_rows: int | None = None
    part_size: int | None = None
    keep: tuple[str, ...] = ()
    orientation: Orientation | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Take those of a command's options that shape the tables, by their names."""
        plain = {name: given[name] for name in _PLAIN if name in given}
        if "keep" in given and plain.setdefault("shape", "long") == "long":
            plain["keep"] = tuple(given["keep"])
        plans = [name for name in _PLANS if name in given]
        if {"like", "schema"} & given.keys():
            others = [*plans[1:], *(name for name in ("combine", "keep") if name in given)]
            if others := others + ["shape long"] * (given.get("shape") == "long"):
                raise CellroleError(f"--{plans[0]} and --{others[0]} both say what the data set is like; give one")
        return cls(
            **plain,
            combine="combine" in given or bool(plans),
            spelling=Spelling(given.get("decimal"), given.get("dates")),
            plan=_PLANS[plans[0]](given[plans[0]]) if plans else None,
            plan_file=given[plans[0]] if plans else None,
        )

    @property
    def has_schema(self) -> bool:
        """Whether one data set is made, by example rows or by a schema."""
        return isinstance(self.plan, Examples | Schema)

    @property
    def plan_name(self) -> str:
        """The name of the file in which a run says how it made its data sets."""
        return SCHEMA_FILE if self.has_schema else MAPPING_FILE

    def plan_name_in(self, output: Path) -> str:
        """Give `plan_name`, unless that must make way for an earlier such file that was passed back from `output`."""
        path, usual = self.plan_file, Path(self.plan_name)
        if path and path.name.startswith(usual.stem) and path.resolve().parent == output.resolve():
            return f"{path.stem}.new{usual.suffix}"
        return self.plan_name

    def __post_init__(self) -> None:
        if self.format not in get_args(Format):
            raise CellroleError(f"there is no format {self.format!r}")
        if self.part_rows is not None and self.format not in _DOCUMENTS:
            raise CellroleError("--part-rows needs --format md or --format jsonl")
        if self.part_size is not None and self.format not in _DOCUMENTS:
            raise CellroleError("--part-size needs --format md or --format jsonl")
        if self.part_size is not None and self.part_size < LEAST_PART_SIZE:
            raise CellroleError(f"--part-size must be at least {LEAST_PART_SIZE}, not {self.part_size}")
        if self.format == "duckdb" and not find_spec("duckdb"):
            raise CellroleError('--format duckdb needs DuckDB: pip install "cellrole[duckdb]", or pip install duckdb')


def write_table(stream: IO[bytes], tables: Iterable[tuple[list[Column], About]], options: OutputOptions) -> None:
    """Write one file. Several tables must have the same names and types."""
    if options.format not in _DOCUMENTS:
        import_module(f"{__package__}.{options.format}").write(stream, (columns for columns, _ in tables))
        return
    separator = ""
    for columns, about in tables:
        for part, text in chunks_of(columns, about, options.part_rows, options.part_size):
            stream.write((part_to_line(part, about, text) if options.format == "jsonl" else separator + text).encode())
            separator = "\n"
