"""One generated table: its headers, records, groups and totals."""

from random import Random

from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER
from cellrole_converters.samples.block import Block, Cell, Figure, FormulaFacts
from cellrole_converters.samples.looks import SheetLook
from cellrole_converters.samples.words import Vocabulary
from cellrole_converters.sheet import Flag, Style

_NUMBER_FORMATS = ("", "#,##0", "0.0", "#,##0.00", "0.0%")
_NEW_YEAR_2021 = 44197  # as a serial number


class TableGenerator:
    """Draws a table's design at random, then writes it row by row."""

    def __init__(self, page: Block, random: Random, words: Vocabulary, look: SheetLook, *, may_be_long: bool) -> None:
        self.page, self.random, self.words, self.look = page, random, words, look
        self.topics, (state, self.states) = words.topics, words.categories[0]
        self.subject, self.things = random.choice(words.subjects)
        self.is_register = random.random() < 0.3  # a list of records, as opposed to a cross table
        self.stubs = [*self.topics["field"], state, self.subject] if self.is_register else [self.subject]
        self.spanners, self.headings = self._draw_headings()
        self.formats = self._draw_formats()
        self.scales = [10 ** random.uniform(1.5, 5) for _ in self.headings]
        self.sums_across = len(set(self.formats)) == 1 and len(self.headings) > 2 and random.random() < 0.3
        self.gap_mark = random.choice(("", "", "", "-", "n/a", ".."))
        self.gap_share = random.choice((0, 0, 0, 0.03, 0.15))
        self.longest = random.choice((12, 30, 60, 250)) if may_be_long and self.is_register else len(self.things)
        self.day = _NEW_YEAR_2021 + random.randrange(900)
        self.code = random.randrange(100, 9000)
        self.code_prefix = random.choice(("", "A-", "INV"))
        self.row = self.left = 0

    def write(self, top: int, left: int) -> Box:
        """Write the table with its first cell at this row and column, and give its box."""
        self.row, self.left = top, left
        if not self.is_register or self.random.random() < 0.95:
            self._write_headers()
        self.row += self.row > top and self.random.random() < 0.1
        if self.random.random() < (0.15 if self.is_register else 0.4):
            self._write_groups()
        else:
            self._write_block(self.random.choice(self.topics["total"]) if self.random.random() < 0.55 else None)
        box = Box(top, left, self.row, left + len(self.stubs) + len(self.headings) + self.sums_across)
        self.page.tables.append(box)
        return box

    def _draw_headings(self) -> tuple[list[str | Figure], list[str | Figure]]:
        random = self.random
        first_year = random.randrange(1995, 2018)
        years: list[str | Figure] = [*map(Figure, range(first_year, first_year + random.randint(3, 9)))]
        measures: list[str | Figure] = [*random.sample(self.topics["count"], random.randint(2, 6))]
        if self.is_register:
            return [], measures[: random.randint(1, 4)]
        if random.random() < 0.6:
            periods: list[str | Figure] = [*self.words.months[: random.choice((3, 6, 12))]]
            return [], random.choice((years, measures, periods))
        spanners: list[str | Figure] = [*random.sample(self.topics["spanner"], random.randint(2, 3))]
        above, below = random.choice(((spanners, years[:3]), (spanners, measures[:3]), (years[:3], measures[:2])))
        return above, below * len(above)

    def _draw_formats(self) -> list[str]:
        formats = [code for code in _NUMBER_FORMATS if "%" not in code]
        if self.random.random() < 0.7:
            return [self.random.choice(formats)] * len(self.headings)
        by_heading = {heading: self.random.choice(_NUMBER_FORMATS) for heading in self.headings}
        return [by_heading[heading] for heading in self.headings]

    def _put(self, cells: list[Cell | None]) -> None:
        for column, cell in enumerate(cells, self.left):
            if cell:
                self.page.put(self.row, column, *cell)
        self.row += 1

    def _write_headers(self) -> None:
        style = self.look.header
        stubs: list[Cell | None] = [Cell(stub, HEADER, style) for stub in self.stubs]
        if not self.is_register and self.random.random() < 0.25:
            stubs = [None]
        if self.spanners:
            span = len(self.headings) // len(self.spanners)
            cells = [cell for name in self.spanners for cell in (Cell(name, HEADER, style), *[None] * (span - 1))]
            if self.look.merges:
                starts = range(self.left + 1, self.left + 1 + len(cells), span)
                self.page.merges += [Box(self.row, start, self.row + 1, start + span) for start in starts]
                self.page.merges.append(Box(self.row, self.left, self.row + 2, self.left + 1))
            self._put([*stubs, *cells])
            stubs = [None]
        headings = [*self.headings, *self.topics["total"][: self.sums_across]]
        self._put([*stubs, *(Cell(heading, HEADER, style) for heading in headings)])

    def _write_groups(self) -> None:
        subtotals, spaced = self.random.random() < 0.6, self.random.random() < 0.4
        grand_total = []
        for position, group in enumerate(self.random.sample(self.topics["group"], self.random.randint(2, 4))):
            self.row += spaced and position > 0
            self._put([Cell(group, GROUP_HEADER, self.look.group)])
            grand_total += self._write_block(self.topics["subtotal"][0] if subtotals else None, grouped=True)
        if self.random.random() < 0.6:
            self._write_total(self.random.choice(self.topics["total"]), grand_total, None)

    def _write_block(self, total: str | None, grouped: bool = False) -> list[list[float | None]]:
        count = self.random.randint(3, max(4, self.longest // (1 + grouped)))
        records = [[self._draw_number(column) for column in range(len(self.headings))] for _ in range(count)]
        total_first = not grouped and not self.is_register and self.random.random() < 0.25
        rows = range(self.row + 1, self.row + 1 + count) if total_first else range(self.row, self.row + count)
        if total and total_first:
            self._write_total(total, records, rows)
        stub_style = self.look.body._replace(indent=int(grouped and self.look.group.bold))
        for position, record in enumerate(records):
            self._put([*self._stub_cells(position, stub_style), *self._number_cells(record, DATA, self.look.body)])
        if total and not total_first:
            self._write_total(total, records, rows)
        return records

    def _draw_number(self, column: int) -> float | None:
        if self.random.random() < self.gap_share:
            return None
        if "%" in self.formats[column]:
            return round(self.random.random(), 3)
        digits = len(self.formats[column].partition(".")[2])
        return round(self.scales[column] * self.random.lognormvariate(0, 0.6), digits)

    def _stub_cells(self, position: int, style: Style) -> list[Cell]:
        if not self.is_register:
            return [Cell(self.things[position], DATA, style)]
        self.code += 1
        self.day += self.random.randrange(3)
        code = Cell(f"{self.code_prefix}{self.code}" if self.code_prefix else Figure(self.code), DATA, style)
        texts = map(self.random.choice, (self.topics["person"], self.states, self.things))
        day = Cell(Figure(self.day, "yyyy-mm-dd"), DATA, self.look.body)
        return [code, day, *(Cell(text, DATA, self.look.body) for text in texts)]

    def _number_cells(self, numbers: list[float | None], role: int, style: Style) -> list[Cell]:
        gap = Cell(self.gap_mark, role, style._replace(horizontal="right"))
        cells = [
            gap if number is None else Cell(Figure(number, code), role, style)
            for number, code in zip(numbers, self.formats, strict=True)
        ]
        if self.sums_across:
            across = self._formula(Box(0, -len(numbers), 1, 0))
            cells.append(Cell(Figure(_sum(numbers), self.formats[0]), DERIVED, style, across))
        return cells

    def _formula(self, summed: Box) -> FormulaFacts | None:
        return FormulaFacts(Flag.AGGREGATE, [summed]) if self.look.formulas else None

    def _write_total(self, label: str, records: list[list[float | None]], rows: range | None) -> None:
        columns = zip(zip(*records, strict=True), self.formats, strict=True)
        sums = [None if "%" in code else _sum([*numbers]) for numbers, code in columns]
        cells = self._number_cells(sums, DERIVED, self.look.total)
        down = self._formula(Box(rows.start - self.row, 0, rows.stop - self.row, 1)) if rows else None
        for offset, number in enumerate(sums):
            if number is not None:
                cells[offset] = cells[offset]._replace(formula=down)
        self._put([Cell(label, DERIVED, self.look.total), *[None] * (len(self.stubs) - 1), *cells])


def _sum(numbers: list[float | None]) -> float:
    return round(sum(number or 0 for number in numbers), 3)
