"""Rows and columns that are computed from others, and records that only look so."""

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from math import ceil
from statistics import fmean, median

from cellrole_converters.roles import DERIVED
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Figure, Value
from cellrole_converters.samples.column_kinds import ColumnDesign, money
from cellrole_converters.samples.table import RowDesign, TableDesign, figures_of, formatted_like

_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    "average": fmean,
    "median": median,
    "minimum": min,
    "maximum": max,
}
FEWEST_RECORDS_AROUND_A_DECOY = 4
_TELLING_DIGITS = 3
_NEAR_SUM = 0.1  # a number within this share of a sum could be taken for it


def sums_are_telling(table: TableDesign, rows: list[RowDesign]) -> bool:
    """Tell whether the amounts have so many digits that a row would hardly be their sum by chance."""
    digits = 0.0
    for position in table.amounts:
        if figures := figures_of(rows, position):
            digits += median(len(str(round(abs(figure.number) * 10**figure.decimals))) for figure in figures)
    return digits >= _TELLING_DIGITS


def total_row(
    author: Author, table: TableDesign, parts: list[RowDesign], label: Value, label_column: int = 0
) -> RowDesign:
    """Make a row that sums `parts`. Rates and readings do not add up, so they are left out or lie among their parts."""
    row = table.new_row(label, DERIVED, label_column)
    row.parts = parts
    shows_rates = len(table.columns) % 2 or author.chance(0.2)
    for position, column in enumerate(table.columns):
        if not column.is_measure or not (figures := figures_of(parts, position)):
            continue
        numbers = [figure.number for figure in figures]
        if column.adds_up:
            lost = sum(author.random.uniform(-0.5, 0.5) for _ in figures) if table.is_rounded else 0
            row.values[position] = formatted_like(figures[0], sum(numbers) + lost / 10 ** figures[0].decimals)
        elif shows_rates:
            row.values[position] = formatted_like(figures[0], (fmean(numbers) + author.random.choice(numbers)) / 2)
    return row


def add_total(author: Author, table: TableDesign, parts: list[RowDesign], named: bool = False) -> None:
    """Put the total of `parts` below or above the table's rows. Unless `named`, it may have no word for a total."""
    is_above = author.chance(0.2)
    label: Value = author.say("total")
    if not named and len(parts) > 2 and sums_are_telling(table, parts) and author.chance(0.5 if is_above else 0.22):
        label = author.phrase(2) if is_above or author.chance(0.3) else None
    first_measure = next(position for position, column in enumerate(table.columns) if column.is_measure)
    row = total_row(author, table, parts, label, author.one_of(0, 0, 0, max(first_measure - 1, 0)))
    if is_above:
        table.rows[0].gap_above = int(author.chance(0.2))
        if author.chance(0.3):
            for part in table.rows:
                part.indent += 1
    else:
        row.gap_above = author.one_of(0, 0, 0, 0, 1, 1, 2) if label else author.one_of(0, 0, 1)
    table.rows.insert(0 if is_above else len(table.rows), row)


def add_statistics(author: Author, table: TableDesign, records: list[RowDesign]) -> None:
    """Add rows with the average, the median, the minimum or the maximum of the records."""
    topics = author.one_of(["average"], ["average"], ["minimum", "maximum"], author.random.sample([*_STATISTICS], 3))
    gap = int(author.chance(0.35))
    for topic in topics:
        row = table.new_row(author.say(topic), DERIVED)
        row.parts, row.operation, row.gap_above, gap = records, _STATISTICS[topic], gap, 0
        for position, column in enumerate(table.columns):
            if column.is_measure and (figures := figures_of(records, position)):
                row.values[position] = formatted_like(
                    figures[0], row.operation([figure.number for figure in figures]), 2
                )
        table.rows.append(row)


