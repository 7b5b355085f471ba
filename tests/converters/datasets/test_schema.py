import random

import pytest

from cellrole_converters.datasets.schemas.patterns import part_of, patterns_for, word_spans
from cellrole_converters.datasets.schemas.schema import Field, FieldSource, Place, Schema, read_schema
from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.files import InMemory
from tests.converters.datasets.collecting import by_schema

INVOICE = """
t:Marsh Ltd
o:Number|o:Due
o:N-7|o:31 March 2026
H Item|Count|Sent
Rope|2|yes
Memo: call first|1|no
Oar|a few|no
Cleat|4|no"""


def test_a_schema_that_is_written_from_nothing():
    result = by_schema(
        {"a.csv": INVOICE},
        """
        [fields]
        land = { from = "constant 'Norway'" }
        firm = { from = "cell 'a1' like '{} Ltd'" }
        due = { type = "date", from = "below 'DUE'" }
        item = { skip = "Memo: *" }
        count = "integer"
        colour = { optional = true }
        """,
    )
    assert result.rows == [f"Norway,Marsh,2026-03-31,{rest}," for rest in ("Rope,2", "Oar,", "Cleat,4")]
    assert result.made.faults() == [
        "a.csv / A4:C8: cell B7: count was left empty, since this cannot be read as integer"
    ]


def test_the_example_is_no_table_of_the_collection():
    sheets = {"a.csv": "H Town|Units\nOslo|1", "wanted.csv": "H town|units\nOslo|1"}
    assert by_schema(sheets, 'name = "wanted"\n[fields]\ntown = "text"\nunits = "integer"').rows == ["Oslo,1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[fields", "line 1|end of document"),
        ("", r"needs \[fields\]"),
        ("[field]\na = 'text'", "'field' is none of"),
        ("[fields]\na = 'word'", "the field a: the type 'word' is none of text"),
        ("[fields]\na = { form = 'file' }", "the field a: 'form' is none of"),
        ("[fields]\na = { from = 'column Town' }", "is not like"),
        ("[fields]\na = { from = 'file 2' }", "file takes no number"),
        ("[fields]\na = { from = 'key' }", "key needs a name"),
        ("[fields]\na = { from = \"column 1 like '{}{}'\" }", "one pair of braces"),
        ("[fields]\na = { optional = 'yes' }", "optional must be true or false"),
        ("[fields]\nItem = 'text'\nb = { from = 'header' }", "needs another with"),
        ("[fields]\nSize = 'text'", r"no table fits the schema; a.csv / A4:C8 .* it has no Size \(column 'Size'\)"),
    ],
)
def test_a_faulty_schema_is_refused_with_its_fault(text, message):
    with pytest.raises(CellroleError, match=message):
        by_schema({"a.csv": INVOICE}, text)


def odd_text(generator):
    return (
        "".join(generator.choices(["a", "Ü", " ", "'", '"', "\\", "\n", " like ", "=", ".", "7", "月", "\x7f"], k=6))
        + "z"
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_schema_is_read_as_it_was_written(seed):
    generator = random.Random(seed)
    sources = (
        FieldSource(Place.COLUMN, name=odd_text(generator), pattern=odd_text(generator) + "{}"),
        FieldSource(Place.TITLE, generator.choice([-2, 1])),
    )
    fields = (
        Field(odd_text(generator), "number", sources, unit="", decimals=2, spelling="comma"),
        Field("b", "month", sources[1:], optional=True, fill=True, skip=(odd_text(generator),)),
    )
    schema = Schema("sales", fields, sources[:1], (odd_text(generator),))
    assert read_schema(InMemory("schema.toml", schema.to_toml().encode())) == schema


@pytest.mark.parametrize(
    ("text", "pattern", "part"),
    [
        ("Box Butte County", "{} county", "Box Butte"),
        ("Results\nBox Butte County", "{} County", "Box Butte"),
        ("6100 Rent and rates", "{#} *", "6100"),
        ("6100 Rent and rates", "* {}", "Rent and rates"),
        ("6100 Rent and rates", "** {}", "rates"),
        ("6100 Rent and rates", "{} *", "6100 Rent and"),
        ("6100 Rent and rates", "{} **", "6100"),
        ("Ann Lee\nGreen", "{}\n*", "Ann Lee"),
        ("Rent", "# {}", None),
        ("a.b (c)", "a.b (*)", "a.b (c)"),
        ("Change", "{period}", None),
    ],
)
def test_what_a_pattern_cuts_out(text, pattern, part):
    assert part_of(text, pattern) == part


@pytest.mark.parametrize("seed", range(30))
def test_any_run_of_words_has_a_pattern(seed):
    generator = random.Random(seed)
    words = generator.sample(["Rent", "Oslo", "6100", "N7", "Café", "May", "cost"], 5)
    text = "".join(word + generator.choice([" ", " - ", ": ", "_", "\n", ", "]) for word in words) + "end"
    (start, _), (_, stop) = sorted(generator.sample(word_spans(text), 2))
    assert {part_of(text, pattern) for pattern in patterns_for(text, start, stop)} == {text[start:stop]}
