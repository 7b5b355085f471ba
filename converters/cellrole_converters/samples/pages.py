"""Whole generated sheets: tables with their titles and notes."""

from random import Random

from cellrole_converters.ranges import Box
from cellrole_converters.roles import NOTE, TITLE
from cellrole_converters.samples.block import Block, Sample
from cellrole_converters.samples.looks import draw_look
from cellrole_converters.samples.tables import TableGenerator
from cellrole_converters.samples.words import LANGUAGES

_CSV_SHARE = 0.25
_FILE_NAMES = ("report", "budget", "summary", "figures", "overview", "returns", "tracker", "survey")
_SHEET_NAMES = ("Sheet1", "Data", "Summary", "Report", "2023", "T1")


def generate_samples(count: int, seed: int) -> list[Sample]:
    """Generate sheets for the demo and for tests. A seed always gives the same ones, and a larger count adds more."""
    return [_Page(Random(f"{seed}/{number}")).sample(number + 1) for number in range(count)]


class _Page:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.page = Block()
        self.words = random.choice(LANGUAGES)
        self.topics = self.words.topics
        self.is_csv = random.random() < _CSV_SHARE
        self.look = draw_look(random, text_only=self.is_csv)

    def sample(self, number: int) -> Sample:
        self._write()
        stem = f"{self.random.choice(_FILE_NAMES)}-{number:03}"
        if self.is_csv:
            return Sample(f"{stem}.csv", self.page.as_text(decimal_comma=False), self.page.ranges())
        sheet = self.page.as_sheet(fit_columns=True, fit_merges=False, name=self.random.choice(_SHEET_NAMES))
        return Sample(f"{stem}.xlsx", sheet, self.page.ranges())

    def _write(self) -> None:
        random = self.random
        row, left = random.choice((0, 0, 0, 1, 2)), random.choice((0, 0, 0, 1))
        count = random.choice((1, 1, 1, 1, 2, 2, 3))
        if random.random() < 0.75:
            row = self._write_titles(row, left)
        if random.random() < 0.12:
            row = self._write_particulars(row, left)
        if count > 1 and random.random() < 0.35:
            row = self._write_side_by_side(row, left)
        else:
            row = self._write_stacked(row, left, count)
        if random.random() < 0.65:
            self._write_notes(row + random.choice((0, 1, 1, 2)), left, random.randint(1, 3))

    def _write_titles(self, row: int, left: int) -> int:
        title = self.random.choice(self.topics["title"])
        if self.random.random() < 0.3:
            title = f"{self.topics['table'][0]} {self.random.randint(1, 40)}. {title}"
        self.page.put(row, left, title, TITLE, self.look.title)
        if self.look.merges and self.random.random() < 0.4:
            self.page.merges.append(Box(row, left, row + 1, left + 5))
        if self.random.random() < 0.5:
            row += 1
            self.page.put(row, left, self.random.choice(self.topics["subtitle"]), TITLE, self.look.note)
        return row + self.random.choice((1, 2, 2, 3))

    def _write_particulars(self, row: int, left: int) -> int:
        """Write rows such as `Owner: A. Okafor`, which look like a small table and are none."""
        for name, values in ((self.topics["field"][-1], self.topics["person"]), *self.words.categories):
            self.page.put(row, left, f"{name}:", NOTE, self.look.note)
            self.page.put(row, left + 1, self.random.choice(values), NOTE, self.look.note)
            row += 1
        return row + 1

    def _write_table(self, row: int, left: int, caption: str | None, may_be_long: bool) -> Box:
        if caption:
            self.page.put(row, left, caption, TITLE, self.look.title._replace(size=self.look.body.size))
            row += 1
        return TableGenerator(self.page, self.random, self.words, self.look, may_be_long=may_be_long).write(row, left)

    def _captions(self, count: int) -> list[str | None]:
        if count == 1 or self.random.random() < 0.3:
            return [None] * count
        return [*self.random.sample(self.topics["title"], count)]

    def _write_side_by_side(self, row: int, left: int) -> int:
        bottom = row
        for caption in self._captions(2):
            box = self._write_table(row, left, caption, may_be_long=False)
            bottom, left = max(bottom, box.bottom), box.right + self.random.randint(1, 2)
        return bottom

    def _write_stacked(self, row: int, left: int, count: int) -> int:
        for position, caption in enumerate(self._captions(count)):
            if position:
                row = self._write_notes(row, left, int(self.random.random() < 0.25)) + self.random.randint(1, 4)
            row = self._write_table(row, left, caption, may_be_long=count < 3).bottom
        return row

    def _write_notes(self, row: int, left: int, count: int) -> int:
        for offset, note in enumerate(self.random.sample(self.topics["note"], count)):
            self.page.put(row + offset, left, note, NOTE, self.look.note)
        return row + count
