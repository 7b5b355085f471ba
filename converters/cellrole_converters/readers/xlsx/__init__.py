"""Office Open XML workbooks: xlsx, xlsm and their templates, usual or Strict."""

from cellrole_converters.readers.xlsx.package import read

__all__ = ["read"]
