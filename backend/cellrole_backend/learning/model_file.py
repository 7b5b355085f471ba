"""A model file is a zip archive of raw arrays and one JSON text. Reading it runs nothing from it."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Forest
from cellrole_backend.learning.settings import PRESETS
from cellrole_backend.learning.stage import Stage
from cellrole_backend.learning.views import CONTEXTS, PAPER_WIDTH
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.description import FEATURE_COUNT, FEATURES_VERSION
from cellrole_converters.output import staged_file
from cellrole_converters.roles import DEFAULT_NAMES, MAX_ROLES, RoleSet

MAX_BYTES = 256 << 20  # unpacked
MAX_STAGES, MAX_TREES = 16, 2_000
_FORMAT = "cellrole model 1"
_FOREST_ARRAYS = {
    "roots": ("<i4", 1),
    "features": ("<i2", 1),
    "thresholds": ("<i2", 1),
    "right_steps": ("<i4", 1),
    "votes": ("i1", 2),
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, RuntimeError)


def write_model(path: Path, role_set: RoleSet, stages: Sequence[Stage], trained_on: Iterable[str], preset: str) -> None:
    """The same model always gives the same bytes, and the file appears whole or not at all."""
    members, shapes = {}, {}
    for number, stage in enumerate(stages):
        arrays = {name: getattr(stage.forest, name).astype(kind) for name, (kind, _) in _FOREST_ARRAYS.items()}
        for name, array in (arrays | {"carry": stage.carry.astype("<f4")}).items():
            members[f"{number}/{name}"], shapes[f"{number}/{name}"] = array.tobytes(), array.shape
    about = {"format": _FORMAT, "features": FEATURES_VERSION, "preset": preset, "stages": len(stages), "shapes": shapes}
    about |= {"roles": role_set.names, "bases": role_set.bases, "trained_on": sorted(trained_on)}
    with staged_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in ({"model.json": json.dumps(about).encode()} | members).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def read_model(path: Path) -> tuple[RoleSet, tuple[Stage, ...], frozenset[str], str]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            _require(sum(member.file_size for member in members) <= MAX_BYTES)
            _require(all(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members))
            about = json.loads(_member(archive, "model.json"))
            _require(about["format"] == _FORMAT and about["preset"] in PRESETS and about["stages"] <= MAX_STAGES)
            if about["preset"] == "default" and about["features"] != FEATURES_VERSION:
                raise CellroleError("was made by another version of Cellrole; train it again from its labels")
            stages = tuple(_read_stage(archive, about["shapes"], number) for number in range(about["stages"]))
        role_set = RoleSet(tuple(map(str, about["roles"])), tuple(map(str, about["bases"])))
        _check_stages(stages, len(role_set), about["preset"])
        return role_set, stages, frozenset(map(str, about["trained_on"])), about["preset"]
    except CellroleError as error:
        raise CellroleError(f"{path}: {error}") from error
    except OSError as error:
        raise CellroleError(f"{path}: cannot be read ({error.strerror})") from error
    except _DAMAGE as error:
        raise CellroleError(f"{path}: is not a Cellrole model, or is damaged") from error


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as file:
        return file.read(archive.getinfo(name).file_size)


def _read_stage(archive: zipfile.ZipFile, shapes: dict[str, list[int]], number: int) -> Stage:
    def read(name: str, kind: str, dimensions: int) -> NDArray[Any]:
        shape = shapes[f"{number}/{name}"]
        _require(len(shape) == dimensions)
        return np.frombuffer(_member(archive, f"{number}/{name}"), kind).reshape(shape)

    return Stage(Forest(*(read(name, *layout) for name, layout in _FOREST_ARRAYS.items())), read("carry", "<f4", 2))


def _check_stages(stages: Sequence[Stage], roles: int, preset: str) -> None:
    """Each stage must take what the one before it gives."""
    _require(preset != "paper" or len(stages) == 1)
    given = 0 if preset == "paper" else len(DEFAULT_NAMES)
    for stage in stages:
        width = PAPER_WIDTH if preset == "paper" else CONTEXTS * given + FEATURE_COUNT
        _require(stage.forest.is_sound(width) and len(stage.forest.roots) <= MAX_TREES)
        _require(stage.carry.shape == (given, stage.forest.votes.shape[1]) and (np.abs(stage.carry) <= 1).all())
        given = stage.carry.shape[1]
        _require(1 <= given <= MAX_ROLES)
    _require(given == roles)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError
