"""A model file is a zip archive of raw arrays and one JSON text. Reading it runs nothing from it.

A model has named parts. For each, the JSON gives the names of the features that it takes and the shapes of its arrays.
"""

import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.alignment import Classifier, aligned, aligned_structure, preset_of, released_features
from cellrole_backend.learning.forest import Forest
from cellrole_backend.learning.network import LARGEST_WEIGHT, Network
from cellrole_backend.learning.structure_model import StructureModel
from cellrole_backend.learning.table_scorer import BIAS, PARTS, TableScorer
from cellrole_backend.learning.views import ONE_HOT_NAMES
from cellrole_backend.templates.library import Library
from cellrole_backend.templates.template import BAND, SLOT, SLOT_WORD, Template
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.description import FEATURE_NAMES
from cellrole_converters.output import staged_file
from cellrole_converters.roles import RoleSet

MAX_BYTES = 256 << 20  # unpacked
_VERSION = 3
_FORMAT = re.compile(r"cellrole model ([1-9][0-9]{0,8})")
_RELEASED_FEATURES = 4  # the number by which files of version 1 name their features

Layout: TypeAlias = Mapping[str, tuple[str, int]]  # each array's type and number of dimensions, by name
_Contents: TypeAlias = tuple[RoleSet, Classifier, frozenset[str], StructureModel | None, Library, TableScorer | None]

_NETWORK: Layout = {
    "inner": ("<f4", 2),
    "inner_bias": ("<f4", 2),
    "outer": ("<f4", 3),
    "outer_bias": ("<f4", 3),
    "role_of": ("i1", 1),
}
_FOREST: Layout = {
    "roots": ("<i4", 1),
    "features": ("<i2", 1),
    "thresholds": ("<i2", 1),
    "right_steps": ("<i4", 1),
    "shares": ("u1", 2),
}
_BOOSTED: Layout = {**_FOREST, "thresholds": ("<f4", 1), "shares": ("<f4", 2)}
_STRUCTURE: Layout = {"centre": ("<f4", 1), "edge_weights": ("<f4", 2), "edge_bias": ("<f4", 1)}
_TEMPLATE_ARRAYS = {"bands": BAND, "slots": SLOT, "words": SLOT_WORD}
_CLASSIFIERS = {"default": (_NETWORK, FEATURE_NAMES), "paper": (_FOREST, ONE_HOT_NAMES)}  # by preset
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    RuntimeError,
    OverflowError,
    AttributeError,
)


class _Part(NamedTuple):
    arrays: dict[str, NDArray[Any]]
    features: Sequence[str]


