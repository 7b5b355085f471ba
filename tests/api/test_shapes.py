import hashlib
from pathlib import Path

import pytest

import cellrole

pytestmark = pytest.mark.usefixtures("examples")


def test_the_columns_to_keep_reach_every_shape():
    (table,) = cellrole.extract("january.xlsx")
    keep = ["town", "Units"]
    assert table.long(keep).iloc[0, :4].tolist() == ["Oslo", 12, "Revenue", 126]
    assert cellrole.read_table("january.xlsx", shape="long", keep=keep).equals(table.long(keep))
    assert "| Town | Units | column_label |" in table.to_markdown(shape="long", keep=keep)
    assert "| Town | Units | column_label |" in table.chunks(shape="long", keep=keep)[0]["text"]


def test_a_name_that_cannot_be_kept_is_an_error():
    (table,) = tables = cellrole.extract("january.xlsx")
    with pytest.raises(cellrole.CellroleError, match=r"A3:C8: has no column 'Twon' to keep; .*Town, Units, Revenue"):
        table.long("Twon")
    with pytest.raises(cellrole.CellroleError, match="no table has the column 'Twon'"):
        cellrole.combine(tables, shape="long", keep="Twon")
    with pytest.raises(cellrole.CellroleError, match="needs shape='long'"):
        table.to_frame(keep="Town")
    with pytest.raises(TypeError, match="keep must be"):
        table.long([None])


def test_combining_warns_of_a_table_that_lacks_a_column_to_keep():
    tables = cellrole.extract(["january.xlsx", "visitors.xlsx"])
    with pytest.warns(cellrole.CellroleWarning, match="visitors.xlsx .* has no column Town to keep"):
        assert len(cellrole.combine(tables, shape="long", keep="Town")) == 2


def test_a_table_is_turned_on_request():
    (table,) = cellrole.extract("visitors.xlsx")
    turned = table.turned()
    assert turned.frame.equals(cellrole.read_table("visitors.xlsx", orientation="columns"))
    assert (turned.orientation, turned.cells.loc[1, "South"], turned.title) == ("columns", "C5", table.title)
    assert turned.turned().frame.equals(table.frame)
    with pytest.raises(cellrole.CellroleError, match="orientation must be"):
        cellrole.extract_sheets("visitors.xlsx", orientation="down")


def test_chunks_keep_to_a_size_and_carry_the_files_hash():
    (table,) = cellrole.extract("visitors.xlsx")
    chunks = table.chunks(size=700, shape="long")
    assert max(len(chunk["text"]) for chunk in chunks) <= 700 < len(table.to_markdown(shape="long"))
    assert {table.sha256, chunks[-1]["sha256"]} == {hashlib.sha256(Path("visitors.xlsx").read_bytes()).hexdigest()}
