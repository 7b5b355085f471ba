"""Excel 97-2003 workbooks and their forerunners."""

from cellrole_converters.readers.xls.book import read

__all__ = ["read"]
