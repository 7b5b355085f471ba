import pytest

from cellrole_backend.structure.old_boxes.boxes import find_tables
from tests.converters.tables.drawing import draw

CASES = {
    "title and note stay outside": ("t:Sales\n\nH Town|Sum\nOslo|1\nRome|2\nn:Source: us", ["A3:B5"]),
    "stacked": ("H Town|Sum\nOslo|1\n\nH Fruit|Price|Stock\nFig|2|3", ["A1:B2", "A4:C5"]),
    "side by side": ("H Town|Sum||Fruit|Price\nOslo|1||Fig|2\nRome|3||Plum|4", ["A1:B3", "D1:E3"]),
    "side by side, of two lengths": ("H Town|Sum||No|Who\nOslo|1||1|Ann\nRome|2\nPisa|3", ["A1:B4", "D1:E2"]),
    "no header after a total": ("H Town|Sum\nOslo|1\nS All|1\n\n\n1|Ann|5\n2|Bo|6", ["A1:B3", "A6:C7"]),
    "spacer rows and columns": ("H Town||Men||Women\n\nOslo||1||2\n\n\nRome||3||4", ["A1:E6"]),
    "a wide gap within one table": ("H Town|Sum\nOslo|1" + "\n" * 8 + "Rome|2", ["A1:B10"]),
    "a repeated header": ("H Town|Sum\nOslo|1\nH Town|Sum\nRome|2", ["A1:B4"]),
    "no header": ("Oslo|1\nRome|2", ["A1:B2"]),
    "row labels called headers": ("H Town|Sum\nh:Oslo|1\n\nh:South\nh:Rome|2", ["A1:B5"]),
    "a second header taken for data": ("H Town|Sum\nOslo|1\n\nTown|Sum\nRome|2", ["A1:B2", "A4:B5"]),
    "a title taken for a header": ("h:Table 4. Sales\nH Town|Sum\nOslo|1", ["A2:B3"]),
    "a note taken for data": ("H Town|Sum\nOslo|1\nRome|2\nSource: us", ["A1:B3"]),
    "a record taken for a note": ("H Town|Sum\nOslo|1\nn:Rome|n:2", ["A1:B3"]),
    "labels taken for notes": ("H |Men|Women\nn:Oslo|1|2\nn:Rome|3|4", ["A1:C3"]),
    "a header taken for a title": ("t:Town|t:Sum\nOslo|1\nRome|2", ["A1:B3"]),
    "a form above": ("Name:|Ann\nDate:|May\n\nH Town|Men|Women\nOslo|1|2", ["A4:C5"]),
    "a stray cell far away": ("H Town|Sum||||||||x\nOslo|1\nRome|2", ["A1:B3"]),
    "only notes": ("t:Read me\nn:Nothing here", []),
}


@pytest.mark.parametrize(("picture", "expected"), CASES.values(), ids=CASES)
def test_boxes(picture, expected):
    assert [box.a1 for box in find_tables(*draw(picture))] == expected
