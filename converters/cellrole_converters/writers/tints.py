"""The background colours that show roles.

They keep the labelling screen's hues, but also differ in lightness, so that they can be told apart with any of the
common kinds of colour blindness.
"""

from itertools import cycle

from cellrole_converters.roles import DEFAULT_NAMES, RoleSet

_DEFAULT_TINTS = ("74B0FF", "DFF5E1", "FFAE4A", "E0CCFF", "F28585", "FFF799", "B0B5BD")
_SPARE_TINTS = ("FFC2E2", "A5D45A", "C9A27E", "9C9CF5", "5FD0C5", "E58AF0", "BFF0FF")


def role_tints(role_set: RoleSet) -> list[str]:
    """Give six hexadecimal digits for each role. A team's role takes its base's tint unless another role has it."""
    free, spare = dict(zip(DEFAULT_NAMES, _DEFAULT_TINTS, strict=True)), cycle(_SPARE_TINTS)
    own = {name: free.pop(name) for name in role_set.names if name in free}
    pairs = zip(role_set.names, role_set.bases, strict=True)
    return [own.get(name) or free.pop(base, None) or next(spare) for name, base in pairs]
