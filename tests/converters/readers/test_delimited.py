import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import cell_name
from cellrole_converters.sheet import Flag, Kind
from tests.converters.readers.files import only_sheet, texts

ROWS = [
    ["Shipments, by depot; all years"],
    [],
    ["Depot", "Code", "Tonnes", "Remark"],
    ["Malmö", "007", "1,5", 'says "NA"'],
    ["Zürich", "NA", "2,25", "two\nlines"],
    ["Orléans", "", "1.200,5", " indented"],
]
SPARSE = [["Accounts"], ["Euros"], ["", "", "1973"], ["Uses"], ["Assets", "", "Total"], ["Source"]]
CONTENTS = ["Contents", *(f"Table {number}. Sales of land, plant, and equipment by country" for number in range(4))]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("delimited") / "a.csv"

    def read_text(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return only_sheet(path)

    return read_text


def written(rows, separator=",", line_end="\n"):
    lines = io.StringIO()
    csv.writer(lines, delimiter=separator).writerows(rows)
    return lines.getvalue().replace("\r\n", line_end)


def cells(rows):
    return {cell_name(r, c): text for r, row in enumerate(rows) for c, text in enumerate(row) if text.strip()}


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_every_way_of_saving_gives_the_text_as_typed(read, separator, line_end, encoding):
    sheet = read(written(ROWS, separator, line_end), encoding)
    assert texts(sheet) == cells(ROWS)
    assert (sheet.name, set(sheet.kinds)) == ("", {Kind.TEXT})


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp932", ["都道府県", "人口", "東京都"]),
        ("cp1251", ["Город", "Население", "Москва"]),
        ("cp1250", ["Miasto", "Ludność", "Łódź"]),
    ],
)
def test_other_scripts(read, encoding, words):
    assert list(read("{};{}\n{};1\n".format(*words), encoding).texts) == [*words, "1"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Tonnes\n1,5\n2,25\n", [["Tonnes"], ["1,5"], ["2,25"]]),
        ("Name\nDoe, Jane\nRoe, Jo\n", [["Name"], ["Doe, Jane"], ["Roe, Jo"]]),
        ("Note\nlate;lost\nfine\nfine\n", [["Note"], ["late;lost"], ["fine"], ["fine"]]),
        ("1,5;2,5\n3,5;4,5\n", [["1,5", "2,5"], ["3,5", "4,5"]]),
        ("1,2\n3,4\n", [["1", "2"], ["3", "4"]]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", [["id", "tags"], ["1", "a;b;c"], ["2", "d;e;f"]]),
        ("id;tags\n1;a,b,c\n2;d,e,f\n", [["id", "tags"], ["1", "a,b,c"], ["2", "d,e,f"]]),
        ('a, b\n1, "x, y"\n2,"z"\n', [["a", "b"], ["1", "x, y"], ["2", "z"]]),
        ("sep=^\na^b,c\n", [["a", "b,c"]]),
        ("sep=;;;\na;b\n", [["a", "b"]]),
        ("a,b\r\r\n1,2\r\r\n", [["a", "b"], ["1", "2"]]),
        ("Accounts\nEuros\n;;1973\nUses\nAssets;;Total\nSource\n", SPARSE),
        ("\n".join(CONTENTS), [[line] for line in CONTENTS]),
        ("Unit;(1,000);(1,000)\n1,434;815;1,200\n", [["Unit", "(1,000)", "(1,000)"], ["1,434", "815", "1,200"]]),
        ('pipe,size\nsteel,5" wide\n\x1a', [["pipe", "size"], ["steel", '5" wide']]),
        ("a,b\x01\x02\n", [["a", "b\x01\x02"]]),
        ("remark\n" * 300 + "a;b\n1;2\n3;4\n", [["remark"]] * 300 + [["a", "b"], ["1", "2"], ["3", "4"]]),
    ],
    ids=lambda value: repr(value[:24]) if isinstance(value, str) else "",
)
def test_separators_that_are_easy_to_mistake(read, text, rows):
    assert texts(read(text)) == cells(rows)


