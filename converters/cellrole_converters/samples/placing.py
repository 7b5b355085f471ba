"""A table's content, laid out as styled cells."""

from itertools import groupby

from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Block, Figure, FormulaFacts, Value
from cellrole_converters.samples.table import RowDesign, TableDesign
from cellrole_converters.sheet import Flag, Style


def lay_out(author: Author, table: TableDesign, may_spread: bool = True) -> Block:
    """Lay the table out, with its box. Only if it `may_spread` does it get empty columns inside."""
    return _Placer(author, table, may_spread).place()


def _runs(numbers: list[int]) -> list[tuple[int, int]]:
    """Give the start and the stop of each run of consecutive numbers."""
    starts = [number for number in numbers if number - 1 not in numbers]
    stops = [number + 1 for number in numbers if number + 1 not in numbers]
    return list(zip(sorted(starts), sorted(stops), strict=True))


class _Placer:
    def __init__(self, author: Author, table: TableDesign, may_spread: bool) -> None:
        self.author, self.table, self.look = author, table, author.look
        self.block = Block()
        self.indenting = author.one_of("spaces", "spaces", "spaces", "columns" if may_spread else "spaces")
        if not author.is_csv and author.chance(0.65):
            self.indenting = "style"
        self.spaces = " " * author.between(2, 4)
        self.positions = self._column_positions(may_spread)
        self.row_numbers: dict[RowDesign, int] = {}
        is_styled = self.look.header != self.look.body
        self.bold_labels, self.bold_total_columns = (is_styled and author.chance(share) for share in (0.12, 0.4))
        self.highlighted: list[RowDesign] = []
        if is_styled and table.rows and author.chance(0.12):
            self.highlighted = author.one_of(table.rows[1::2], [author.random.choice(table.rows)])
        self.links_figures = author.chance(0.15)  # records may be formulas too, which refer to other sheets
        self.merges_headings = self.look.merges and author.chance(0.3)

    def _column_positions(self, may_spread: bool) -> list[int]:
        """Spacers stand only before figures, where they cannot be the edge of another table."""
        author, columns = self.author, self.table.columns
        spacing = author.one_of("all", "spans", "spans", "first") if may_spread and author.chance(0.12) else ""
        positions = [0]
        for index, column in enumerate(columns[1:], 1):
            step = 1
            if index == 1 and self.indenting == "columns":
                step += max(row.indent for row in self.table.rows)
            starts = {"all": True, "spans": column.spanners != columns[index - 1].spanners, "first": index == 1}
            positions.append(positions[-1] + step + (column.is_measure and starts.get(spacing, False)))
        return positions

    def place(self) -> Block:
        header = _lay_out_header(self.author, self.table, self.positions) if self.table.has_header else Block()
        self.block.paste(header, 0, 0)
        height = header.bounds.bottom
        number = height + (height > 0 and not self.table.is_all_text and self.author.chance(0.07))
        for row in self.table.rows:
            self.row_numbers[row] = number = number + row.gap_above
            number += height if row.role == HEADER else 1
        for row, number in self.row_numbers.items():
            if row.role == HEADER:
                self.block.paste(header, number, 0)
            else:
                self._put_row(row, number)
        self.block.tables.append(self.block.bounds)
        return self.block

    def _row_style(self, row: RowDesign) -> Style:
        if row.role == DATA:
            return self.look.body._replace(fill="F2F2F2") if row in self.highlighted else self.look.body
        return self.look.total if row.role == DERIVED else self.look.group

    def _put_row(self, row: RowDesign, number: int) -> None:
        row_style = self._row_style(row)
        for column, value in enumerate(row.values):
            position, style, role = self.positions[column], row_style, row.role
            if column in self.table.total_columns:
                role, style = DERIVED, style._replace(bold=style.bold or self.bold_total_columns)
            if column == 0:
                style = style._replace(bold=True) if self.bold_labels else style
                if self.indenting == "columns":
                    position += row.indent
                elif self.indenting == "style":
                    style = style._replace(indent=row.indent)
                elif isinstance(value, str) and value:
                    value = self.spaces * row.indent + value
            if last := row.spans.get(column):
                self.block.merges.append(Box(number, position, self.row_numbers[last] + 1, position + 1))
            elif role == GROUP_HEADER and value and self.merges_headings:
                self.block.merges.append(Box(number, position, number + 1, self.positions[-1] + 1))
            has_formula = self.look.formulas and not self.table.is_rounded and isinstance(value, Figure)
            self.block.put(number, position, value, role, style, self._formula(row, column) if has_formula else None)

    def _formula(self, row: RowDesign, column: int) -> FormulaFacts | None:
        table = self.table
        if row.parts and (table.columns[column].adds_up or row.operation is not sum):
            offsets = [self.row_numbers[part] - self.row_numbers[row] for part in row.parts + row.subtracted]
            boxes = [Box(start, 0, stop, 1) for start, stop in _runs(offsets)]
            return FormulaFacts(0 if row.subtracted else Flag.AGGREGATE, boxes)
        if sources := table.total_columns.get(column) or table.computed_columns.get(column):
            offsets = [self.positions[source] - self.positions[column] for source in sources]
            boxes = [Box(0, start, 1, stop) for start, stop in _runs(offsets)]
            return FormulaFacts(Flag.AGGREGATE if column in table.total_columns else 0, boxes)
        return FormulaFacts(0, []) if self.links_figures and table.columns[column].is_measure else None


