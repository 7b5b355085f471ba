"""Tells which of the sheets that a project lacks were added once, and so have been deleted on purpose."""

from collections.abc import Iterable

from cellrole_converters.identity import ContentHashes


def note_of(sha256: str, content: ContentHashes | None = None) -> str:
    """Give the line that notes a file as added, or with `content` one of its sheets."""
    return f"{sha256} {content.line}" if content else sha256


class AddedBefore:
    """The files and sheets that the home folder's notes tell of."""

    def __init__(self, notes: Iterable[str] = ()) -> None:
        self.files: set[str] = set()
        self.described: set[str] = set()  # the files whose sheets are noted too, which 0.1.0 did not do
        self._keys: set[str] = set()
        for sha256, _, rest in (note.partition(" ") for note in notes):
            if content := ContentHashes.parse(rest):
                self.described.add(sha256)
                self._keys.update(content.keys)
            else:
                self.files.add(sha256)

    def has(self, content: ContentHashes) -> bool:
        """Tell whether a sheet with these cells was added before."""
        return not self._keys.isdisjoint(content.wanted_keys)
