import random

import pytest

from tests.converters.datasets.collecting import by_example, by_schema, result_of

LIST = '[fields]\nItem = "text"\nCost = "number"'


def verdicts(lines, *boxes):
    return by_schema({"a.csv": (f"H Item|Cost\n{lines}", *boxes)}, LIST).verdicts


def test_each_total_stands_beside_the_sum_of_its_rows():
    sheets = {"a.xlsx!S": "H Town|Men|Women|All\nOslo|1|2|=:3\nRome|40|50|=:99\nS Total|41|52|93"}
    result = by_example(sheets, "town,sex,count", "Oslo,Women,2")
    assert result.verdicts == [
        ("B4", "41", "agrees"),
        ("C4", "52", "agrees"),
        ("D2", "3", "agrees"),
        ("D3", "90", "differs"),
    ]
    assert list(result.checks[-1].values())[1:] == [
        "a.xlsx",
        "S",
        "D3",
        "All",
        "count",
        "99",
        "90",
        "2",
        "-9",
        "differs",
    ]
    assert result.made.totals_in_words() == "Totals that agree with the rows: 3 of 4; the others are in 1 file"
    assert result.findings == [("a.xlsx", "total_differs")]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Rope|10\nOar|25\nS Subtotal|35\nCleat|7\nS Subtotal|7\nS Total|42", ["35", "7", "42"]),
        ("S Total|35\nRope|10\nOar|25", ["35"]),
        ("Rope|10\nOar|25\nS Subtotal|35\nS VAT|7\nS Total due|42", ["35"]),
        ("Rope|10\nOar|25\nS Total in|35\nFee|4\nTax|7\nS Total out|11\nS Total net|24", ["35", "11"]),
        ("Rope|10\nOar|20\nS Average|15", []),
        ("Rope|10\nOar|(D)\nCleat|5\nS Total|60", []),
    ],
)
def test_only_sums_are_checked(lines, expected):
    assert [(total, verdict) for _, total, verdict in verdicts(lines)] == [(each, "agrees") for each in expected]


def test_a_subtotal_that_passed_for_a_record_is_caught():
    assert verdicts("Rope|10\nOar|25\nBoats|35\nCleat|7\nS Total|42") == [("B6", "77", "differs")]


def test_a_total_reaches_back_over_pages():
    lines = "Rope|10\nOar|25\n\nH Item|Cost\nCleat|7\nS Total|42"
    assert verdicts(lines, "A1:B3", "A5:B7") == [("B7", "42", "agrees")]


def test_a_slight_difference_is_rounding_only_where_many_totals_have_one():
    group = "Rope|100\nOar|250\nS Total|{}\n"
    assert [each[2] for each in verdicts(group.format(350) * 3 + group.format(351))] == [*["agrees"] * 3, "differs"]
    assert [each[2] for each in verdicts(group.format(351) * 3 + group.format(340))] == [*["rounded"] * 3, "differs"]


def test_combined_tables_are_checked_too_but_not_their_prices():
    result = result_of({"a.csv": "H Item|Count|Price\nRope|10|2\nOar|25|4\nS Total|30|3"}, None)
    assert result.verdicts == [("B4", "35", "differs")]


@pytest.mark.parametrize("seed", range(15))
def test_one_changed_figure_fails_its_own_totals_and_no_other(seed):
    generator = random.Random(seed)
    groups = [generator.sample(range(1000, 90_000), generator.randint(2, 5)) for _ in range(4)]
    changed, lines = generator.randrange(len(groups)), []
    for number, costs in enumerate(groups):
        shown = [costs[0] + (number == changed) * generator.choice([1, 7, 5000, 10_000_000]), *costs[1:]]
        lines += [*(f"Item {cost}|{cost / 100}" for cost in shown), f"S Subtotal|{sum(costs) / 100}"]
    found = verdicts("\n".join([*lines, f"S Total|{sum(map(sum, groups)) / 100}"]))
    assert [at for at, each in enumerate(found) if each[2] != "agrees"] == [changed, len(groups)]
