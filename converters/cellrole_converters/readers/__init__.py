"""Files to Sheets, one module a format."""

from cellrole_converters.readers.workbook import Workbook, read_workbook

__all__ = ["Workbook", "read_workbook"]
