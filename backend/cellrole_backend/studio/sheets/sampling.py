"""A random order of a project's sheets, whose head stands for them all."""

import zlib
from collections.abc import Iterable

from cellrole_backend.studio.api.records import Stamp


def in_random_order(stamps: Iterable[Stamp]) -> list[int]:
    """Order the tasks by their sheets' own names, so that the order barely changes between rounds or with a restore."""

    def lot(stamp: Stamp) -> int:
        return zlib.crc32(ascii((stamp.meta.get("sheet"), stamp.meta.get("sha256", stamp.id))).encode())

    return [stamp.id for stamp in sorted(stamps, key=lot)]
