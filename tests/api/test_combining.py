import warnings

import pytest

import cellrole
from tests.api.reports import UNITS

pytestmark = pytest.mark.usefixtures("examples")


def test_a_renamed_column_is_a_warning_until_the_user_has_settled_it():
    tables = cellrole.extract("reports")
    with pytest.warns(cellrole.CellroleWarning, match="march.xlsx.*column Units sold") as caught:
        (guessed,) = cellrole.combine(tables)
    assert [
        (warning.filename, str(warning.message)) for warning in caught if issubclass(warning.category, UserWarning)
    ] == [(__file__, *guessed.attrs["warnings"])]

    cellrole.column_map(tables).to_csv("columns.csv", index=False)
    with warnings.catch_warnings(action="error", category=cellrole.CellroleWarning):
        for columns in ({"Units sold": "Units"}, cellrole.column_map(tables), "columns.csv"):
            (settled,) = cellrole.combine(tables, columns=columns)
            assert settled.equals(guessed)
    with pytest.raises(cellrole.CellroleError, match=r"^columns: row 2: .* a column that Cellrole adds"):
        cellrole.combine(tables, columns={"Units": "is_derived"})


def test_reports_combine_in_the_long_shape():
    tables = cellrole.extract("reports")
    (sales,) = cellrole.combine(tables, columns={"Units sold": "Sold", "Units": "Sold"}, shape="long", names="sql")
    units = sales[(sales.column_label == "Sold") & (sales.town == "Pisa")]
    assert dict(zip(units.source_period, units.value, strict=True)) == {
        f"2026-0{number}": sold[2] for number, sold in enumerate(UNITS.values(), 1)
    }
    assert set(units.source_cell) == {"B6"}


@pytest.mark.parametrize("above", ["Sales report\nCurrency:,{}", "Sales report,Currency: {}", '"Sales report, {}"'])
def test_currencies_are_kept_apart_wherever_the_sheet_states_them(above):
    records = "\n\nStore,Revenue\nNorth,776.5\nSouth,800.5\nEast,594.5\nWest,683.5\n"
    files = {f"r{n}.csv": (above.format(code) + records).encode() for n, code in enumerate(["RON", "TRY"])}
    with pytest.warns(cellrole.CellroleWarning, match="kept apart"):
        (frame,) = cellrole.combine(cellrole.extract(files))
    assert list(frame.columns[:3]) == ["Store", "Revenue (RON)", "Revenue (TRY)"]