def _lay_out_header(author: Author, table: TableDesign, positions: list[int]) -> Block:
    """Lay out the header alone. `positions` gives the sheet column of each of the table's columns."""
    block, style = Block(), author.look.header
    depth = max(len(column.spanners) for column in table.columns)
    spanning = author.one_of("first", "first", "centred", "copies", *["merged"] * 6 * author.look.merges)
    spanning = table.spanning or spanning
    _put_spanners(author, block, table, positions, depth, spanning)
    names = [column.name if table.keeps_names else _cased(author, column.name) for column in table.columns]
    unit_pattern, unit_style = author.one_of("{}", "{}", "({})", "[{}]"), author.one_of(style, style, author.look.body)
    breaks_names = not depth and sum(" " in name for name in names if isinstance(name, str)) > 1 and author.chance(0.2)
    breaks_names &= not table.keeps_names and not table.is_all_text
    name_row, stubs_on_top = depth + breaks_names, author.chance(0.7 if spanning == "merged" else 0.3)
    for column, name, position in zip(table.columns, names, positions, strict=True):
        row = len(column.spanners) if depth and stubs_on_top else name_row
        if breaks_names and isinstance(name, str):
            first_words, _, name = name.rpartition(" ")
            block.put(0, position, first_words, HEADER, style)
        if name and row < name_row and spanning == "merged":
            block.merges.append(Box(row, position, name_row + 1, position + 1))
        block.put(row, position, name, HEADER, style)
        if table.has_units and column.unit:
            block.put(name_row + 1, position, unit_pattern.format(column.unit), HEADER, unit_style)
    return block


def _cased(author: Author, name: Value) -> Value:
    return author.heading_case(name) if isinstance(name, str) else name


def _put_spanners(
    author: Author, block: Block, table: TableDesign, positions: list[int], depth: int, spanning: str
) -> None:
    style = author.look.header
    if spanning == "first" and style != author.look.body and author.chance(0.3):
        style = style._replace(horizontal="across")
    # Alone above its last column, a name could as well be a title.
    if spanning != "merged" and len({column.spanners for column in table.columns} - {()}) > 1 and author.chance(0.2):
        spanning, style = "last", author.look.header
    for level in range(depth):
        paths = [column.spanners[: level + 1] for column in table.columns]
        for path, run in groupby(zip(paths, positions, strict=True), lambda pair: pair[0]):
            if len(path) <= level:
                continue
            spanned = [position for _, position in run]
            written = {"copies": spanned, "centred": [spanned[(len(spanned) - 1) // 2]], "last": spanned[-1:]}
            for position in written.get(spanning, spanned[:1]):
                block.put(level, position, path[-1], HEADER, style)
            if spanning == "merged" and len(spanned) > 1:
                block.merges.append(Box(level, spanned[0], level + 1, spanned[-1] + 1))
