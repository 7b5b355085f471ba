import pytest

from tests.converters.tables.test_values import read


@pytest.mark.parametrize(
    ("written", "values", "unit"),
    [
        (["1420.50", "310.25-", "88.00", "2075.00-"], [1420.5, -310.25, 88, -2075], ""),
        (["1.420,50", "310,25-", "88,00", "2.075,00 -"], [1420.5, -310.25, 88, -2075], ""),
        (["120", "75-", "30", "4-"], [120, -75, 30, -4], ""),
        (["1420", "2075-", "88"], [1420, -2075, 88], ""),
        (["12EUR", "30EUR"], [12, 30], "EUR"),
        (["1204e", "1180", "1150"], [1204, 1180, 1150], ""),
        (["12.50", "75-", "80"], [12.5, -75, 80], ""),
        (["310.25-", "12.90-"], [-310.25, -12.9], ""),
        (["310,25- EUR", "5,00 EUR-", "EUR 75-"], [-310.25, -5, -75], "EUR"),
        (["$75-", "$5"], [-75, 5], "$"),
        (["KES 500", "KES 1,200.50"], [500, 1200.5], "KES"),
        (["500 UAH", "20 UAH"], [500, 20], "UAH"),
        (["12 m", "3 m"], [12, 3], "m"),
        (["12.5 p", "13.1", "12.8"], [12.5, 13.1, 12.8], ""),
    ],
)
def test_amounts_are_read_with_their_signs_and_units(written, values, unit):
    reading = read(written)
    assert (reading.column.values.tolist(), reading.column.unit, reading.findings) == (values, unit, ())


@pytest.mark.parametrize("is_label", [False, True])
@pytest.mark.parametrize(
    "written",
    [
        *(["0-14", "15-64", "65-"], ["0-", "5-", "10-"], ["0.5-", "1.0-", "1.5-"], ["34", "65-", "12", "65-"]),
        *(["1", "2-", "3"], ["0", "100", "500-"], ["1998-", "2015", "2004"]),
        *(["CAD-101", "CAD-102"], ["RON1234", "RON77"], ["MGA 2", "MGA 3"], ["1e5", "2e3"], ["12E-3", "14E-2"]),
        *(["3 L", "2 M", "4 S"], ["12 m", "5 k"], ["2 A", "3", "4"], ["5 p", "7", "9"], ["12 E", "14", "16"]),
    ],
)
def test_classes_grades_and_codes_stay_as_typed(written, is_label):
    column = read(written, is_label=is_label).column
    assert (column.type, column.texts()) == ("text", written)
