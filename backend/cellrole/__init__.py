"""Clean tables from messy spreadsheets.

import cellrole
tables = cellrole.extract("report.xlsx")
frames = [table.frame for table in tables]
"""

from cellrole.extraction import extract, extract_sheets
from cellrole.results import SheetResult, Table, combine
from cellrole_converters.errors import CellroleError

__all__ = ["CellroleError", "SheetResult", "Table", "combine", "extract", "extract_sheets"]
