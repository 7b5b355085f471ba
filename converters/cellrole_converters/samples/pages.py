"""Whole sheets: tables in their arrangements, with what surrounds them."""

from collections.abc import Callable
from functools import partial
from random import Random

from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import Labels
from cellrole_converters.roles import DATA, NOTE
from cellrole_converters.samples import breakdowns, kinds, printouts, surroundings, totals, workings
from cellrole_converters.samples.author import Author, TidyAuthor
from cellrole_converters.samples.block import Block
from cellrole_converters.samples.markup import marked_up
from cellrole_converters.samples.placing import lay_out
from cellrole_converters.samples.table import TableDesign

# A narrower table could not be told from the keys and values, or the broken prose, that touch it.
_NARROWEST_TOUCHED_BY_PAIRS = 3
# Beside fewer records, a comment could as well be a column without a name.
_FEWEST_RECORDS_TOUCHED_BY_A_COMMENT = 6
_FILE_NAMES = ("report", "budget", "summary", "figures", "overview", "returns", "tracker", "survey")


def generate_samples(count: int, seed: int) -> list[LabelledSheet]:
    """Generate reports for people to read. A seed always gives the same ones, and a larger count adds more."""
    return [_sample(TidyAuthor(Random(f"{seed}/{number}")), _report, number + 1) for number in range(count)]


def generate_training_samples(count: int, seed: int) -> list[LabelledSheet]:
    """Generate sheets of every kind for the starter, with invented words so that it cannot learn them by heart."""
    arrangements: dict[Callable[[Author], Block], int] = {
        _single: 56,
        partial(_single, choices=(*[breakdowns.counts_by_part] * 3, breakdowns.false_total)): 12,
        _stacked: 14,
        _small_multiples: 6,
        _form: 7,
        _prose: 2,
        printouts.printed_pages: 7,
        printouts.run_of_subjects: 5,
        workings.scattered: 16,
        lambda author: _framed(author, workings.neighbours(author), is_captioned=False): 12,
        workings.pivot: 4,
        lambda author: _framed(author, workings.unfilled(author), is_captioned=False): 1,
    }
    samples = []
    for number in range(count):
        author = Author(Random(f"layouts/{seed}/{number}"))
        (arrange,) = author.random.choices(list(arrangements), list(arrangements.values()))
        samples.append(_sample(author, arrange, number + 1))
    return samples


def _sample(author: Author, arrange: Callable[[Author], Block], number: int) -> LabelledSheet:
    top, left = (author.between(0, 3), author.between(0, 2)) if author.chance(0.2) else (0, 0)
    page = Block().paste(arrange(author), top, left)
    if author.is_csv:
        sheet, suffix = page.as_text(author.decimal_comma), "csv"
    else:
        sheet, suffix = page.as_sheet(fit_columns=author.chance(author.FITTED_SHARE)), "xlsx"
        sheet = marked_up(author, page, sheet) if author.MARKS_UP else sheet
    return LabelledSheet(f"{author.one_of(*_FILE_NAMES)}-{number:03}.{suffix}", "", sheet, Labels.of(page.ranges()))


def _report(author: Author) -> Block:
    """Put one to three everyday tables under a title, with notes below."""
    count, body = author.one_of(1, 1, 1, 1, 2, 2, 3), Block()
    add = body.add_beside if author.chance(0.3) else body.add_below
    for name in author.terms("group", count):
        block = lay_out(author, author.random.choice(kinds.REPORT_KINDS)(author, count > 1), may_spread=False)
        add(_captioned(author, block, 0, name) if count > 1 else block, author.between(1, 2))
    page = surroundings.titles(author, body.bounds.right, may_centre=False) if author.chance(0.85) else Block()
    page.add_below(body, author.one_of(1, 1, count > 1))
    row = page.bounds.bottom + author.between(0, 1)
    for offset, text in enumerate(author.terms("note", author.between(0, 2))):
        page.put(row + offset, 0, text, NOTE, author.look.note)
    return page


