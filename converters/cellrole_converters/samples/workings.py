"""What people build while they work something out: pivot tables, grids to fill in and scattered small tables."""

from collections.abc import Callable
from dataclasses import replace

from cellrole_converters.roles import HEADER, OTHER
from cellrole_converters.samples import breakdowns, column_kinds, gaps, kinds, surroundings, totals
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Block
from cellrole_converters.samples.placing import lay_out
from cellrole_converters.samples.table import TableDesign
from cellrole_converters.sheet import Declaration, DeclarationKind


def _declared(block: Block, kind: DeclarationKind, header_rows: int) -> Block:
    block.tables = [box := block.bounds]
    block.declarations = [Declaration(kind, box), Declaration(DeclarationKind.HEADER, box._replace(bottom=header_rows))]
    return block


def pivot(author: Author) -> Block:
    """Make a pivot table in compact or tabular form, perhaps below its page filters."""
    author.look = author.look._replace(formulas=False, merges=False)
    sum_of, count_of, row_labels, column_labels, grand_total, total_of, everything = author.say("pivot").split("/")
    source, is_compact, is_crossed = breakdowns.Breakdown(author), author.chance(0.6), author.chance(0.6)
    source.total_name, source.total_is_first, source.has_total_columns = grand_total, False, is_crossed
    source.base_names, source.rate_name, source.blanks_zeros, source.zero_share = [], None, is_crossed, 0
    source.stub.name = row_labels if is_compact else author.term("place")
    captions = [author.one_of(sum_of, count_of).format(name) for name in author.terms("count", author.between(1, 3))]
    groups, size = author.terms("group", author.one_of(1, 1, 2, 3, 4)), author.between(2, 5)
    table = source.table(len(groups) * size, [source.draw_parts() if is_crossed else captions])
    records, label_column = table.rows, int(len(groups) > 1 and not is_compact)
    if label_column:
        table.insert_column(0, replace(source.stub, name=author.term("section")), [None] * len(records))
    table.rows, table.keeps_names = [], True
    for number, name in enumerate(groups):
        members = records[number * size : (number + 1) * size - author.between(0, size - 1) * (len(groups) > 1)]
        subtotal = [totals.total_row(author, table, members, name if is_compact else total_of.format(name))]
        for row in members:
            row.indent = int(is_compact and len(groups) > 1)
        members[0].values[0] = name if label_column else members[0].values[0]
        table.rows += members if len(groups) == 1 else subtotal + members if is_compact else members + subtotal
    table.rows.append(totals.total_row(author, table, [row for row in table.rows if not row.parts], grand_total))
    block = Block().paste(lay_out(author, table, may_spread=False), int(is_crossed), 0)
    if is_crossed:
        block.put(0, 0, captions[0], HEADER, author.look.header)
        block.put(
            0, label_column + 1, column_labels if is_compact else author.term("place"), HEADER, author.look.header
        )
    page = Block()
    for line, name in enumerate(author.terms("section", author.one_of(0, 0, 1, 2))):
        page.put(line, 0, name, OTHER, author.look.body)
        page.put(line, 1, author.one_of(everything, author.term("group")), OTHER, author.look.body)
    return page.add_below(_declared(block, DeclarationKind.PIVOT, 1 + is_crossed), 1)


def unfilled(author: Author, columns: list[column_kinds.ColumnDesign] | None = None) -> Block:
    """Lay out a header with no records yet, or with records whose last columns wait for a result."""
    columns = columns or kinds.list_columns(author, small=author.chance(0.5))
    table, kept = TableDesign.of(columns, author.between(1, 7)), author.between(1, len(columns))
    for row in table.rows:
        row.values[kept:] = [None] * (len(columns) - kept)
    table.rows *= author.chance(0.65)
    return lay_out(author, table, may_spread=False)


def _plain_list(author: Author, most: int) -> Block:
    columns = kinds.list_columns(author, small=most > 9 or author.chance(0.6))[: author.one_of(1, 2, 12, 12, 12)]
    table = TableDesign.of(columns, author.between(1 + most // 4, most))
    return lay_out(author, replace(table, keeps_names=True), may_spread=False)  # its names then take one row


def neighbours(author: Author) -> Block:
    """Put tables side by side, often a short list by a long one. They touch only if both are declared as tables."""
    blocks = [_plain_list(author, author.one_of(12, 25, 60)), _plain_list(author, author.between(2, 7))]
    author.random.shuffle(blocks)
    if not author.is_csv and author.chance(0.2):
        left, right = (_declared(each, DeclarationKind.TABLE, 1) for each in blocks)
        return left.add_beside(right, author.one_of(0, 0, 1))
    if author.chance(0.5):
        tables = [kind(author, True) for kind in author.random.choices(kinds.COMMON_KINDS, k=author.one_of(2, 2, 3))]
        for table in tables:
            table.columns[0].name = table.columns[0].name or author.term("place")
        blocks = [lay_out(author, table, may_spread=False) for table in tables]
    page, is_captioned, lowest = Block(), author.chance(0.4), author.one_of(0, 0, 4)
    for block in blocks:
        named = surroundings.caption(author).add_below(block) if is_captioned else block
        page.add_beside(named, author.one_of(1, 1, 2, author.between(1, 6)), author.between(0, lowest))
    return page


def scattered(author: Author) -> Block:
    """Scatter unlike tables, a copy for the expected result, lookup cells and remarks, as a question in a forum has."""
    columns, page = kinds.list_columns(author, small=author.chance(0.5)), Block()
    table = TableDesign.of(columns, author.between(3, 14))
    if table.amounts and author.chance(0.2):
        gaps.add_blank_rows(author, table)
    stacks = [lay_out(author, table)]
    makers: tuple[Callable[[], Block], ...] = (
        lambda: unfilled(author, author.one_of(columns, columns[:2], None)),
        lambda: lay_out(author, TableDesign(columns, table.rows[:: author.between(1, 3)]), may_spread=False),
        lambda: lay_out(author, author.one_of(*kinds.COMMON_KINDS, *[kinds.headerless_list] * 6)(author, True)),
        lambda: _plain_list(author, author.one_of(1, 4, 8)),
        lambda: surroundings.key_values(author, author.one_of(1, 1, 2, 3)),
        lambda: surroundings.comment(author),
    )
    for make in author.random.choices(makers, k=author.one_of(1, 1, 2, 2, 3, 4)):
        piece = make()
        if piece.tables and author.chance(0.35):
            piece = surroundings.caption(author).add_below(
                piece, author.one_of(0, 0, 1) if piece.bounds.right > 1 else 1
            )
        if author.chance(0.55):
            stacks.append(piece)
        else:
            gap = author.one_of(1, 2, 3, author.between(1, 20))
            author.random.choice(stacks).add_below(piece, gap, author.one_of(0, 0, author.between(1, 4)))
    for stack in stacks:
        top = author.one_of(0, 0, author.between(1, 8)) if page.cells else 0
        page.add_beside(stack, author.one_of(1, 2, author.between(1, 6)), top)
    return page
