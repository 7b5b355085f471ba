"""The warning of Cellrole's functions, and the wording of their complaints about arguments."""

from collections.abc import Sequence
from numbers import Integral

from cellrole_converters.errors import CellroleError


class CellroleWarning(UserWarning):
    """A result may be wrong or incomplete.

    Examples
    --------
    To stop a pipeline at such a result:

    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=cellrole.CellroleWarning):
    ...     frame = cellrole.read_table("january.xlsx")
    """


def wrong_type(name: str, wanted: str, value: object) -> TypeError:
    """Make the error for a parameter of the wrong type."""
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def check_option(name: str, value: object, choices: Sequence[str]) -> None:
    """Raise an error that lists the choices, unless the value is one of them."""
    if not (isinstance(value, str) and value in choices):
        raise CellroleError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def at_least(name: str, number: object, least: int) -> int:
    """Give a parameter that must be a whole number from `least` on."""
    if isinstance(number, bool) or not isinstance(number, Integral):
        raise wrong_type(name, "a whole number", number)
    if int(number) < least:
        raise CellroleError(f"{name} must be at least {least}, not {number}")
    return int(number)


def check_flag(name: str, value: object) -> None:
    """Refuse a value that is no truth value, since text such as "no" would count as true."""
    if value not in (True, False, None):
        raise wrong_type(name, "True or False", value)
