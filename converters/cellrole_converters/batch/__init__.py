"""Doing the same work on many files, on this machine's cores or on a Dask cluster."""

from cellrole_converters.batch.dispatch import map_sources
from cellrole_converters.batch.outcomes import Failure

__all__ = ["Failure", "map_sources"]
