"""Excel's number format codes, shown as an English (United States) Excel shows them in a wide column."""

from cellrole_converters.readers.number_formats.builtin import BUILTIN_CODES
from cellrole_converters.readers.number_formats.sections import parse_format

__all__ = ["BUILTIN_CODES", "parse_format"]
