import random
import re

import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.tables.table import text_column
from cellrole_converters.writers.chunks import chunks_of
from cellrole_converters.writers.markdown import to_markdown
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.parts import About
from tests.converters.tables.drawing import tables_of
from tests.converters.writers.test_destinations import SALES, lines, parsed
from tests.converters.writers.test_folder import rows, write

ABOUT = About("a.xlsx", "S", "A1:C9", "Sales", ["In tonnes."])


def columns_of(n_rows, n_columns):
    header = "|".join(["H Town", *(f"Name {column}" for column in range(n_columns))])
    records = (f"Town {row}|" + "|".join(f"r{row}c{each}" for each in range(n_columns)) for row in range(n_rows))
    return tables_of("\n".join([header, *records]))[0].columns


def test_a_table_that_fits_is_one_part():
    whole = to_markdown(columns := columns_of(9, 2), ABOUT)
    assert [text for _, text in chunks_of(columns, ABOUT, None, len(whole))] == [whole]


def test_rows_fill_each_part_under_the_whole_header_and_notes():
    found = list(chunks_of(columns_of(100, 2), ABOUT, None, 1000))
    assert all(900 < len(text) <= 1000 and "Name 1" in text and "In tonnes." in text for _, text in found[:-1])
    assert [town for part, _ in found for town in part.columns[0].texts()] == [f"Town {row}" for row in range(100)]


def test_a_row_that_is_too_long_is_cut_between_columns_and_keeps_its_label():
    found = list(chunks_of(columns_of(1, 60), ABOUT, None, 1000))
    assert all("| Town 0 |" in text and part.columns[-1].name == "source_row" for part, text in found)
    assert [each.name for part, _ in found for each in part.columns[1:-2]] == [f"Name {n}" for n in range(60)]


def test_long_notes_are_given_once():
    about = About("a.xlsx", notes=[f"Note {number} is long." for number in range(50)])
    texts = [text for _, text in chunks_of(columns_of(60, 2), about, None, 1000)]
    assert "in the last parts" in texts[0]
    assert re.findall(r"Note (\d+) is long", "".join(texts)) == list(map(str, range(50)))


def test_no_cut_sets_markup_free():
    for size in range(200, 212):
        for _, text in chunks_of([text_column("a", ["<b>#" * 200, "# " * 300])], About(), None, size):
            assert [tag for tag, _ in parsed(text)].count("h1") == 1


@pytest.mark.parametrize("seed", range(20))
def test_no_part_is_too_long_and_no_word_is_lost(seed):
    chance, words = random.Random(seed), []

    def text():
        new = [f"w{len(words) + number}x" for number in range(chance.choice([1, 1, 1, 1, 3, 20, 300]))]
        words.extend(new)
        return " ".join(new)

    n_rows, size = chance.randint(0, 8), chance.choice([200, 500, 3000])
    columns = [text_column(text(), [text() for _ in range(n_rows)]) for _ in range(chance.randint(1, 6))]
    about = About("a.xlsx", title=text(), notes=[text(), text()], warnings=[text()])
    found = list(chunks_of(columns, about, chance.choice([None, 3]), size))
    assert max(len(text) for _, text in found) <= size
    assert set(re.findall(r"w\d+x", " ".join(text for _, text in found))) == set(words)
    assert [(part.number, part.total) for part, _ in found] == [(n + 1, len(found)) for n in range(len(found))]


@pytest.mark.parametrize("combine", [False, True])
def test_lines_keep_to_the_size_and_carry_the_files_hash(tmp_path, combine):
    (entry,) = write(tmp_path, SALES, format="jsonl", shape="long", part_size=600, combine=combine)
    found = lines(tmp_path / entry["path"])
    assert len(found) > 1
    assert max(len(each["text"]) for each in found) <= 600
    assert {each["sha256"] for each in found} == {rows(tmp_path / "index.csv")[0]["sha256"]}


@pytest.mark.parametrize(("options", "fault"), [({"part_size": 500}, "md"), ({"part_size": 9, "format": "md"}, "200")])
def test_a_size_that_cannot_work_is_refused(options, fault):
    with pytest.raises(CellroleError, match=fault):
        OutputOptions(**options)
