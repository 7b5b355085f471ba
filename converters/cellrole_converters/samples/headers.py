"""A table's names, laid out on one to four rows."""

from itertools import groupby

from cellrole_converters.ranges import Box
from cellrole_converters.roles import HEADER
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Block, Value
from cellrole_converters.samples.table import TableDesign


def lay_out_header(author: Author, table: TableDesign, positions: list[int]) -> Block:
    """Lay out the header alone. `positions` gives the sheet column of each of the table's columns."""
    block, style = Block(), author.look.header
    depth = max(len(column.spanners) for column in table.columns)
    spanning = author.one_of("first", "first", "centred", "copies", *["merged"] * 6 * author.look.merges)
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
    for level in range(depth):
        paths = [column.spanners[: level + 1] for column in table.columns]
        for path, run in groupby(zip(paths, positions, strict=True), lambda pair: pair[0]):
            if len(path) <= level:
                continue
            spanned = [position for _, position in run]
            written = {"copies": spanned, "centred": [spanned[(len(spanned) - 1) // 2]]}.get(spanning, spanned[:1])
            for position in written:
                block.put(level, position, path[-1], HEADER, style)
            if spanning == "merged" and len(spanned) > 1:
                block.merges.append(Box(level, spanned[0], level + 1, spanned[-1] + 1))
