from dataclasses import replace
from random import Random

import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.identity import ContentHashes, sheet_hash
from cellrole_converters.ranges import Box
from cellrole_converters.readers.declared import MAX_OF_A_KIND, whole_columns, whole_rows
from cellrole_converters.sheet import Declaration, DeclarationKind
from cellrole_converters.tasks.excerpt import Omissions, excerpt
from tests.converters.tasks.examples import data_of, records, task_of
from tests.sheets import sheet_of

PLAIN = sheet_of(records(20))
TABLE = Declaration(DeclarationKind.TABLE, Box.from_a1("A1:C20"), "Försäljning")
FROZEN = Declaration(DeclarationKind.FROZEN, whole_rows(0, 1))


def declaring(*declarations):
    return replace(PLAIN, declarations=declarations)


def test_a_task_carries_them_and_its_sheet_stays_the_same_sheet():
    sheet = declaring(TABLE, FROZEN)
    task = task_of(sheet)
    assert task.sheet.declarations == (TABLE, FROZEN)
    assert (sheet_hash(task.sheet), ContentHashes.of(task.sheet)) == (sheet_hash(PLAIN), ContentHashes.of(PLAIN))
    assert data_of(sheet)["grid"] == data_of(PLAIN)["grid"]


def test_a_later_kind_is_passed_over_and_a_damaged_one_is_refused():
    assert task_of(declaring(TABLE, FROZEN._replace(kind="slicer"))).sheet.declarations == (TABLE,)
    with pytest.raises(CellroleError, match="damaged"):
        task_of(declaring(TABLE._replace(box=Box(0, 0, 1.5, 2))))


def test_they_give_way_before_any_cell():
    random = Random(0)
    names = ("".join(map(chr, random.choices(range(0x4E00, 0x9000), k=255))) for _ in range(MAX_OF_A_KIND))
    task = task_of(declaring(*(TABLE._replace(name=name) for name in names)))
    assert (task.complete, task.sheet.declarations) == (True, ())


def test_an_excerpt_moves_them_and_whole_rows_and_columns_stay_whole():
    boxes = [TABLE.box, Box.from_a1("A6:C8"), Box.from_a1("B1:B20"), whole_rows(7, 12), whole_columns(2, 3)]
    sheet = declaring(*(TABLE._replace(box=box) for box in boxes))
    part, _ = excerpt(sheet, Omissions.of([(5, 10)]), Omissions.of([(1, 2)]))
    assert [each.box for each in part.declarations] == [Box.from_a1("A1:B15"), whole_rows(5, 7), whole_columns(1, 2)]
