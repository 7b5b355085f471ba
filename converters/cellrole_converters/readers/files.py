"""A file to read, on disk or in memory."""

from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import IO, Literal, TypeAlias


@dataclass(frozen=True)
class InMemory:
    """A file's bytes, which are read as those of a `Path` are. The content tells the format, and not the name."""

    name: str
    content: bytes = field(repr=False)

    def open(self, mode: Literal["rb"]) -> IO[bytes]:
        """Give a stream of the bytes, as `Path.open` does."""
        return BytesIO(self.content)

    def read_bytes(self) -> bytes:
        """Give all the bytes, as `Path.read_bytes` does."""
        return self.content


File: TypeAlias = Path | InMemory
