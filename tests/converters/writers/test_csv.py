from csv import reader
from io import BytesIO, StringIO

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.defusing import defuse, defuse_all
from cellrole_converters.tables.table import Column, Type, text_column
from cellrole_converters.writers import csv


@given(st.lists(st.text("'=+-@ \t\r\n\0\xa0a1", max_size=4), max_size=3))
def test_texts_are_defused_together_as_they_are_alone(texts):
    assert defuse_all(texts) == list(map(defuse, texts))


@given(st.lists(st.text("a ,\"\r\n'é", max_size=3), min_size=1, max_size=3), st.integers(1, 2))
def test_texts_are_read_back_as_they_were(texts, n_columns):
    csv.write(stream := BytesIO(), [[text_column("t", texts)] * n_columns])
    rows = list(reader(StringIO(stream.getvalue().decode(), newline="")))
    assert rows[1:] == [[defuse(text)] * n_columns for text in texts]


def test_a_long_table_is_written_whole_and_in_order():
    count = 50_003
    numbers = np.where(np.arange(count) % 7, np.arange(count), np.nan)
    columns = [Column("n", Type.INTEGER, numbers), text_column("t", ["a"] * (count - 1) + ["=1"])]
    csv.write(stream := BytesIO(), [columns])
    header, *lines = stream.getvalue().decode().splitlines()
    assert header == "n,t"
    assert lines == [f"{row if row % 7 else ''},a" for row in range(count - 1)] + ["50002,'=1"]
