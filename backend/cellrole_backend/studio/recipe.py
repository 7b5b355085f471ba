"""How a backend learns. Stored with the project's connection, so that `status` and `export` agree with it."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from label_studio_sdk.types.ml_backend import MlBackend

from cellrole_backend.learning.settings import Settings

AUDIT_EVERY = 10


@dataclass(frozen=True)
class Recipe:
    settings: Settings = field(default_factory=Settings)
    use_starter: bool = True
    audit_every: int = AUDIT_EVERY  # every so many sheets one is drawn at random; 0 for never

    def audits_due(self, checked: int) -> int:
        """How many random sheets should have been handed out once the pre-labels of `checked` sheets are checked."""
        first = self.settings.start_sheets + self.audit_every // 2
        return len(range(first, checked + 1, self.audit_every)) if self.audit_every else 0

    def as_json(self) -> dict[str, Any]:
        return asdict(self.settings) | {"use_starter": self.use_starter, "audit_every": self.audit_every}

    @classmethod
    def stored_with(cls, backend: MlBackend | None) -> Self:
        stored: Any = backend and backend.extra_params
        if not isinstance(stored, dict):
            return cls()
        settings = Settings.of(**{each.name: stored[each.name] for each in fields(Settings) if each.name in stored})
        return cls(settings, stored.get("use_starter", True), stored.get("audit_every", AUDIT_EVERY))
