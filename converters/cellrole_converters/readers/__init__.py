"""Reading files into Sheets. Each format has its own module, and `workbook.py` chooses among them."""

from cellrole_converters.readers.choice import SheetChoice, check_choice
from cellrole_converters.readers.files import InMemory
from cellrole_converters.readers.workbook import Workbook, read_workbook

__all__ = ["InMemory", "SheetChoice", "Workbook", "check_choice", "read_workbook"]
