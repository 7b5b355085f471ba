import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import LabelledRange, Labels, read_labels, role_set_for
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_ROLES, HEADER, PAPER_ROLES, UNLABELLED, RoleSet
from tests.sheets import sheet_of

CLEAN = "file,sheet,range,label,source\nMalmö.xlsx,'=Q1,A1:B1,header,person\nMalmö.xlsx,'=Q1,A2:B9,data,model\n"


def written(tmp_path, text, encoding="utf-8"):
    (tmp_path / "labels.csv").write_text(text, encoding, newline="")
    return tmp_path / "labels.csv"


def test_a_later_range_wins_and_a_table_is_no_role():
    ranges = [
        LabelledRange(Box.from_a1(a1), label) for a1, label in (("A1:A2", "data"), ("A1", "header"), ("A1:B2", "table"))
    ]
    assert Labels.of(ranges).roles(sheet_of([["a", "b"], [1]]), DEFAULT_ROLES).tolist() == [HEADER, UNLABELLED, DATA]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace(",", ";").replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("Our labels\n\n" + CLEAN.replace("file,sheet", "File, Sheet").replace("\n", "\n\n"), "utf-8"),
        (CLEAN.replace("A1:B1,header", "$a$1:$b$1, header"), "utf-8"),
    ],
)
def test_peoples_rows_are_read_however_the_list_was_saved(tmp_path, text, encoding):
    assert read_labels(written(tmp_path, text, encoding)) == {("Malmö.xlsx", "=Q1"): [(Box(0, 0, 1, 2), "header")]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("file,range\na,A1\n", "needs the columns"), (CLEAN.replace("A1:B1", "top"), "'top' is not a range")],
)
def test_a_faulty_list_is_named(tmp_path, text, cause):
    with pytest.raises(CellroleError, match=f"labels.csv.*{cause}"):
        read_labels(written(tmp_path, text))


def test_the_role_set_follows_the_labels(tmp_path):
    assert role_set_for({"data", "title", "table"}, []) == DEFAULT_ROLES
    assert role_set_for({"data", "metadata"}, []) == PAPER_ROLES
    own = written(tmp_path, "file,sheet,range,label,base\na,,A1,unit,header\na,,A2,data,data\n")
    assert role_set_for({"unit", "data"}, [own]) == RoleSet.parse("data,unit=header")
    with pytest.raises(CellroleError, match=r"'unit' is none of the roles.*--roles"):
        role_set_for({"unit", "data"}, [])
