"""Which rows and columns follow from others by arithmetic, and how unlikely that is to be chance."""

from cellrole_converters.features.sums.evidence import BEYOND_CHANCE, SumKind
from cellrole_converters.features.sums.listing import Sum, find_sums
from cellrole_converters.features.sums.search import SumSearch

__all__ = ["BEYOND_CHANCE", "Sum", "SumKind", "SumSearch", "find_sums"]
