"""A model file is a zip archive of raw arrays and one JSON text. Reading it runs nothing from it."""

import json
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from cellrole_backend.learning.forest import Forest
from cellrole_backend.learning.network import Network
from cellrole_backend.learning.views import PAPER_WIDTH
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.description import FEATURE_COUNT, FEATURES_VERSION
from cellrole_converters.output import staged_file
from cellrole_converters.roles import RoleSet

MAX_BYTES = 256 << 20  # unpacked
_FORMAT = "cellrole model 1"
# For each preset, its classifier's arrays with their types and numbers of dimensions.
_LAYOUTS = {
    "default": {
        "inner": ("<f4", 2),
        "inner_bias": ("<f4", 2),
        "outer": ("<f4", 3),
        "outer_bias": ("<f4", 3),
        "role_of": ("i1", 1),
    },
    "paper": {
        "roots": ("<i4", 1),
        "features": ("<i2", 1),
        "thresholds": ("<i2", 1),
        "right_steps": ("<i4", 1),
        "shares": ("u1", 2),
    },
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, RuntimeError, OverflowError)


def write_model(path: Path, role_set: RoleSet, classifier: Network | Forest, trained_on: Iterable[str]) -> None:
    """The same model always gives the same bytes, and the file appears whole or not at all."""
    preset = "paper" if isinstance(classifier, Forest) else "default"
    arrays = {name: getattr(classifier, name).astype(kind) for name, (kind, _) in _LAYOUTS[preset].items()}
    about = {
        "format": _FORMAT,
        "features": FEATURES_VERSION,
        "preset": preset,
        "roles": role_set.names,
        "bases": role_set.bases,
        "shapes": {name: array.shape for name, array in arrays.items()},
        "trained_on": sorted(trained_on),
    }
    members = {"model.json": json.dumps(about).encode()} | {name: array.tobytes() for name, array in arrays.items()}
    with staged_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def read_model(path: Path) -> tuple[RoleSet, Network | Forest, frozenset[str]]:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_archive(archive)
    except CellroleError as error:
        raise CellroleError(f"{path}: {error}") from error
    except OSError as error:
        raise CellroleError(f"{path}: cannot be read ({error.strerror})") from error
    except _DAMAGE as error:
        raise CellroleError(f"{path}: is not a Cellrole model, or is damaged") from error


def _read_archive(archive: zipfile.ZipFile) -> tuple[RoleSet, Network | Forest, frozenset[str]]:
    members = archive.infolist()
    _require(sum(member.file_size for member in members) <= MAX_BYTES)
    _require(all(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members))
    about = json.loads(_member(archive, "model.json"))
    _require(about["format"] == _FORMAT)
    if about["features"] != FEATURES_VERSION:
        raise CellroleError("was made by another version of Cellrole; train it again from its labels")
    role_set = RoleSet(tuple(map(str, about["roles"])), tuple(map(str, about["bases"])))
    arrays: dict[str, Any] = {}
    for name, (kind, dimensions) in _LAYOUTS[about["preset"]].items():
        arrays[name] = np.frombuffer(_member(archive, name), kind).reshape(about["shapes"][name])
        _require(arrays[name].ndim == dimensions)
    classifier = Forest(**arrays) if about["preset"] == "paper" else Network(**arrays)
    _require(classifier.is_sound(PAPER_WIDTH if about["preset"] == "paper" else FEATURE_COUNT, len(role_set)))
    return role_set, classifier, frozenset(map(str, about["trained_on"]))


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as file:
        return file.read(archive.getinfo(name).file_size)  # a size that lies then unpacks no more than it claims


def _require(condition: object) -> None:
    if not condition:
        raise ValueError
