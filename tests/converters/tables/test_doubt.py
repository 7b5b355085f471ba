import pytest

from cellrole_converters.tables.doubt import UNBALANCED_TOTAL, UNMARKED_SUM, is_in_doubt, rounded_down


@pytest.mark.parametrize(
    ("confidence", "warnings", "expected"),
    [
        (0.8, "", False),
        (0.79, "", True),
        (0.99, "each record was joined from two rows", False),
        (0.99, f"cell B5: {UNBALANCED_TOTAL}\nthe table has no header", True),
        (0.99, f"range A5:B5: {UNMARKED_SUM}", True),
        (1.0, f"range A5:B5: {UNMARKED_SUM}", False),
    ],
)
def test_a_table_is_in_doubt_by_its_confidence_or_its_own_figures(confidence, warnings, expected):
    assert is_in_doubt(confidence, warnings) is expected


def test_confidence_is_never_rounded_up():
    assert [rounded_down(each) for each in (0.8999, 0.29, 0.9999, 1.0)] == [0.89, 0.29, 0.99, 1.0]
