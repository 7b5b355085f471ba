"""Findings: what a reader of a table should know about how it was made, and the rule for which tables are in doubt.

A finding is data. It is put into words only on its way out, and nothing reads those words back.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, StrEnum
from typing import NamedTuple

from cellrole_converters.ranges import Box
from cellrole_converters.wording import some_of

LEAST_TRUSTED = 0.8  # the least confidence of a table that is not in doubt
MOST_WITH_DOUBT = 0.79  # the confidence of a table with a doubt, however sure the model is


class Severity(StrEnum):
    """How much a finding matters."""

    INFO = "info"  # it is listed, but is no warning
    WARNING = "warning"
    DOUBT = "doubt"  # a warning that also puts its table in doubt


INFO, WARNING, DOUBT = Severity
_AS_TEXT = "left as text:"
_ONE_OR_TWO = "a close call between one table and two"


class Code(Enum):
    """The kinds of findings, each with its severity and its words. Users see the names, so they never change."""

    GUESSED_ENCODING = (
        WARNING,
        "the encoding was guessed as {}; if letters or signs look wrong, give the right one with --encoding",
    )
    ZERO_RESULTS = (
        WARNING,
        "every formula's saved result is 0, which may be a stand-in; open the file in a spreadsheet and save it",
    )
    NO_TABLE = INFO, "the sheet gave no table"
    EMPTY_BOX = DOUBT, "it gave no table, since none of its cells has a table's role"
    SPARSE_BOX = DOUBT, "it gave no table, since it is huge and nearly empty, so its cells are left over"

    UNSURE_SIDE = DOUBT, "it is unclear whether the table {} here"
    MAY_BE_TWO = DOUBT, f"{_ONE_OR_TWO}, as another may begin here"
    MAY_BE_PART = DOUBT, f"{_ONE_OR_TWO}, as {{}} may be part of this one"
    MAY_BE_NO_TABLE = DOUBT, "it is unclear whether these cells are a table"
    MAY_BELONG = DOUBT, "it was left out, but may belong to the table"
    UNSURE_ROW = DOUBT, "a close call between header, record, total and group heading"
    DISPUTED_LABELS = DOUBT, "labelled sheets of this layout disagree here, so the model chose"

    ASSISTED = INFO, "labelled by the assistant {}, and not checked by a person"
    ASSISTANT_DISAGREES = DOUBT, "read as the assistant {} says, though the model reads this otherwise"
    ASSISTANT_FAILED = WARNING, "the answer of the assistant {} was not used, since {}"

    TURNED = WARNING, "the table was turned, since its records run down the sheet's columns"
    NOT_TURNED = WARNING, "the table was not turned as you asked, since each of its records takes two rows"
    JOINED_ROWS = WARNING, "each record was joined from two rows"
    JOINED_LINES = INFO, "joined to the text above it, which runs on here"
    GUESSED_LINES = DOUBT, "joined to the text above it, though it may be a heading or a record of its own"
    RAGGED_ROW = DOUBT, "the row has more fields than the header, so its values may stand in the wrong columns"
    NO_HEADER = WARNING, "the table has no header"
    NO_RECORDS = WARNING, "the table has no records"
    SECOND_HEADER = DOUBT, "another header became a row group, and the column names may not fit the values below it"
    OTHER_COLUMNS = DOUBT, "a later header has other names, which became columns of their own"
    GUESSED_SPAN = WARNING, "a header cell was taken to span the blanks to the right, though not merged"
    UNNAMED_COLUMN = WARNING, "a column of values has no name"
    GUESSED_GROUP = DOUBT, "taken to head the rows below it, though it may be a record like them"
    FILLED_BLANKS = WARNING, "blanks were filled with the label above, since the rows form a hierarchy"
    GUESSED_FILL = DOUBT, "blanks were filled with the label above, but too few rows show a hierarchy to be sure"
    UNFILLED_BLANKS = DOUBT, "blanks were left empty, but may stand for the label above them"

    UNBALANCED_TOTAL = DOUBT, "a total differs from the sum of its parts"
    UNMARKED_SUM = DOUBT, "the sum of other records, but not marked as derived"
    UNPROVEN_TOTAL = WARNING, "called a total, but not found to add up, so not marked"
    REPEATED_RECORD = WARNING, "a record has the same labels and values as an earlier one"
    LABELS_START_OVER = (
        WARNING,
        "the row labels start over, so a group's heading or a second table may have been missed",
    )
    REPEATED_LABELS = INFO, "a record has the same labels as an earlier one"
    REPEATED_OBSERVATION = WARNING, "an observation has the same labels as an earlier one"
    NO_COLUMN_TO_KEEP = WARNING, "the table has no column {} to keep"

    OPEN_DECIMAL = WARNING, f"{_AS_TEXT} the decimal sign may be a point or a comma; settle it with --decimal"
    OPEN_DATES = WARNING, f"{_AS_TEXT} the order of day and month, or the century, is open; settle it with --dates"
    UNLIKE_MEASURES = WARNING, f"{_AS_TEXT} not all of the unpivoted columns could be read as values of one kind"
    MIXED_VALUES = WARNING, f"{_AS_TEXT} not all of its values are numbers, or dates, of one kind"
    BOTH_DECIMALS = WARNING, f"{_AS_TEXT} it has both decimal points and decimal commas"
    OPEN_BRACKETS = WARNING, f"{_AS_TEXT} a number in brackets may be negative, or a footnote or an error margin"
    OPEN_FLAGS = WARNING, f"{_AS_TEXT} what stands beside a number may be a flag, or may change its size"
    OPEN_UNITS = WARNING, f"{_AS_TEXT} its numbers are not all written in the same unit"
    WORDS_AS_MARKS = WARNING, "its numbers are values, and the rest is in cell_marks"
    GUESSED_MARKS = DOUBT, "a text that no note explains was taken for a missing value, and is in cell_marks"
    STRUCK_TEXT = (
        WARNING,
        "text is struck out; attachments.csv has it, and a cell that is all struck out keeps its value",
    )
    SEVERAL_UNITS = WARNING, "its values are not all in one unit ({})"
    ASSUMED_THOUSANDS = (
        WARNING,
        "numbers were read as having a sign for thousands and no decimals; if not, give --decimal",
    )
    SWAPPED_DATES = WARNING, "the program that saved it may have swapped day and month in the dates up to the 12th"
    UNSAVED_FORMULAS = (
        WARNING,
        "the file holds no results for its formulas; open it in a spreadsheet program and save it",
    )

    RENAMED_COLUMN = WARNING, "taken to be {} under another name"
    ASSUMED_UNIT = WARNING, "taken to be in {}, which not all of its tables state"
    KEPT_APART = WARNING, "kept apart from {}, since {}"
    JOINED_UNITS = WARNING, "joined as you asked, though {} is now in several units: {}"
    COPY = WARNING, "its file is a copy of {}, so its rows are in the data set only once"
    DOES_NOT_FIT = WARNING, "not in the data set, since {}"
    OTHER_SOURCE = WARNING, "{} was taken from {}, by its {}"
    BROKEN_TYPE = WARNING, "{} was left empty, since this cannot be read as {}"
    EMPTY_FIELD = WARNING, "nothing was found for {} in these rows"
    EMPTY_LABEL = WARNING, "its header is blank, so {} is empty in its rows"
    TAKEN_FOR_TOTAL = WARNING, "taken for a total, since its label or its looks are like those of the totals"
    COLUMN_LEFT_OUT = WARNING, "not in the data set, since its header gives no {}"
    ROW_LEFT_OUT = WARNING, "not in the data set, since it has few cells and none of the wanted figures"
    REPEATED_ROWS = WARNING, "its rows repeat those of {}, so a field that tells them apart may be missing"
    TOTAL_DIFFERS = WARNING, "a total differs from the sum of the data set's rows; see checks.csv"
    TOO_WIDE_TO_JOIN = (
        WARNING,
        "not joined to its template's other tables, which have too many other columns; --shape long may join them",
    )

    def __init__(self, severity: Severity, words: str) -> None:
        self.severity, self.words = severity, words


# These say why the model's confidence is low. People settle them by labelling, and then they do not arise.
CLOSE_CALLS = {
    Code.UNSURE_SIDE,
    Code.MAY_BE_TWO,
    Code.MAY_BE_PART,
    Code.MAY_BE_NO_TABLE,
    Code.MAY_BELONG,
    Code.UNSURE_ROW,
    Code.DISPUTED_LABELS,
    Code.ASSISTANT_DISAGREES,
}
OPEN_SPELLING = {Code.OPEN_DECIMAL, Code.OPEN_DATES}  # an option, or another table of a data set, may settle these
LEFT_AS_TEXT = OPEN_SPELLING | {
    *(Code.UNLIKE_MEASURES, Code.MIXED_VALUES, Code.BOTH_DECIMALS),
    *(Code.OPEN_BRACKETS, Code.OPEN_FLAGS, Code.OPEN_UNITS),
}


class Finding(NamedTuple):
    """One thing to know about a table or a sheet."""

    code: Code
    cells: tuple[Box, ...] = ()  # none if it is about the whole table or sheet
    details: tuple[str, ...] = ()  # for the gaps in the code's words
    column: str = ""  # the name of the table's column that it is about, if any
    may_raise_doubt: bool = True  # not if people have labelled its cells, or the confidence allows for it

    @property
    def severity(self) -> Severity:
        """That of its code, or only a warning if it may raise no doubt."""
        return WARNING if self.code.severity == DOUBT and not self.may_raise_doubt else self.code.severity

    @property
    def words(self) -> str:
        """What it says, without the column or the cells that it is about."""
        return self.code.words.format(*self.details)


def warnings_of(findings: Iterable[Finding]) -> list[str]:
    """Word the findings that are warnings. Those that say the same of several columns share a line."""
    alike = defaultdict(list)
    for finding in findings:
        if finding.severity != INFO:
            alike[finding.words].append(finding)
    return [_warning(words, each) for words, each in alike.items()]


def _warning(words: str, findings: list[Finding]) -> str:
    boxes = [box for finding in findings for box in finding.cells]
    are_cells = all(box.bottom - box.top == box.right - box.left == 1 for box in boxes)
    where = some_of("cell" if are_cells else "range", [box.a1 for box in boxes])
    if names := [finding.column for finding in findings if finding.column]:
        return f"{some_of('column', names)}: {words}" + f"; see {where}" * (bool(boxes) and are_cells)
    return f"{where}: {words}" if boxes else words


def has_doubt(findings: Iterable[Finding]) -> bool:
    """Tell whether any of the findings puts its table, or its sheet, in doubt."""
    return any(finding.severity == DOUBT for finding in findings)


def rounded_down(confidence: float) -> float:
    """Round a confidence down to hundredths, so that only what is certain is 1."""
    return math.floor(round(confidence * 100, 9)) / 100
