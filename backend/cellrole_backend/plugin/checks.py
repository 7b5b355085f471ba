"""Stops the start if a patch no longer fits Label Studio. Unchecked, it could do nothing, and give no sign."""

import inspect
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager


class MisfitError(Exception):
    """Label Studio is not as a patch expects."""


@contextmanager
def patching(patch: str) -> Iterator[None]:
    """End the process with one line, which `up` prints, if the block finds its target changed or gone."""
    try:
        yield
    except (MisfitError, ImportError, AttributeError) as error:
        raise SystemExit(f"Error: Cellrole's patch `{patch}` no longer fits this Label Studio: {error}") from None


def require(holds: object, otherwise: str) -> None:
    """Refuse to go on unless this holds."""
    if not holds:
        raise MisfitError(otherwise)


def require_code(target: str, *pieces: str) -> None:
    """Refuse to go on unless the source of a module, or of `module:name`, has each of these pieces."""
    try:
        source = inspect.getsource(pkgutil.resolve_name(target))
    except (OSError, TypeError):
        source = ""
    for piece in pieces:
        require(piece in source, f"{target} lacks `{piece}`")
