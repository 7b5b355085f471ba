import random
import subprocess
import sys

import pytest
from babel.numbers import get_currency_name, get_territory_currencies

from cellrole_converters.grammar.numerals import numeral_of
from cellrole_converters.grammar.units import Unit, split_unit, unit_named, unit_of_table
from tests.converters.datasets.reports import combined, report, values
from tests.converters.tables.test_long import long_of

# Each is one unit: the spellings that a cell may have, and those that only a label may have.
UNITS = [
    (["kg"], ["kilograms", "Kilogramm", "KGS"]),
    (["g"], ["grams"]),
    (["mg"], []),
    (["t"], ["tonnes", "metric tons", "Tonnen"]),
    (["lb", "lbs"], ["pounds"]),
    (["m"], ["metres", "meters"]),
    (["km"], ["kilometres"]),
    (["m²"], ["m2", "square metres"]),
    (["km²"], ["square kilometres"]),
    (["ml", "mL"], []),
    (["l"], ["litres", "liters"]),
    (["kW"], []),
    (["kWh"], ["KWH"]),
    (["h", "hrs"], ["hours", "Stunden"]),
    (["EUR", "€"], ["euros", "Euro"]),
    (["USD", "US$"], ["US dollars", "U.S. dollars"]),
    (["CAD", "C$"], ["Canadian dollars"]),
    (["GBP", "£"], ["British pounds", "pounds sterling"]),
    (["JPY", "円"], ["yen", "Japanese yen"]),
    (["RON"], ["Romanian lei"]),
    (["TRY"], ["Turkish lira"]),
    (["UAH"], ["Ukrainian hryvnias"]),
    (["PEN"], ["Peruvian soles"]),
]


@pytest.mark.parametrize("seed", range(40))
def test_spellings_of_one_unit_agree_everywhere_and_other_units_never_do(seed):
    generator = random.Random(seed)
    (symbols, words), (other_symbols, other_words) = generator.sample(UNITS, 2)
    own, foreign = generator.choice(symbols), generator.choice(other_symbols)
    first, second = generator.choices(symbols + words, k=2)
    other = generator.choice(other_symbols + other_words)
    assert unit_named(own) == unit_named(first) != unit_named(other)

    long = long_of(f"H Town|2022 ({first})|2023 ({first})|2024 ({first})\nOslo|2.50|2.50 {own}|2.50 {foreign}")
    assert (long["value"], long["unit"]) == (["2.5"] * 3, [first, first, foreign])

    (by_title,) = combined(*(report("Town|Yield", f"Harvest in {unit}") for unit in (first, second, other)))
    (by_name,) = combined(*(report(f"Town|Staff|Yield ({unit})") for unit in (first, second, other)))
    (by_cell,) = combined(*(f"H Town|Yield\nOslo|2.50 {unit}" for unit in (own, symbols[0], foreign)))
    for data_set in (by_title, by_name, by_cell):
        joined, apart = (texts for name, texts in values(data_set).items() if name.startswith("Yield"))
        third = len(joined) // 3
        assert [*map(bool, joined)] == [True] * 2 * third + [False] * third == [not text for text in apart]


@pytest.mark.parametrize(
    "country", ["AL", "BO", "CU", "GE", "IS", "KE", "MA", "NG", "PE", "RO", "SO", "TO", "TR", "VN"]
)
def test_a_currency_is_known_by_its_code_and_its_name(country):
    code = get_territory_currencies(country)[0]
    for text in (f"Sales in {code}", f"SALES IN {code}", f"Sales in {get_currency_name(code, 2, 'en')}"):
        assert split_unit(text)[1] == Unit(currency=code)
    assert split_unit(f"Sales, {code} million")[1] == Unit("million", code)
    assert numeral_of(f"{code} 1,200.50").unit == numeral_of(f"12,50 {code}").unit == code


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        *(("Price (MAD)", "MAD"), ("Ventas (PEN)", "PEN"), ("amount_uah", "UAH"), ("Costs in DEM", "DEM")),
        *(("US$m", "million USD"), ("kRON", "thousand RON"), ("MSEK", "million SEK"), ("Mean £s", "GBP")),
        *(("in pesos", "peso"), ("in ₺", "₺"), ("Gas in MCF", "Mcf"), ("Water (ML)", "megalitres")),
    ],
)
def test_a_label_states_its_unit(text, unit):
    assert str(split_unit(text)[1]) == unit


@pytest.mark.parametrize(
    "text",
    [
        *("Try again", "TRY AGAIN", "FIRST TRY", "Sales (all)", "Sales (ALL)", "Sales in ALL regions", "TOP 10"),
        *("World CUP", "Sales by BOB", "Madrid (MAD)", "Hong Kong (SAR)", "Nadal (ESP)", "Total DEM", "IRON"),
        *("Ventes en mars", "VENTES EN MARS", "Cost (trial)", "in real terms", "Medals (gold)", "Sales in Córdoba"),
        *("Price (min)", "Item(s)", "Boston, MA", "Savings (LIRAs)", "ML engineers", "Sales in XXX", "SALES IN MALL"),
    ],
)
def test_words_and_initials_are_no_units(text):
    assert split_unit(text)[1] == Unit()


@pytest.mark.parametrize(
    "text", ["ABC123", "ABC 12.50", "KES123", "KES-123", "TOP 10", "TOP 1,000", "PHP 7.4", "2 CUP", "ESP 3"]
)
def test_codes_and_names_are_no_amounts(text):
    assert numeral_of(text) is None


def test_ordinary_cells_are_read_without_babel():
    script = (
        "import sys; from cellrole_converters.grammar.numerals import numeral_of;"
        "print([bool(numeral_of(text)) for text in ('EUR 5', '5 kg', 'INV-12', 'ABC123')], 'babel' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[True, True, False, False] False\n"


@pytest.mark.parametrize(
    ("title", "unit"), [("Depot: Mill Lane", ""), ("Sales, mill EUR", "million EUR"), ("Catch: t", "tonnes")]
)
def test_a_name_after_a_colon_is_no_unit(title, unit):
    assert str(unit_of_table("a", "b", title, [])) == unit
