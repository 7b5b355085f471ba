import pandas as pd
import pytest

import cellrole
from tests.api.reports import write_examples

EXAMPLE = pd.DataFrame({"shop": "reports", "day": "January", "town": ["Oslo", "Pisa"], "revenue": [126, 165.75]})


@pytest.fixture
def reports(tmp_path):
    write_examples(tmp_path)
    return tmp_path / "reports"


def test_a_frame_is_the_example_and_its_schema_serves_for_tables_of_extract(reports):
    made = cellrole.data_set(reports, like=EXAMPLE)
    assert made.frame.iloc[-1].tolist()[:4] == ["reports", "march", "Bonn", 506.0]
    assert (made.checks.stated.tolist(), made.warnings) == (made.checks["sum"].tolist(), [])
    again = cellrole.data_set(
        cellrole.extract(reports), schema=made.schema.replace('"folder -1"', "\"constant 'reports'\"")
    )
    assert again.frame.equals(made.frame)


def test_a_missing_file_and_a_copy_are_warned_of(reports):
    (reports / "z.xlsx").write_bytes((reports / "march.xlsx").read_bytes())
    (reports / "rain.csv").write_text("Day,Litres\nMon,3\nTue,4\n")
    with pytest.warns(cellrole.CellroleWarning, match="(?s)rain.csv: is missing.*is a copy of"):
        made = cellrole.data_set(reports, like=EXAMPLE[["town", "revenue"]])
    assert (len(made.frame), made.misfits.file.tolist()) == (12, ["rain.csv"])
    with pytest.warns(cellrole.CellroleWarning) as caught:
        frames = cellrole.combine(cellrole.extract(reports))
    assert ("is a copy of" in str(caught[0].message), sum(map(len, frames))) == (True, 17)


@pytest.mark.parametrize("arguments", [{}, {"like": EXAMPLE, "schema": "schema.toml"}])
def test_one_of_like_and_schema_is_needed(reports, arguments):
    with pytest.raises(cellrole.CellroleError, match="either like= or schema="):
        cellrole.data_set(reports, **arguments)
