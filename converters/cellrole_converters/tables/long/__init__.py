"""A table in the long shape, which has one observation a row."""

from cellrole_converters.tables.long.measures import check_kept
from cellrole_converters.tables.long.unpivoting import long_table

__all__ = ["check_kept", "long_table"]
