"""What report writers print: one table over many pages, or a run of like tables with a subject each."""

from itertools import accumulate

from cellrole_converters.ranges import Box
from cellrole_converters.readers.declared import whole_rows
from cellrole_converters.roles import HEADER, NOTE
from cellrole_converters.samples import column_kinds, kinds, sections, surroundings, totals
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Block, Figure, Value
from cellrole_converters.samples.breakdowns import Breakdown
from cellrole_converters.samples.placing import lay_out
from cellrole_converters.samples.table import TableDesign
from cellrole_converters.sheet import Declaration, DeclarationKind

_MOST_CELLS = 400  # of the records, since long sheets are slow to learn from
_SPANNING = {0: "first", 0.5: "centred", 1: "last"}  # by how far along a table its caption stands


class _Stationery:
    """The lines that every page of a report has above and below its content."""

    def __init__(self, author: Author, width: int, pages: int) -> None:
        self.author, self.pages, self.numbering = author, pages, author.say("page")
        self.titles = surroundings.titles(author, width, may_centre=True)
        self.repeats_titles = author.chance(0.75)
        day, clock = Figure(author.between(36000, 46000), author.date_format), author.between(1, 23)
        when = f"{author.between(1, 28)}/{author.between(1, 12)}/{author.between(1995, 2026)} {clock}:{clock + 30}"
        stamps: list[Value] = [day, author.say("printed").format(when), surroundings.stamp(author)]
        self.stamps = author.random.sample(stamps, author.one_of(0, 1, 1, 2))
        places = [(is_foot, column) for is_foot in (False, True) for column in sorted({0, width // 2, width - 1})]
        self.places = author.random.sample(places, len(self.stamps) + author.chance(0.85))
        self.head_gap, self.foot_gap = author.one_of(0, 0, 1, 1, 2), author.one_of(0, 1, 1, 2, 4)

    def _stamps(self, page: int, at_foot: bool) -> Block:
        block, values = Block(), [*self.stamps, self.numbering.format(page + 1, self.pages)]
        for (is_foot, column), value in zip(self.places, values, strict=False):
            if is_foot == at_foot:
                block.put(0, column, value, NOTE, self.author.look.note)
        return block

    def around(self, content: Block, page: int, spare_rows: int = 0) -> Block:
        """Make the page with this index. Its foot stands lower by the rows that the content left unused."""
        head = self._stamps(page, at_foot=False)
        if self.repeats_titles or not page:
            is_crowded = self.titles.merges or head.cells.keys() & self.titles.cells.keys()
            head.paste(self.titles, int(bool(is_crowded and head.cells)), 0)
        return head.add_below(content, self.head_gap).add_below(self._stamps(page, True), self.foot_gap + spare_rows)


def _long_table(author: Author, pages: int) -> tuple[TableDesign, int]:
    """Make a table that fills the pages but for the last, and give the number of rows on a page too."""
    breakdown = Breakdown(author) if author.chance(0.35) else None
    groups = [breakdown.draw_parts(3) for _ in range(author.one_of(1, 1, 2))] if breakdown else []
    columns = kinds.list_columns(author, small=author.chance(0.5))
    columns += [kind(author) for kind in author.random.sample(column_kinds.AMOUNTS, author.one_of(0, 1, 1, 2))]
    width = 3 + sum(map(len, groups)) if breakdown else len(columns)
    length = max(3, min(author.between(4, 24), _MOST_CELLS // (pages * width)))
    count = length * (pages - 1) + author.one_of(1, 2, author.between(1, length), author.between(1, length))
    table = breakdown.table(count, groups) if breakdown else TableDesign.of(columns, count)
    with_totals = bool(table.amounts) and author.chance(0.7)
    if author.chance(0.3):
        author.one_of(sections.add_headings, sections.add_outer_labels)(author, table, with_totals)
    elif with_totals:
        table.rows.append(totals.total_row(author, table, table.rows[:], author.say("total")))
        table.rows[-1].gap_above = author.one_of(0, 0, 1)
    return table, length


def _on_narrow_columns(author: Author, block: Block, edges: list[int], slip_share: float) -> Block:
    """Stretch each column between two edges. A name and its figures may start at different places in that room."""
    stretched, merged = Block(), {(merge.top, merge.left): merge for merge in block.merges}
    slips = {
        (column, is_name): author.between(0, min(2, edges[column + 1] - edges[column] - 1)) * author.chance(slip_share)
        for column in range(len(edges) - 1)
        for is_name in (False, True)
    }
    for (row, column), cell in block.cells.items():
        left = edges[column] + (column > 0) * slips[column, cell.role == HEADER]
        stretched.cells[row, left] = cell
        _, _, bottom, right = merged.get((row, column), Box(row, column, row + 1, column + 1))
        if author.look.merges and (bottom - row) * (edges[right] - left) > 1:
            stretched.merges.append(Box(row, left, bottom, edges[right]))
    return stretched


def printed_pages(author: Author) -> Block:
    """Print one table on several pages. Its box takes in the titles and footers between them."""
    author.look = author.look._replace(formulas=False)
    table, length = _long_table(author, author.one_of(2, 2, 3, 3, 4, 5, author.between(6, 12)))
    whole = lay_out(author, table, may_spread=False)
    body = sorted({row for (row, _), cell in whole.cells.items() if cell.role != HEADER})
    header, width = whole.rows_between(0, body[0]), whole.bounds.right
    is_narrow, slip_share, drifts = author.chance(0.35), author.one_of(0, 0.3, 0.7), author.chance(0.5)
    steps = [author.between(1, 4) if is_narrow else 1 for _ in range(width)]
    starts = body[::length]
    stationery, page_gap = _Stationery(author, sum(steps), len(starts)), author.one_of(0, 0, 1, 1, 2, 3)
    repeats_header, fills_pages, declares_pages = author.chance(0.88), author.chance(0.3), author.chance(0.4)
    sheet = Block()
    for page, (start, stop) in enumerate(zip(starts, [*starts[1:], body[-1] + 1], strict=True)):
        content = Block().paste(header, 0, 0) if repeats_header or not page else Block()
        content.paste(whole.rows_between(start, stop), body[0] if content.cells else 0, 0)
        if is_narrow:
            widened = [step + (drifts and page > 0 and author.chance(0.2)) for step in steps]
            content = _on_narrow_columns(author, content, [0, *accumulate(widened)], slip_share)
        content.tables = [content.bounds]
        if page and declares_pages:
            top = sheet.bounds.bottom + page_gap
            sheet.declarations.append(Declaration(DeclarationKind.PAGE, whole_rows(top, top + 1)))
        sheet.add_below(stationery.around(content, page, fills_pages * max(0, length - stop + start)), page_gap)
    tops, lefts, bottoms, rights = zip(*sheet.tables, strict=True)
    sheet.tables = [Box(tops[0], min(lefts), bottoms[-1], max(rights))]
    if author.chance(0.15 if repeats_header else 0.6):
        rows = whole_rows(author.one_of(0, tops[0]), tops[0] + header.bounds.bottom)
        sheet.declarations.append(Declaration(DeclarationKind.PRINT_TITLES, rows))
    return sheet


def run_of_subjects(author: Author) -> Block:
    """Stack like tables, each under the name of its own subject, which makes them separate tables."""
    count = author.one_of(2, 3, 4, author.between(5, 9), author.between(10, 30))
    breakdown = Breakdown(author) if author.chance(0.65) else None
    columns, parts = kinds.list_columns(author, small=True), breakdown.draw_parts(4) if breakdown else []
    most_records = max(2, min(author.between(2, 10), _MOST_CELLS // (count * 6)))
    labels = (breakdown.stub if breakdown else columns[0]).draw(most_records)
    same_columns, same_rows, has_totals = author.chance(0.4), author.chance(0.6), author.chance(0.75)
    total_label, total_is_above, habits = author.say("total"), author.chance(0.1), author.random.random()
    place, gap, caption_gap = author.one_of(0, 0, 0.5, 1), author.one_of(0, 1, 1, 2, 3, 4), int(author.chance(0.2))
    lead = author.one_of("", "", f"{author.term('section')}: ", f"{author.word()} ", f"{author.phrase(5)} - ")
    wide_share, subjects_are_names = author.one_of(0, 0.2, 0.5), bool(breakdown) and author.chance(0.25)
    if subjects_are_names and breakdown:
        breakdown.stub.name = breakdown.stub.name or author.term("place")
    stationery = _Stationery(author, 3, count) if author.chance(0.25) else None
    sheet = surroundings.titles(author, 3, may_centre=False) if not stationery and author.chance(0.6) else Block()
    for page, subject in enumerate(author.terms(author.one_of("group", "title"), count)):
        records = most_records if same_rows else author.between(1, most_records)
        width = author.one_of(2, 2, 3, 4) if breakdown and author.chance(wide_share) else 1
        if breakdown:
            groups = [parts if same_columns else breakdown.draw_parts(4 if width == 1 else 2) for _ in range(width)]
            table = breakdown.table(records, groups)
            table.spanning = _SPANNING[place] if width > 1 else ""
        else:
            table = TableDesign.of(columns, records)
        for row, label in zip(table.rows, labels if same_rows else [], strict=False):
            row.values[0] = label
        if has_totals and breakdown:
            breakdown.add_total(table, total_label, total_is_above)
        elif has_totals and table.amounts:
            table.rows.append(totals.total_row(author, table, table.rows[:], total_label))
        if subjects_are_names and width == 1:
            for column in table.columns[1:]:
                column.spanners = (lead + subject,)
        block = lay_out(author.with_habits(habits), table, may_spread=False)
        if width == 1 and not subjects_are_names:  # several subjects side by side are the header's
            left = int(place * (block.bounds.right - 1))
            block = Block().paste(surroundings.caption(author, lead + subject), 0, left).add_below(block, caption_gap)
        sheet.add_below(stationery.around(block, page) if stationery else block, gap)
    return sheet
