"""What a workbook holds besides its cells: declared ranges, and borders around empty cells."""

from dataclasses import replace
from itertools import groupby, product

import numpy as np

from cellrole_converters.ranges import overlap
from cellrole_converters.readers.declared import Declared
from cellrole_converters.roles import DATA, DERIVED, HEADER
from cellrole_converters.samples.author import Author
from cellrole_converters.samples.block import Block
from cellrole_converters.sheet import DeclarationKind, Sheet


def marked_up(author: Author, page: Block, sheet: Sheet) -> Sheet:
    """Add declarations and ruled empty cells to the page's sheet. As in real workbooks, not all fit their table."""
    declared, uses_tables = Declared(), author.chance(0.12)
    for declaration in page.declarations:
        declared.add(*declaration)
    for box in page.tables:
        cells = sheet.cells_in(box)
        positions = zip(sheet.rows[cells].tolist(), sheet.columns[cells].tolist(), strict=True)
        roles = {row: page.cells[row, column].role for row, column in reversed([*positions])}  # of the first cells
        body_top = min((row for row, role in roles.items() if role != HEADER), default=box.bottom)
        stale = box._replace(bottom=max(body_top, box.bottom + author.one_of(0, 0, 0, author.between(-6, 12))))
        is_first, is_free = box == page.tables[0], not any(overlap(box, each.box) for each in page.declarations)
        is_plain = np.sum(sheet.rows[cells] < body_top) == box.right - box.left and body_top == box.top + 1
        if uses_tables and is_free and is_plain and not any(overlap(box, merge) for merge in page.merges):
            has_totals = roles.get(box.bottom - 1) == DERIVED and author.chance(0.8)
            declared.add_table(DeclarationKind.TABLE, box, author.word(), 1, has_totals)
        elif is_first and is_free and body_top > box.top and author.chance(0.1):
            declared.add(DeclarationKind.FILTER, stale._replace(top=body_top - 1))
        if author.chance(0.06):
            body, column = stale._replace(top=body_top), author.between(box.left, box.right - 1)
            named = author.one_of(stale, body, body._replace(left=column, right=column + 1))
            declared.add(DeclarationKind.NAME, named, author.word())
        if is_first and author.chance(0.13):
            declared.freeze(0, 0, author.one_of(*[body_top] * 5, 1), author.one_of(0, 0, box.left + 1))
        runs = [[*rows] for role, rows in groupby(sorted(roles), roles.get) if role == DATA]
        for run in runs if len(runs) > 1 and author.chance(0.15) else []:
            declared.outline(run[0], run[-1] + 1, 1, of_rows=True)
    if author.chance(0.1):
        declared.add(DeclarationKind.PRINT_AREA, author.one_of(page.bounds, page.bounds, *page.tables[:1]))
    return _ruled(author, page, replace(sheet, declarations=declared.finish()))


def _ruled(author: Author, page: Block, sheet: Sheet) -> Sheet:
    """Carry the tables' borders over their empty cells, and perhaps over spare rows below."""
    if not author.look.body.border_left or author.chance(0.15):
        return sheet
    spare = author.one_of(0, 0, author.between(1, 8))
    ruled = {at for box in page.tables for at in product(range(box.top, box.bottom + spare), range(*box[1::2]))}
    ruled -= {*page.cells, *(at for box in page.merges for at in product(range(*box[::2]), range(*box[1::2])))}
    blanks = np.array([(*at, len(sheet.styles)) for at in sorted(ruled)], np.int32).reshape(-1, 3)
    return replace(sheet, blanks=blanks, styles=(*sheet.styles, author.look.body))