def _single(author: Author, choices: tuple[kinds.Kind, ...] = kinds.KINDS) -> Block:
    kind = author.random.choice(choices)
    table = kind(author, False)
    block = lay_out(author, table)
    is_introduced = kind in (kinds.log, kinds.invoice) and author.chance(0.7)
    if not is_introduced and author.chance(0.35):
        return block
    width = len(table.columns)
    may_touch = width >= _NARROWEST_TOUCHED_BY_PAIRS and table.has_header and kind is not kinds.transposed
    if author.chance(0.2):
        _add_margin(author, block, table)
    page, gap = Block(), 0
    if author.chance(0.3 if is_introduced else 0.62):
        gap = author.one_of(0, 0, 1, 1, 1, 2) if width > 1 else 1
        page = surroundings.titles(author, block.tables[0].right, may_centre=gap > 0)
    if is_introduced or author.chance(0.17):
        page.add_below(surroundings.key_values(author, author.between(2, 7), is_form=author.chance(0.15)), gap)
        gap = author.one_of(0, 0, 1, 1, 2) if may_touch else author.between(1, 2)
        if width > 1 and (not table.has_header or author.chance(0.25)):
            page.add_below(surroundings.caption(author), 1)
            gap = 0
    elif author.chance(0.2):
        page.add_below(surroundings.notes(author, author.one_of(1, 1, 2, 3), width), gap)
        gap = author.one_of(0, 0, 1) if may_touch else 1
    page.add_below(block, gap, left=int(gap > 0 and author.chance(0.06)))
    _add_foot(author, page, width, may_touch)
    return page


def _add_margin(author: Author, block: Block, table: TableDesign) -> None:
    """Put comments, settings or scratch work to the right of a table."""
    box = block.tables[0]
    records = sorted({row for (row, _), cell in block.cells.items() if cell.role == DATA})
    if author.chance(0.45):
        may_touch = len(records) >= _FEWEST_RECORDS_TOUCHED_BY_A_COMMENT and table.columns[-1].name is not None
        left = box.right + author.one_of(1, 2, *[0] * 2 * (may_touch and len(table.columns) > 1))
        for row in author.random.choices(records, k=author.one_of(1, 1, 2)):
            block.paste(surroundings.comment(author), row, left)
    elif author.chance(0.6):
        block.add_beside(
            surroundings.key_values(author, author.between(2, 5)), author.between(1, 2), author.between(0, 2)
        )
    else:
        block.add_beside(surroundings.scratch(author), author.between(1, 3), author.random.choice(records))


def _add_foot(author: Author, page: Block, width: int, may_touch: bool) -> None:
    if author.chance(0.09):
        gap = author.between(0 if may_touch else 1, 3)
        page.add_below(surroundings.key_values(author, author.between(2, 5), with_colons=not gap), gap)
    elif author.chance(0.06):
        page.add_below(surroundings.scratch(author), author.between(2, 5), author.between(1, width + 1))
    if author.chance(0.42):
        gap = author.one_of(0, 0, 1, 1, 2) if may_touch else author.one_of(1, 1, 2)
        page.add_below(surroundings.notes(author, author.one_of(1, 1, 1, 2, 2, 3, 5), width), gap)


def _framed(author: Author, body: Block, is_captioned: bool) -> Block:
    """Give several tables the title and the foot that they share."""
    width, page = body.bounds.right, Block()
    if author.chance(0.3):
        page = surroundings.titles(author, width, may_centre=True)
    page.add_below(body, author.one_of(1, 1, 2, int(not is_captioned)))
    if author.chance(0.5):
        _add_foot(author, page, width, may_touch=False)
    return page


def _captioned(author: Author, block: Block, gap: int, text: str = "") -> Block:
    return surroundings.caption(author, text).add_below(block, gap)


