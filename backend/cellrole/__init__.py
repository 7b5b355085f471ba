"""Clean tables from messy spreadsheets.

`read_table` gives the one table of a sheet, and `extract` every table in files and folders. `extract_sheets` also tells
how each sheet was read. `data_set` makes one table with your own columns, and `combine` joins the tables of each
template. `predict` and `train` deal in labels.

Examples
--------
>>> import cellrole
>>> frame = cellrole.read_table("january.xlsx")
>>> frames = [table.frame for table in cellrole.extract("reports")]
"""

from importlib import import_module
from typing import TYPE_CHECKING

from cellrole.problems import CellroleWarning
from cellrole_converters.errors import CellroleError

# These need pandas and the model's code, so they are imported only when one of their names is used.
_MODULES = ("results", "extraction", "data_sets", "combining", "labelling", "assisting")

if TYPE_CHECKING:
    from cellrole.assisting import Assistant
    from cellrole.combining import column_map, combine
    from cellrole.data_sets import DataSet, data_set
    from cellrole.extraction import extract, extract_sheets, read_table
    from cellrole.labelling import predict, train
    from cellrole.results import SheetResult, Table
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Assistant",
    "CellroleError",
    "CellroleWarning",
    "DataSet",
    "SheetResult",
    "Table",
    "column_map",
    "combine",
    "data_set",
    "extract",
    "extract_sheets",
    "predict",
    "read_table",
    "train",
]
