"""How a project learns: its options. They are stored with it, so that `status`, `export` and the next `up` agree."""

import logging
import shlex
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_model
from cellrole_converters.errors import CellroleError

if TYPE_CHECKING:  # the workers that take a recipe need no SDK
    from label_studio_sdk.types.ml_backend import MlBackend

    from cellrole_backend.studio.projects.project import Project

_OWN_FIELDS = ("use_starter", "model_file")
_NAMES = (*(each.name for each in fields(Settings)), *_OWN_FIELDS)
_FLAGS = {name: name.replace("_", "-") for name in _NAMES} | {"use_starter": "no-starter", "model_file": "model"}
# Options that were stored without a goal have these defaults, which were meant for an accuracy of cells.
_DEFAULTS_FOR_CELLS = {"stop_rule": "accuracy and deviation", "max_deviation": 0.03, "accuracy_floor": 0.85}

Options = dict[str, Any]  # by the names of `Recipe.as_json`

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """A project's options: the settings of learning, and the model to start from."""

    settings: Settings = field(default_factory=Settings)
    use_starter: bool = True
    model_file: str | None = None  # the absolute path of a team's own starter
    given: frozenset[str] = frozenset()  # the options that someone chose, perhaps at the preset's own value

    def __post_init__(self) -> None:
        if not isinstance(self.model_file, str | None):
            raise CellroleError(f"model_file must be a path, not {self.model_file!r}")

    @classmethod
    def of(cls, options: Options, given: Iterable[str] | None = None) -> Self:
        """Make a recipe of these options. Their preset supplies the values that they lack."""
        settings = Settings.of(**{name: value for name, value in options.items() if name not in _OWN_FIELDS})
        own = {name: options[name] for name in _OWN_FIELDS if name in options}
        chosen = frozenset(_NAMES).intersection(options if given is None else given)
        return cls(settings, **own, given=chosen - {"preset"})

    @property
    def options(self) -> Options:
        """The options that were chosen or differ from the defaults. They hold under another preset too."""
        defaults = self.of({"preset": self.settings.preset}).as_json() | {"preset": Settings.preset}
        return {name: value for name, value in self.as_json().items() if name in self.given or value != defaults[name]}

    @property
    def flags(self) -> str:
        """The options as they would be typed."""
        return " ".join(
            f"--{_FLAGS[name]}" + ("" if name == "use_starter" else f" {shlex.quote(str(value))}")
            for name, value in self.options.items()
        )

    def starter(self) -> Model | None:
        """Load the model that training goes on from, or give None if it starts from nothing."""
        if not self.use_starter:
            return None
        try:
            return load_model(Path(self.model_file) if self.model_file else None)
        except CellroleError as error:
            raise CellroleError(f"{error}; it is the project's --model") from None

    def as_json(self) -> Options:
        """Give every option's value by its name."""
        return asdict(self.settings) | {name: getattr(self, name) for name in _OWN_FIELDS}

    def stored_form(self) -> dict[str, Any]:
        """Write out every value, so that a later release's defaults do not move a project's stop signal."""
        return self.as_json() | {"given": sorted(self.given)}

    def short_form(self) -> Options:
        """Give the preset and the chosen options, which the project's description shows."""
        return {"preset": self.settings.preset} | self.options

    @classmethod
    def read(cls, stored: object, all_given: bool = False) -> Self | None:
        """Read the stored form, or with `all_given` the short one. Give None if it is missing or damaged."""
        if not isinstance(stored, dict) or "preset" not in stored:
            return None
        try:
            options = {name: stored[name] for name in _NAMES if name in stored}
            given = options.keys() if all_given else stored.get("given", ())
            if "goal" not in stored and stored["preset"] != "paper":
                outdated = {name for name, value in _DEFAULTS_FOR_CELLS.items() if options.get(name) == value}
                options = {name: value for name, value in options.items() if name in given or name not in outdated}
            return cls.of(options, given)
        except (CellroleError, TypeError) as error:
            log.warning("Passing over stored options that are damaged: %s", error)
            return None

    @classmethod
    def stored_with(cls, project: "Project", backend: "MlBackend | None") -> Self | None:
        """Read the options from the model's connection, or else from the description. Anyone may remove either."""
        return cls.read(backend and backend.extra_params) or cls.read(project.noted_options, all_given=True)


@dataclass(frozen=True)
class Changes:
    """What a command line asks of a project's options."""

    values: Options = field(default_factory=dict)
    reset: frozenset[str] = frozenset()

    @classmethod
    def of(cls, values: Options, flags_to_reset: Iterable[str]) -> Self:
        """Read a command line's options, in which None stands for one that was left out."""
        names = {flag: {name} for name, flag in _FLAGS.items() if name != "seed"} | {"all": set(_NAMES)}
        reset: set[str] = set()
        for flag in flags_to_reset:
            if (known := names.get(flag.lstrip("-").replace("_", "-"))) is None:
                raise CellroleError(f"--reset takes one of {', '.join(names)}, not {flag!r}")
            reset |= known
        return cls({name: value for name, value in values.items() if value is not None}, frozenset(reset))

    def applied_to(self, recipe: Recipe) -> Recipe:
        """Give the recipe with these options reset and changed."""
        return Recipe.of(
            {name: value for name, value in recipe.options.items() if name not in self.reset} | self.values
        )
