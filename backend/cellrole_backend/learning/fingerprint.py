"""Tells this code from any other, so that nothing cached outlives the code that computed it."""

import hashlib
from functools import cache
from pathlib import Path

import cellrole_converters

_PACKAGES = (Path(cellrole_converters.__file__).parent, Path(__file__).parent)


@cache
def code_fingerprint(packages: tuple[Path, ...] = _PACKAGES) -> str:
    """A hash of the source and the models that turn a task into a digest. Unlike a version, it cannot be forgotten."""
    found = hashlib.sha256()
    for package in packages:
        for file in sorted(package.rglob("*")):
            if file.suffix in (".py", ".json", ".model"):
                found.update(file.read_bytes())
    return found.hexdigest()[:16]
