"""What became of each input file of a run, as files.csv lists it."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    """What became of a file. Users see the values, so they never change."""

    TABLES = "tables"
    NO_TABLE = "no_table"
    LABELLED_NO_TABLE = "labelled_no_table"  # people say that it has none
    PASSED_OVER = "passed_over"  # it lacks the sheets that were asked for
    FAILED = "failed"


@dataclass
class FileEntry:
    """A file's row of files.csv."""

    file: str
    outcome: Outcome = Outcome.LABELLED_NO_TABLE  # until one of its sheets says otherwise
    sheets: int = 0
    tables: int = 0
    tables_in_doubt: int = 0
    reason: str = ""  # why no sheet was read

    def add_sheet(self, tables: int, is_unexplained: bool) -> None:
        """Count a sheet. It is unexplained if it gave no table, and nobody said that it has none."""
        self.sheets += 1
        self.tables += tables
        if self.tables or is_unexplained:
            self.outcome = Outcome.TABLES if self.tables else Outcome.NO_TABLE
