"""What is missing from a table, or interrupts it."""

from cellrole_converters.readers.values import error_value
from cellrole_converters.roles import HEADER
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Value
from cellrole_converters.samples.table import TableDesign, figures_of, formatted_like

_MARKS = ("-", "n/a", "NA", "..", "x", "?", "NULL", "–", "TBD", "n.a.", ":")
_ERRORS = ("#N/A", "#DIV/0!", "#REF!", "#VALUE!")


def lose_values(author: Author, table: TableDesign) -> None:
    """Blank, mark or zero some values. A record keeps its first cell and one of its amounts."""
    marks: list[Value] = [None, None, None, author.random.choice(_MARKS), error_value(author.random.choice(_ERRORS))]
    mark, zeroes = author.random.choice(marks), author.chance(0.2)
    shares = [0, *(author.one_of(0, 0.1, 0.2, 0.5) for _ in table.columns[1:])]
    for row in table.rows:
        kept = author.random.choice(table.amounts or range(len(shares)))
        for position, share in enumerate(shares):
            if position != kept and author.chance(share):
                figures = figures_of([row], position) if zeroes and table.columns[position].adds_up else []
                row.values[position] = formatted_like(figures[0], 0) if figures else mark


def thin_out(author: Author, table: TableDesign) -> None:
    """Leave most cells empty, now and then a record's first cell too."""
    share, first_share = author.random.uniform(0.45, 0.8), author.one_of(0, 0, 0.25)
    for row in table.rows:
        thinned = [None if author.chance(share) else value for value in row.values[1:]]
        row.values = [None if any(thinned) and author.chance(first_share) else row.values[0], *thinned]


def empty_records(author: Author, table: TableDesign) -> None:
    """Leave some records with nothing but their name. Two or more stay whole."""
    rows = table.rows
    name_follows_key = len(table.columns) > 2 and not table.columns[0].is_text and table.columns[1].is_text
    kept = 2 if name_follows_key and author.chance(0.5) else 1
    some = author.random.sample(rows, author.between(1, max(1, len(rows) // 3)))
    ends = author.one_of([], [], rows[:1], rows[-1:], rows[-1:], rows[-author.between(2, 4) :])
    emptied = ends + some if author.chance(0.6) or not ends else ends
    for row in emptied[: len(rows) - 2]:
        row.values[kept:] = [None] * (len(row.values) - kept)


def lose_first_cells(author: Author, table: TableDesign) -> None:
    """Empty the first cell of some records, though never of the first record."""
    for row in table.rows[1:]:
        if author.chance(0.3) and any(row.values[1:]):
            row.values[0] = None


def add_blank_rows(author: Author, table: TableDesign) -> None:
    """Put blank rows between all the records, or between a few."""
    if author.chance(0.15):
        for row in table.rows[1:]:
            row.gap_above = 1
        return
    for row in author.random.choices(table.rows[2:], k=author.one_of(1, 1, 2, 3)):
        row.gap_above = author.one_of(1, 1, 1, 2, 3, author.between(4, 12))


def repeat_header(author: Author, table: TableDesign) -> None:
    """Break the records into pages, as a printout or joined files do."""
    page, gap = author.between(2, max(2, len(table.rows) * 2 // 3)), author.one_of(0, 0, 0, 1, 2)
    starts = range(page, len(table.rows), page)[:4]
    for start in reversed(starts):
        header = table.new_row(None, HEADER)
        header.gap_above = gap
        table.rows.insert(start - (page > 2 and author.chance(0.3)), header)
