"""Tells this code from any other, so that nothing cached outlives the code that computed it."""

import hashlib
from functools import cache
from pathlib import Path

import cellrole_converters

_PACKAGES = (Path(cellrole_converters.__file__).parent, Path(__file__).parent)


@cache
def code_fingerprint(packages: tuple[Path, ...] = _PACKAGES) -> str:
    """Hash the source and the models that turn a task into a digest. Unlike a version, this cannot be forgotten."""
    checksum = hashlib.sha256()
    for package in packages:
        for file in sorted(package.rglob("*")):
            if file.suffix in (".py", ".json", ".model"):
                checksum.update(file.read_bytes())
    return checksum.hexdigest()[:16]
