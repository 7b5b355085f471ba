"""How a backend learns. Stored with the project's connection, so that `status` and `export` agree with it."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from label_studio_sdk.types.ml_backend import MlBackend

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_model
from cellrole_converters.errors import CellroleError

AUDIT_EVERY = 10
_OWN_FIELDS = ("use_starter", "audit_every", "model_file")


@dataclass(frozen=True)
class Recipe:
    settings: Settings = field(default_factory=Settings)
    use_starter: bool = True
    audit_every: int = AUDIT_EVERY  # every so many sheets one is drawn at random; 0 for never
    model_file: str | None = None  # the absolute path of a team's own starter

    def starter(self) -> Model | None:
        """What training goes on from."""
        if not self.use_starter:
            return None
        try:
            return load_model(Path(self.model_file) if self.model_file else None)
        except CellroleError as error:
            raise CellroleError(f"{error}; it is the project's --model") from None

    def audits_due(self, checked: int) -> int:
        """How many random sheets should have been handed out once the pre-labels of `checked` sheets are checked."""
        first = self.settings.start_sheets + self.audit_every // 2
        return len(range(first, checked + 1, self.audit_every)) if self.audit_every else 0

    def as_json(self) -> dict[str, Any]:
        return asdict(self.settings) | {name: getattr(self, name) for name in _OWN_FIELDS}

    @classmethod
    def stored_with(cls, backend: MlBackend | None) -> Self:
        stored: Any = backend and backend.extra_params
        if not isinstance(stored, dict):
            return cls()
        settings = Settings.of(**{each.name: stored[each.name] for each in fields(Settings) if each.name in stored})
        return cls(settings, **{name: stored[name] for name in _OWN_FIELDS if name in stored})
