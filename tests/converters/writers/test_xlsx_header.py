import io

import openpyxl
import pytest

from cellrole_converters.tables.table import text_column
from cellrole_converters.writers import xlsx


@pytest.mark.parametrize("parts", [[[]], [[], []], [[], ["Oslo"]], [["Oslo"], []]])
def test_the_header_is_written_once_with_or_without_records(parts):
    stream = io.BytesIO()
    xlsx.write(stream, [[text_column("Town", towns)] for towns in parts])
    (sheet,) = openpyxl.load_workbook(stream).worksheets
    assert [town for (town,) in sheet.values] == ["Town", *(town for towns in parts for town in towns)]