def write_model(
    path: Path,
    role_set: RoleSet,
    classifier: Classifier,
    trained_on: Iterable[str],
    structure: StructureModel | None,
    library: Library,
    scorer: TableScorer | None,
) -> None:
    """Write a model's parts. The same model always gives the same bytes, and the file appears whole or not at all."""
    preset = preset_of(classifier)
    layout, names = _CLASSIFIERS[preset]
    if structure and isinstance(classifier, Network) and classifier.takes_context:
        names += structure.context_names
    parts = {"classifier": _part_of(classifier, layout, names)}
    if structure:
        parts["structure"] = _part_of(structure, _STRUCTURE, FEATURE_NAMES)
        parts["network"] = _Part(
            {name: array.astype("<f4") for name, array in sorted(structure.parameters.items())}, ()
        )
    header: dict[str, Any] = {
        "format": f"cellrole model {_VERSION}",
        "preset": preset,
        "roles": role_set.names,
        "bases": role_set.bases,
        "trained_on": sorted(trained_on),
        "parts": {},
    }
    if scorer:
        parts["boxes"], header["confidence"] = _part_of(scorer.trees, _BOOSTED, scorer.clue_names), scorer.weights
    members: dict[str, bytes] = {}
    for part, (arrays, features) in parts.items():
        shapes = {name: array.shape for name, array in arrays.items()}
        header["parts"][part] = {"prefix": f"{part}/", "features": features, "shapes": shapes}
        members |= {f"{part}/{name}": array.tobytes() for name, array in arrays.items()}
    if library:
        header["templates"] = list(map(_template_header, library.templates))
        for name in _TEMPLATE_ARRAYS:
            members[f"templates/{name}"] = b"".join(getattr(each, name).tobytes() for each in library.templates)
    with staged_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in ({"model.json": json.dumps(header).encode()} | members).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def read_model(path: Path) -> _Contents:
    """Read the fields of a `Model`. Its classifier takes today's features, whichever it was fitted on."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_archive(archive)
    except CellroleError as error:
        raise CellroleError(f"{path}: {error}") from error
    except OSError as error:
        raise CellroleError(f"{path}: cannot be read ({error.strerror})") from error
    except _DAMAGE as error:
        raise CellroleError(f"{path}: is not a Cellrole model, or is damaged") from error


def _part_of(holder: object, layout: Layout, features: Sequence[str]) -> _Part:
    return _Part({name: getattr(holder, name).astype(dtype) for name, (dtype, _) in layout.items()}, features)


def _read_archive(archive: zipfile.ZipFile) -> _Contents:
    members = archive.infolist()
    _require(sum(member.file_size for member in members) <= MAX_BYTES)
    _require(all(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members))
    header = _in_todays_format(json.loads(_member(archive, "model.json")))
    role_set = _role_set(header)
    layout, features = _CLASSIFIERS[header["preset"]]
    arrays, stored_features = _read_part(archive, header["parts"]["classifier"], layout)
    stored = Forest(**arrays) if header["preset"] == "paper" else Network(**arrays)
    _require(stored.is_sound(len(stored_features), len(role_set)))
    structure = _read_structure(archive, header["parts"]) if "structure" in header["parts"] else None
    if structure and set(structure.context_names) & set(stored_features):
        features += structure.context_names
    classifier = aligned(stored, stored_features, features)
    trained_on, scorer = frozenset(map(str, header["trained_on"])), _read_scorer(archive, header)
    return role_set, classifier, trained_on, structure, _read_templates(archive, header), scorer


def _read_scorer(archive: zipfile.ZipFile, header: dict[str, Any]) -> TableScorer | None:
    if "boxes" not in header["parts"]:
        return None
    arrays, clue_names = _read_part(archive, header["parts"]["boxes"], _BOOSTED)
    trees = Forest(**arrays)
    weights = {
        part: {str(name): float(each) for name, each in dict(header["confidence"][part]).items()} for part in PARTS
    }
    numbers = np.concatenate([trees.shares.ravel(), *([*each.values()] for each in weights.values())])
    _require(clue_names and trees.is_sound(len(clue_names), 1) and not np.isnan(trees.thresholds).any())
    _require(all(BIAS in each for each in weights.values()) and (np.abs(numbers) < LARGEST_WEIGHT).all())
    return TableScorer(tuple(clue_names), trees, weights)


def _template_header(template: Template) -> dict[str, Any]:
    return {
        "name": template.name,
        "sheet_hash": template.sheet_hash,
        "generation": template.generation,
        "confirmed_boxes": template.confirmed_boxes,
        "roles": template.role_set.names,
        "bases": template.role_set.bases,
        "lengths": {name: len(getattr(template, name)) for name in _TEMPLATE_ARRAYS},
    }


def _read_templates(archive: zipfile.ZipFile, header: dict[str, Any]) -> Library:
    """Each of the three members holds that array of all templates, end to end."""
    listed = header.get("templates", [])
    pieces = []
    for name, dtype in _TEMPLATE_ARRAYS.items() if listed else ():
        whole = np.frombuffer(_member(archive, f"templates/{name}"), dtype)
        lengths = [int(each["lengths"][name]) for each in listed]
        _require(min(lengths) > 0 and sum(lengths) == len(whole))
        pieces.append(np.split(whole, np.cumsum(lengths)[:-1]))
    templates = tuple(
        Template(
            str(each["name"]),
            str(each["sheet_hash"]),
            _role_set(each),
            bands,
            slots,
            words,
            int(each["generation"]),
            tuple(map(int, each.get("confirmed_boxes", ()))),
        )
        for each, bands, slots, words in zip(listed, *pieces, strict=True)
    )
    _require(all(template.is_sound() for template in templates))
    return Library(templates)


def _role_set(header: dict[str, Any]) -> RoleSet:
    return RoleSet(tuple(map(str, header["roles"])), tuple(map(str, header["bases"])))


def _read_structure(archive: zipfile.ZipFile, parts: dict[str, Any]) -> StructureModel:
    layers = {name: ("<f4", len(shape)) for name, shape in parts["network"]["shapes"].items()}
    arrays, features = _read_part(archive, parts["structure"], _STRUCTURE)
    stored = StructureModel(_read_part(archive, parts["network"], layers).arrays, **arrays)
    _require(stored.is_sound(len(features)))
    return aligned_structure(stored, features, FEATURE_NAMES)


def _in_todays_format(header: dict[str, Any]) -> dict[str, Any]:
    named = _FORMAT.fullmatch(header["format"])
    if not named:
        raise ValueError
    version = int(named[1])
    if version > _VERSION:
        raise CellroleError("was made by a newer Cellrole; upgrade, or train it again from its labels")
    if version == 1:
        if header["features"] != _RELEASED_FEATURES:
            raise CellroleError("was made by another version of Cellrole; train it again from its labels")
        classifier = {"prefix": "", "features": list(released_features(header["preset"])), "shapes": header["shapes"]}
        return header | {"parts": {"classifier": classifier}}
    return header


def _read_part(archive: zipfile.ZipFile, header: dict[str, Any], layout: Layout) -> _Part:
    features = list(map(str, header["features"]))
    _require(len(set(features)) == len(features))
    arrays = {}
    for name, (dtype, dimensions) in layout.items():
        arrays[name] = np.frombuffer(_member(archive, header["prefix"] + name), dtype).reshape(header["shapes"][name])
        _require(arrays[name].ndim == dimensions)
    return _Part(arrays, features)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as file:
        return file.read(archive.getinfo(name).file_size)  # a size that lies then unpacks no more than it claims


def _require(condition: object) -> None:
    if not condition:
        raise ValueError