def _stacked(author: Author) -> Block:
    body, caption_share = Block(), author.one_of(0, 0, 0, 1, 1, 0.5)
    choices = author.one_of(kinds.COMMON_KINDS, kinds.COMMON_KINDS, kinds.KINDS, (kinds.word_list,))
    usual_gap, caption_gap = author.one_of(0, 1, 1, 1, 1, 2, 3), int(author.chance(0.2))
    for _ in range(author.one_of(2, 2, 2, 2, 3, 3, 4)):
        table = author.random.choice(choices)(author, not author.chance(0.15))
        block, is_captioned = lay_out(author, table), author.chance(caption_share) or not table.has_header
        gap = usual_gap if author.chance(0.8) else author.between(1, 5)
        header_shows = author.look.header != author.look.body or any(column.is_measure for column in table.columns)
        if not header_shows or not table.has_header or not isinstance(table.columns[0].name, str):
            gap = max(gap, 1)
        if is_captioned:
            block = _captioned(author, block, caption_gap if len(table.columns) > 1 else 1)
        if body.cells and author.chance(0.1):
            body.add_below(surroundings.notes(author, 1, 1), author.between(0, 1))
            gap = max(gap, 1)
        body.add_below(block, gap, left=author.one_of(*[0] * 12, 1, 2) if gap else 0)
    return _framed(author, body, caption_share > 0)


def _small_multiples(author: Author) -> Block:
    """Arrange tables with the same columns in a grid, each under its own caption."""
    down, across = author.one_of((1, 2), (1, 3), (2, 1), (3, 1), (2, 2), (2, 2), (2, 3), (3, 2))
    columns = kinds.list_columns(author, small=True)
    count, is_ragged, has_totals = author.between(2, 6), author.chance(0.4), author.chance(0.3)
    row_gap, column_gap, caption_gap = author.one_of(1, 1, 2), author.one_of(1, 1, 2), int(author.chance(0.12))
    is_captioned, merges = down > 1 or author.chance(0.75), author.look.merges and author.chance(0.3)
    names = author.terms(author.one_of("group", "spanner"), down * across)
    total_label, is_short = author.say("total"), down > 1 and across > 1 and author.chance(0.2)
    body = Block()
    for band_number in range(down):
        band = Block()
        for _ in range(across - (is_short and band_number == down - 1)):
            table = TableDesign.of(columns, count + is_ragged * author.between(0, 3))
            if has_totals and table.amounts:
                table.rows.append(totals.total_row(author, table, table.rows[:], total_label))
            block = lay_out(author, table, may_spread=False)
            if is_captioned:
                block = _captioned(author, block, caption_gap, names.pop())
                block.merges += [block.bounds._replace(bottom=1)] * merges
            band.add_beside(block, column_gap)
        body.add_below(band, row_gap)
    return _framed(author, body, is_captioned)


def _form(author: Author) -> Block:
    page = surroundings.titles(author, 2, may_centre=False) if author.chance(0.6) else Block()
    count = author.one_of(1, 1, 1, 2, 3)
    for name in author.terms("form_section", count):
        pairs = surroundings.key_values(author, author.between(3, 12 if count == 1 else 6), is_form=author.chance(0.6))
        page.add_below(_captioned(author, pairs, 0, name) if count > 1 else pairs, author.one_of(1, 1, 2, count > 1))
    if author.chance(0.45):
        grid = author.one_of(workings.unfilled(author), lay_out(author, kinds.record_list(author, True)))
        page.add_below(grid, author.between(1, 2))
        page.add_below(surroundings.key_values(author, author.between(0, 4), is_form=True), author.between(1, 6))
    if author.chance(0.3):
        page.add_below(surroundings.notes(author, author.between(1, 2), 2), 1)
    return page


def _prose(author: Author) -> Block:
    page = surroundings.titles(author, 1, may_centre=False) if author.chance(0.7) else Block()
    for _ in range(author.between(1, 3)):
        page.add_below(surroundings.notes(author, author.between(2, 6), author.between(1, 6)), 1)
    return page