def add_total_column(author: Author, table: TableDesign, parts: list[int], position: int, may_average: bool) -> None:
    """Insert a column at `position` with the sum, or now and then the mean, of the columns `parts`."""
    averages = may_average and author.chance(0.2)
    values: list[Value] = []
    for row in table.rows:
        figures = [value for part in parts if isinstance(value := row.values[part], Figure)]
        number = sum(figure.number for figure in figures)
        values.append(formatted_like(figures[0], number / len(figures) if averages else number) if figures else None)
    name = author.say("average" if averages else "total").rstrip(":")
    if not averages and author.chance(0.12):
        name = author.term("money")
    model = table.columns[parts[0]]
    spanners = model.spanners if model.spanners == table.columns[parts[-1]].spanners else ()
    table.insert_column(position, replace(model, name=name, spanners=spanners), values)
    table.total_columns[position] = [part + (part >= position) for part in parts]


def add_computed_column(author: Author, table: TableDesign, topic: str = "") -> None:
    """Follow the last amount with a product, a difference or a running balance, all of which are data."""
    source = table.amounts[-1]
    model, figures = table.columns[source], figures_of(table.rows, source)
    topic = topic or author.one_of("product", "product", "difference", "running")
    if topic == "running":
        values = [formatted_like(figures[0], number) for number in accumulate(figure.number for figure in figures)]
        sources = [source]
    else:
        other = money(author, "price") if topic == "product" else replace(model, name=author.term("money"))
        sources = [source, source + 1]
        table.insert_column(source + 1, other, other.draw(len(figures)))
        pairs = zip(figures, figures_of(table.rows, source + 1), strict=True)
        values = [
            formatted_like(b, a.number * b.number if topic == "product" else a.number - b.number) for a, b in pairs
        ]
    column = ColumnDesign(author.say(topic), model.draw, is_measure=topic != "running", adds_up=topic != "running")
    table.insert_column(sources[-1] + 1, column, values)
    table.computed_columns[sources[-1] + 1] = sources


def add_namesake(author: Author, table: TableDesign, label_column: int) -> RowDesign:
    """Name a record like a total. It is of middling size, so that no reader takes it for a sum or an extreme."""
    measures = [position for position, column in enumerate(table.columns) if column.is_measure]
    by_size = table.rows
    if measures:
        sizes = dict(zip(table.rows, figures_of(table.rows, measures[0]), strict=True))
        by_size = sorted(table.rows, key=sizes.__getitem__)
    chosen = author.random.choice(by_size[1:-1])
    row = author.one_of(table.rows[0], table.rows[-1], *author.random.choices(table.rows, k=3))
    for position in measures:
        row.values[position], chosen.values[position] = chosen.values[position], row.values[position]
    row.values[label_column] = author.say("namesake")
    return row


def name_as_measures(author: Author, table: TableDesign, label_column: int) -> None:
    """Name the records as indicators, some of which hold a word such as `total` and sum nothing here."""
    count = len(table.rows)
    for column in table.columns:
        column.adds_up = False  # unlike indicators have no sum
    total_of = author.vocabulary.topics["total_of"][0]
    breakdowns = author.terms("spanner", author.one_of(1, 1, 2, 3))

    def draw() -> str:
        measure = author.term(author.one_of("reading", "count", "money"))
        return author.one_of(measure, measure, author.say("measure"), total_of.format(measure.lower()))

    names = author.distinct(draw, count)
    kinds = ceil(count / len(breakdowns))
    pattern = author.one_of("{}, {}", "{} - {}", "{} ({})", "{}; {}")
    for position, row in enumerate(table.rows):
        name = names[position % kinds]
        row.values[label_column] = pattern.format(name, breakdowns[position // kinds]) if breakdowns[1:] else name


def enlarge(author: Author, table: TableDesign, row: RowDesign, others: list[RowDesign]) -> None:
    """Make a record larger than `others`, and clearly not their sum."""
    factor = author.one_of(author.random.uniform(1.25, 3), author.random.uniform(0.65, 0.85))
    for position in table.amounts:
        if figures := figures_of(others, position):
            numbers = [abs(figure.number) for figure in figures]
            number = max(sum(numbers) * factor * author.random.uniform(0.95, 1.05), max(numbers) + 1)
            is_near_sum = abs(number - sum(numbers)) < _NEAR_SUM * sum(numbers) + 1
            row.values[position] = formatted_like(figures[0], 1.5 * number + 2 if is_near_sum else number)
