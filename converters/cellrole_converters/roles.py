"""The roles that a cell can have."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.errors import CellroleError

# One entry for each non-empty cell of a sheet: a position in a RoleSet, or UNLABELLED.
CellRoles: TypeAlias = NDArray[np.int8]
UNLABELLED = -1

TABLE = "table"  # the label of a table's box, which is no role
DEFAULT_NAMES = ("header", "data", "derived", "group_header", "title", "note", "other")
HEADER, DATA, DERIVED, GROUP_HEADER, TITLE, NOTE, OTHER = range(len(DEFAULT_NAMES))
TABLE_ROLES = (HEADER, DATA, DERIVED, GROUP_HEADER)
MAX_ROLES = 32
_NEAREST_ROLE = {"derived": "data", "group_header": "data", "title": "note", "note": "title"}


@dataclass(frozen=True)
class RoleSet:
    """A project's roles. Each has a default role as its base, which tables, the starter model and scores go by."""

    names: tuple[str, ...]
    bases: tuple[str, ...]

    def __post_init__(self) -> None:
        if not 2 <= len(self.names) <= MAX_ROLES or len(set(self.names)) < len(self.names):
            raise CellroleError(f"give between 2 and {MAX_ROLES} roles, each once")
        for name, base in zip(self.names, self.bases, strict=True):
            if not name or name == TABLE:
                raise CellroleError(f"{name!r} cannot be the name of a role")
            if base not in DEFAULT_NAMES:
                raise CellroleError(
                    f"role {name!r} needs one of {', '.join(DEFAULT_NAMES)} as its base, as in '{name}=data'"
                )

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `default`, `paper`, or a list such as `header,data,unit=header`."""
        text = {"default": ",".join(DEFAULT_NAMES), "paper": "header,data,metadata"}.get(text, text)
        pairs = [[word.strip() for word in part.partition("=")] for part in text.split(",")]
        return cls(tuple(name for name, _, _ in pairs), tuple(base or default_base(name) for name, _, base in pairs))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def in_tables(self) -> NDArray[np.bool_]:
        """Tell for each role whether it is one of a table's own cells."""
        return np.array([DEFAULT_NAMES.index(base) in TABLE_ROLES for base in self.bases])

    def to_base(self, roles: CellRoles) -> CellRoles:
        """Replace each cell's role by the position of its base in DEFAULT_NAMES."""
        return np.array([*map(DEFAULT_NAMES.index, self.bases), UNLABELLED], np.int8)[roles]

    def position(self, label: str) -> int:
        """Give a label's position in this set, or UNLABELLED.

        A default role that the set lacks takes the position of the role that is most like it.
        """
        if label in self.names:
            return self.names.index(label)
        base = default_base(label)
        for role in (base, _NEAREST_ROLE.get(base)):
            if role in self.bases:
                return self.names.index(role) if role in self.names else self.bases.index(role)
        return UNLABELLED


def default_base(name: str) -> str:
    """Give the base of a role that states none. The paper's `metadata` counts as a note."""
    return "note" if name == "metadata" else name


DEFAULT_ROLES = RoleSet.parse("default")
PAPER_ROLES = RoleSet.parse("paper")
