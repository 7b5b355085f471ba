"""One generated table: its headers, records, groups and totals."""

from datetime import date, timedelta
from random import Random
from typing import TypeAlias

from cellrole_converters.labels import LabelledRange
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE
from cellrole_converters.samples.draft import DATE_FORMAT, NUMBER_FORMATS, DraftCell, SampleDraft
from cellrole_converters.samples.looks import SheetLook
from cellrole_converters.samples.words import Language
from cellrole_converters.sheet import Style

Heading: TypeAlias = str | float


class TableGenerator:
    """Draws a table's design at random, then writes it row by row."""

    def __init__(
        self, draft: SampleDraft, random: Random, words: Language, look: SheetLook, *, may_be_long: bool
    ) -> None:
        self.draft, self.random, self.words, self.look = draft, random, words, look
        self.subject, self.things = random.choice(list(words.subjects.items()))
        self.is_register = random.random() < 0.3  # a list of records, as opposed to a cross table
        self.stubs = [*words.fields, self.subject] if self.is_register else [self.subject]
        self.spanners, self.headings = self._draw_headings()
        self.formats = self._draw_formats()
        self.scales = [10 ** random.uniform(1.5, 5) for _ in self.headings]
        self.sums_across = len(set(self.formats)) == 1 and len(self.headings) > 2 and random.random() < 0.3
        self.gap_mark = random.choice(("", "", "", "-", "n/a", ".."))
        self.gap_share = random.choice((0, 0, 0, 0.03, 0.15))
        self.longest = random.choice((12, 30, 60, 250)) if may_be_long and self.is_register else len(self.things)
        self.day = date(2021, 1, 1) + timedelta(random.randrange(900))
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
            self._write_block(self.random.choice(self.words.totals) if self.random.random() < 0.55 else None)
        box = Box(top, left, self.row, left + len(self.stubs) + len(self.headings) + self.sums_across)
        self.draft.ranges.append(LabelledRange(box, TABLE))
        self.draft.fit_columns(box)
        return box

    def _draw_headings(self) -> tuple[list[Heading], list[Heading]]:
        random, words = self.random, self.words
        first_year = random.randrange(1995, 2018)
        years: list[Heading] = [*range(first_year, first_year + random.randint(3, 9))]
        measures: list[Heading] = [*random.sample(words.measures, random.randint(2, 6))]
        if self.is_register:
            return [], measures[: random.randint(1, 4)]
        if random.random() < 0.6:
            periods: list[Heading] = [*words.periods[: random.choice((3, 6, 12))]]
            return [], random.choice((years, measures, periods))
        spanners: list[Heading] = [*random.sample(words.spanners, random.randint(2, 3))]
        above, below = random.choice(((spanners, years[:3]), (spanners, measures[:3]), (years[:3], measures[:2])))
        return above, below * len(above)

    def _draw_formats(self) -> list[str]:
        formats = [code for code in NUMBER_FORMATS if "%" not in code]
        if self.random.random() < 0.7:
            return [self.random.choice(formats)] * len(self.headings)
        by_heading = {heading: self.random.choice(list(NUMBER_FORMATS)) for heading in self.headings}
        return [by_heading[heading] for heading in self.headings]

    def _put(self, entries: list[DraftCell | None], role: str) -> None:
        self.draft.put_row(self.row, self.left, entries, role)
        self.row += 1

    def _write_headers(self) -> None:
        style = self.look.header
        stubs: list[DraftCell | None] = [DraftCell(stub, style) for stub in self.stubs]
        if not self.is_register and self.random.random() < 0.25:
            stubs = [None]
        if self.spanners:
            span = len(self.headings) // len(self.spanners)
            cells = [cell for name in self.spanners for cell in (DraftCell(name, style), *[None] * (span - 1))]
            if self.look.merges:
                starts = range(self.left + 1, self.left + 1 + len(cells), span)
                self.draft.merges += [Box(self.row, start, self.row + 1, start + span) for start in starts]
                self.draft.merges.append(Box(self.row, self.left, self.row + 2, self.left + 1))
            self._put([*stubs, *cells], "header")
            stubs = [None]
        headings = [*self.headings, *self.words.totals[: self.sums_across]]
        self._put([*stubs, *(DraftCell(heading, style) for heading in headings)], "header")

    def _write_groups(self) -> None:
        subtotals, spaced = self.random.random() < 0.6, self.random.random() < 0.4
        grand_total = []
        for position, group in enumerate(self.random.sample(self.words.groups, self.random.randint(2, 4))):
            self.row += spaced and position > 0
            self._put([DraftCell(group, self.look.group)], "group_header")
            grand_total += self._write_block(self.words.subtotal if subtotals else None, grouped=True)
        if self.random.random() < 0.6:
            self._write_total(self.random.choice(self.words.totals), grand_total, None)

    def _write_block(self, total: str | None, grouped: bool = False) -> list[list[float | None]]:
        count = self.random.randint(3, max(4, self.longest // (1 + grouped)))
        records = [[self._draw_number(column) for column in range(len(self.headings))] for _ in range(count)]
        total_first = not grouped and not self.is_register and self.random.random() < 0.25
        rows = range(self.row + 1, self.row + 1 + count) if total_first else range(self.row, self.row + count)
        if total and total_first:
            self._write_total(total, records, rows)
        first_row = self.row
        stub_style = self.look.body._replace(indent=int(grouped and self.look.group.bold))
        for position, record in enumerate(records):
            self._put([*self._stub_cells(position, stub_style), *self._number_cells(record, self.look.body)], "data")
        if self.sums_across:
            last = self.left + len(self.stubs) + len(self.headings)
            self.draft.ranges.append(LabelledRange(Box(first_row, last, self.row, last + 1), "derived"))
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

    def _stub_cells(self, position: int, style: Style) -> list[DraftCell]:
        if not self.is_register:
            return [DraftCell(self.things[position], style)]
        self.code += 1
        self.day += timedelta(self.random.randrange(3))
        return [
            DraftCell(f"{self.code_prefix}{self.code}" if self.code_prefix else self.code, style),
            DraftCell(self.day, self.look.body._replace(number_format=DATE_FORMAT)),
            *(
                DraftCell(self.random.choice(choices), self.look.body)
                for choices in (self.words.people, self.words.states, self.things)
            ),
        ]

    def _number_cells(self, numbers: list[float | None], style: Style) -> list[DraftCell | None]:
        gap = DraftCell(self.gap_mark, style._replace(horizontal="right")) if self.gap_mark else None
        cells = [
            gap if number is None else DraftCell(number, style._replace(number_format=code))
            for number, code in zip(numbers, self.formats, strict=True)
        ]
        if self.sums_across:
            first = self.left + len(self.stubs)
            across = Box(self.row, first, self.row + 1, first + len(numbers)) if self.look.formulas else None
            cells.append(DraftCell(_sum(numbers), style._replace(number_format=self.formats[0]), across))
        return cells

    def _write_total(self, label: str, records: list[list[float | None]], rows: range | None) -> None:
        columns = zip(zip(*records, strict=True), self.formats, strict=True)
        sums = [None if "%" in code else _sum([*numbers]) for numbers, code in columns]
        cells = self._number_cells(sums, self.look.total)
        for offset, (number, cell) in enumerate(zip(sums, cells, strict=False)):
            if cell and number is not None and rows and self.look.formulas:
                column = self.left + len(self.stubs) + offset
                cells[offset] = cell._replace(sums=Box(rows.start, column, rows.stop, column + 1))
        self._put([DraftCell(label, self.look.total), *[None] * (len(self.stubs) - 1), *cells], "derived")


def _sum(numbers: list[float | None]) -> float:
    return round(sum(number or 0 for number in numbers), 3)
