import pytest

from cellrole_converters.readers import read_workbook
from cellrole_converters.tables.table import text_column
from cellrole_converters.writers import xlsx


@pytest.mark.parametrize(
    "text", ["Ann_x0041_", "_x005F_", "_x0041_x0042_", "a\x0bb\r\nc", "_x0041\x01", "\uffff", "=1+1"]
)
def test_text_comes_back_as_it_was(tmp_path, text):
    with (tmp_path / "a.xlsx").open("wb") as stream:
        xlsx.write(stream, [[text_column(text, [text])]])
    assert list(read_workbook(tmp_path / "a.xlsx").sheets[0].texts) == [text, text]
