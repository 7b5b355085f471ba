"""Tables that break a whole down into its parts, and columns that are only named like such a whole."""

from dataclasses import replace

from cellrole_converters.roles import DERIVED
from cellrole_converters.samples import column_kinds, sections, totals
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Figure
from cellrole_converters.samples.column_kinds import ColumnDesign
from cellrole_converters.samples.kinds import list_columns
from cellrole_converters.samples.table import TableDesign, figures_of

_MOST_PARTS = 6


def _total_name(author: Author) -> str:
    of_what = author.say("total_of").format(author.term("count"))
    return author.one_of(of_what, author.vocabulary.topics["subtotal"][-1], author.say("total").rstrip(":"))


def _part(author: Author, name: str, level: float, code: str) -> ColumnDesign:
    """Make a column of counts. Parts differ so much in size that one may be nearly all of the whole."""
    scale, lognormal = level * author.one_of(1, 1, 1, 0.3, 0.1, 0.01), author.random.lognormvariate

    def draw(count: int) -> list[Figure]:
        return [Figure(int(scale * lognormal(0, 0.8)), code) for _ in range(count)]

    return ColumnDesign(name, draw, is_measure=True, adds_up=True)


class Breakdown:
    """A way to count things by their parts, which several tables of a sheet may share."""

    def __init__(self, author: Author) -> None:
        self.author, self.stub = author, author.random.choice(column_kinds.STUBS)(author)
        self.stub.name = author.one_of(self.stub.name, self.stub.name, None)
        self.part_names = author.random.choice(column_kinds.LABELS)(author)
        self.level, self.code = 10 ** author.random.uniform(0.3, 3.3), author.one_of("", "#,##0")
        self.zero_share, self.blanks_zeros = author.one_of(0, 0, 0.15, 0.4, 0.7), author.chance(0.12)
        self.total_name, self.total_is_first = _total_name(author), author.chance(0.25)
        self.has_total_columns, self.has_shares = author.chance(0.85), author.chance(0.2)
        self.base_names = author.distinct(
            lambda: author.one_of(author.term("count"), author.say("total_of").format(author.term("count"))),
            author.one_of(0, 0, 0, 1, 1, 2),
        )
        self.rate_name = author.term("rate") if author.chance(0.25) else None

    def draw_parts(self, most: int = _MOST_PARTS) -> list[str]:
        """Name the parts of one whole."""
        return [str(name) for name in self.part_names.draw(self.author.between(1, self.author.one_of(2, most, most)))]

    def table(self, count: int, groups: list[list[str]]) -> TableDesign:
        """Make `count` records with these groups of parts side by side, and no total row yet."""
        author = self.author
        spanners = author.terms(author.one_of("spanner", "group", "title"), len(groups))
        columns = [
            replace(_part(author, name, self.level, self.code), spanners=(spanner,) * (len(groups) > 1))
            for spanner, names in zip(spanners, groups, strict=True)
            for name in names
        ]
        table = TableDesign.of([self.stub, *columns], count)
        for row in author.random.sample(table.rows, int(count * self.zero_share)):
            row.values[1:] = [Figure(0, self.code)] * len(columns)
        start = 1
        for names in groups if self.has_total_columns else []:
            position = start if self.total_is_first else start + len(names)
            totals.add_total_column(author, table, [*range(start, start + len(names))], position, may_average=False)
            table.columns[position].name = self.total_name
            start += len(names) + 1
        if len(table.total_columns) > 1 and author.chance(0.25):
            totals.add_total_column(author, table, sorted(table.total_columns), start, may_average=False)
            table.columns[start].name = author.say("total")
        self._add_bases(table)
        for row in table.rows if self.blanks_zeros else []:
            for position in {*table.amounts} - {*table.total_columns}:
                row.values[position] = None if row.values[position] == Figure(0, self.code) else row.values[position]
        return table

    def _add_bases(self, table: TableDesign) -> None:
        """Add what the parts are counted out of, and a rate. Both are data."""
        uniform, columns = self.author.random.uniform, {*table.amounts} - {*table.total_columns}
        wholes = [sum(figures_of([row], column)[0].number for column in columns) for row in table.rows]
        bases = [whole * uniform(1.2, 3) + uniform(1, 5) for whole in wholes]
        for number, name in enumerate(self.base_names, 1):
            values = [Figure(int(base * number), self.code) for base in bases]
            position = len(table.columns) if self.total_is_first else 1
            table.insert_column(position, _part(self.author, name, self.level, self.code), values)
        if self.rate_name:
            values = [Figure(round(whole / base, 3), "0.0%", 3) for whole, base in zip(wholes, bases, strict=True)]
            column = ColumnDesign(self.rate_name, lambda count: [], is_measure=True)
            table.insert_column(self.author.one_of(*[len(table.columns)] * 3, 1), column, values)

    def add_total(self, table: TableDesign, label: str, is_above: bool) -> None:
        """Add the total row, and perhaps a row below it with each part's share."""
        total = totals.total_row(self.author, table, table.rows[:], label)
        shares = table.new_row(self.rate_name or "%", DERIVED)
        for position, parts in table.total_columns.items():
            if (whole := figures_of([total], position)[0].number) and not {*parts} & {*table.total_columns}:
                for part in (*parts, position):
                    number = sum(figure.number for figure in figures_of([total], part))
                    shares.values[part] = Figure(round(number / whole, 4), "0.00%", 4)
        rows = [total, shares] if self.has_shares and any(shares.values[1:]) else [total]
        table.rows = rows + table.rows if is_above else table.rows + rows


def counts_by_part(author: Author, small: bool) -> TableDesign:
    """Make a table of counts, often small ones and zeros, with one or more groups of parts and their totals."""
    breakdown, width = Breakdown(author), 1 if small else author.one_of(1, 1, 1, 2, 2, 3, 4)
    groups = [breakdown.draw_parts(author.one_of(3, _MOST_PARTS)) for _ in range(width)]
    count = author.between(1, 5 if small else author.one_of(3, 8, 12, 24 // width))
    table = breakdown.table(count, groups[:1] * width if author.chance(0.3) else groups)
    if count >= sections.FEWEST_RECORDS and author.chance(0.25):
        author.one_of(sections.add_headings, sections.add_outer_labels)(author, table, author.chance(0.5))
    elif author.chance(0.75):
        breakdown.add_total(table, author.say("total"), is_above=author.chance(0.15))
    return table


def false_total(author: Author, small: bool) -> TableDesign:
    """Make a list with a column named like a total, which is a product or has no parts here, and so is data."""
    amount = author.one_of(column_kinds.progressions, *column_kinds.AMOUNTS)(author)
    table = TableDesign.of([*list_columns(author, small=True), amount], author.between(3, 6 if small else 12))
    if author.chance(0.5):
        totals.add_computed_column(author, table, "product")
    table.columns[-1].name = _total_name(author)
    if author.chance(0.4):
        totals.add_total(author, table, table.rows[:], named=True)
    return table
