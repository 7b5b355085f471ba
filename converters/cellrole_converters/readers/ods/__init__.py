"""OpenDocument spreadsheets, zipped or flat."""

from cellrole_converters.readers.ods.tables import read

__all__ = ["read"]