@pytest.mark.parametrize("word", ["Malmö", "Tromsø", "Crème", "São Paulo", "20°C", "2019–20", "Straße"])
def test_one_accent_in_a_short_file(read, word):
    assert list(read(f"{word};1,5\r\n", "cp1252").texts) == [word, "1,5"]


def test_pounds_in_a_short_file(read):
    rows = [["Item", "Price"], ["Tea", "£5"], ["Coffee", "£6.50"], ["Cake", "£3"]]
    assert texts(read(written(rows), "cp1252")) == cells(rows)


def test_utf_8_that_is_cut_off_within_a_letter_is_refused(tmp_path):
    (tmp_path / "a.csv").write_bytes("Malmö,Zürich\nKöln,München\n".encode() + b"Orl\xc3")
    with pytest.raises(CellroleError, match=r"line 3 .* not in utf-8"):
        only_sheet(tmp_path / "a.csv")


def test_a_stray_quotation_mark_does_not_swallow_rows(read):
    with pytest.raises(CellroleError, match="line 2 is never closed"):
        read('a,b\n"Joe,1\nAl,2\nthe "big" one,3\n')


@pytest.mark.parametrize(
    "rows",
    [
        [["part", "stock"], ['"Handy" clamp', "4"], ['12" ruler', "9"]],
        [["Parts"], ['"Joe', "1"], ["Al", "2"], ['the "big" one', "3"]],
        [["depot", "town"], ["a", "Oslo"], ["b", '"'], ["c", '"']],
        [["a", "b"], ['"open', "1"], ['12"', "2"]],
        [["a", "b"], ['"this" and "that"', '""quoted'], ["1", '"last']],
    ],
)
def test_loose_quotes_between_tabs_are_text(read, rows):
    assert texts(read("".join("\t".join(row) + "\n" for row in rows))) == cells(rows)


def test_a_quoted_word_that_begins_a_field_keeps_its_marks(read):
    assert list(read('part,stock\n"Handy" clamp,"4,5"\n').texts) == ["part", "stock", '"Handy" clamp', "4,5"]


def test_an_accent_far_down_is_read(read):
    assert read("depot,tonnes\n" * 30_000 + "Malmö,1\n").texts[-2] == "Malmö"


def test_an_open_quotation_does_not_swallow_the_file(read):
    with pytest.raises(CellroleError, match="row 2 is never closed"):
        read('a,b\n1,"open\n2,3\n')


@given(
    st.lists(st.lists(st.text('ab1,;" \né', max_size=5), min_size=3, max_size=3), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
)
def test_quoted_tables_go_round(read, body, separator):
    rows = [["x", "y", "z"], *body]
    lines = io.StringIO()
    csv.writer(lines, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    assert texts(read(lines.getvalue())) == cells(rows)


@pytest.mark.parametrize("words", [["Åbenrå", "Højby"], ["Définitions", "Août", "Série"], ["de 5 à 9", "Durée"]])
def test_accents_are_not_taken_for_another_script(read, words):
    assert list(read("\r\n".join(words), "cp1252").texts) == words


def test_rows_keep_their_numbers_from_batch_to_batch(read, monkeypatch):
    monkeypatch.setattr("cellrole_converters.readers.delimited._BATCH_FIELDS", 3)
    sheet = read("a,b,c\n\n , ,d\ne,,\n,f,a\n")
    assert texts(sheet) == {"A1": "a", "B1": "b", "C1": "c", "C3": "d", "A4": "e", "B5": "f", "C5": "a"}
    with pytest.raises(CellroleError, match="row 4 is never closed"):
        read('a,b,c\nd,e,f\ng,h,i\nj,"k\n')


def test_a_quoted_text_after_an_equals_sign_is_that_text(tmp_path):
    (tmp_path / "a.csv").write_text('="004512","=""1,""""2""",="",="a"&"b",=5,12\n')
    sheet = only_sheet(tmp_path / "a.csv")
    assert texts(sheet) == {"A1": "004512", "B1": '1,"2', "D1": '="a"&"b"', "E1": "=5", "F1": "12"}
    assert sheet.flags.tolist() == [Flag.QUOTED, Flag.QUOTED, 0, 0, 0]
