"""Labelled sheets from a folder: files with a `labels.csv`, or DECO workbooks, which hold their own labels."""

import logging
import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

from numpy.typing import NDArray

from cellrole_converters.errors import CellroleError
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import (
    ASSISTANT,
    COLUMNS,
    LABELS_FILE,
    MODEL,
    SPLIT_COLUMNS,
    SPLIT_FILE,
    LabelledRange,
    Labels,
    name_of,
    read_hashes,
    read_labels,
    read_rows,
)
from cellrole_converters.ranges import Box
from cellrole_converters.readers.files import File, InMemory
from cellrole_converters.readers.workbook import DECO_LABEL_SHEET, read_workbook
from cellrole_converters.roles import TABLE, CellRoles, RoleSet
from cellrole_converters.sheet import Sheet
from cellrole_converters.sources import Source, file_hash, find_sources

_DECO_COLUMNS = ("Sheet.Name", "Annotation.Label", "Annotation.Range")
_DECO_LABELS = {
    "Table": TABLE,
    "Header": "header",
    "Data": "data",
    "Derived": "derived",
    "GroupHead": "group_header",
    "MetaTitle": "title",
    "Notes": "note",
    "Other": "other",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class LabelledSheet:
    """A sheet with its labels. `fold` is its part of a cross-validation."""

    file: str
    sha256: str
    sheet: Sheet
    labels: Labels
    fold: int | None = None
    stored_features: Callable[[], NDArray[Any]] | None = None  # the paper's, if a task holds them

    def roles(self, role_set: RoleSet) -> CellRoles:
        """Give each cell's role, or UNLABELLED."""
        return self.labels.roles(self.sheet, role_set)

    @cached_property
    def key(self) -> tuple[str, str, int]:
        """What the sheet teaches: its `sheet_hash`, its labels and its looks. Training sorts sheets by it."""
        sheet, labels = self.sheet, self.labels
        arrays = sheet.style_ids, sheet.flags, sheet.merges, sheet.references, sheet.blanks
        looks = b"".join(array.tobytes() for array in arrays) + ascii((sheet.styles, sheet.declarations)).encode()
        return sheet_hash(sheet), ascii((labels.rows, labels.no_table)), zlib.crc32(looks)


OnError = Callable[[CellroleError], object] | None  # without one, a file that cannot be used raises
Input: TypeAlias = Source | InMemory  # a spreadsheet with its name, on disk or not


def file_of(source: Input) -> File:
    """Give what the readers take: a source's path, or the bytes that are in memory."""
    return source if isinstance(source, InMemory) else source.path


def files_of(corpus: Path) -> Path:
    """Give the folder with a corpus's spreadsheets, which is its subfolder `files` or else the corpus itself."""
    return corpus / "files" if (corpus / "files").is_dir() and (corpus / LABELS_FILE).exists() else corpus


def load_corpus(
    folder: Path, on_error: OnError = None, *, files: Path | None = None, encoding: str | None = None
) -> list[LabelledSheet]:
    """Read a folder's labelled sheets. `files` is where the spreadsheets are, if they are not with their labels."""
    if not folder.is_dir():
        raise CellroleError(f"{folder}: no such folder")
    sources = find_sources([files_of(files or folder)])
    if (labels := folder / LABELS_FILE).exists():
        sheets = read_labelled(sources, read_labels(labels), read_hashes(labels), on_error, encoding)
    else:
        sheets = [sheet for source in sources for sheet in _read_deco(source)]
    if not sheets:
        raise CellroleError(f"{folder}: found no people's labels, in a labels.csv or in DECO workbooks")
    folds = _read_folds(folder / SPLIT_FILE)
    return [replace(sheet, fold=folds.get(sheet.file)) for sheet in sheets]


def read_labelled(
    sources: Sequence[Source],
    labels: Mapping[tuple[str, str], list[LabelledRange]],
    hashes: Mapping[str, str] | None = None,
    on_error: OnError = None,
    encoding: str | None = None,
) -> list[LabelledSheet]:
    """Read the sheets that `labels` names, hidden ones too. A file that `hashes` lists must have that content."""
    finder = _Finder(sources)
    labelled = []
    for file, by_sheet in _by_file(labels).items():
        with _naming(file, on_error):
            labelled += _read(file, file_of(finder.find(file, (hashes or {}).get(file))), by_sheet, encoding)
    return labelled


def read_label_list(
    path: File, sources: Sequence[Input], on_error: OnError = None, encoding: str | None = None
) -> list[LabelledSheet]:
    """Read the sheets that a list labels, under the names of their sources.

    A labelled file that is not among the sources is sought beside the list.
    """
    by_file, hashes = _by_file(read_labels(path)), read_hashes(path)
    if not by_file and not any(row.get("source") == ASSISTANT for row in read_rows(path, COLUMNS)):
        log.warning("%s: holds no labels; rows whose source is %s do not count", name_of(path), MODEL)
    finder, spare = _Finder(sources), _Finder([] if isinstance(path, InMemory) else _lying_with(path, by_file))
    ranges: dict[tuple[Input, str], LabelledSheet] = {}
    for file, by_sheet in by_file.items():
        with _naming(file, on_error):
            source = finder.find(file, hashes.get(file), spare)
            for each in _read(source.name, file_of(source), by_sheet, encoding):
                earlier = ranges.get(key := (source, each.sheet.name))  # the list may name a file in two ways
                rows = earlier.labels.rows if earlier else []
                ranges[key] = replace(each, labels=Labels.of(rows + each.labels.rows))
    return list(ranges.values())


def _lying_with(labels: Path, files: Iterable[str]) -> list[Source]:
    if (home := files_of(labels.parent)) != labels.parent:
        return find_sources([home])
    return [Source(home / file, file) for file in files if os.path.isfile(home / file)]  # noqa: PTH113 (it never raises)


def _by_file(labels: Mapping[tuple[str, str], list[LabelledRange]]) -> dict[str, dict[str, list[LabelledRange]]]:
    by_file: dict[str, dict[str, list[LabelledRange]]] = defaultdict(dict)
    for (file, sheet_name), ranges in labels.items():
        by_file[file][sheet_name] = ranges
    return by_file


class _Finder:
    """Finds the source that a list of labels means by a file's name and hash."""

    def __init__(self, sources: Sequence[Input]) -> None:
        self._by_name = {source.name: source for source in sources}
        self._by_hash: dict[str, Input] = {}
        self._by_last_part = defaultdict(list)
        for source in sources:
            self._by_last_part[PurePosixPath(file_of(source).name).name].append(source)

    def find(self, file: str, sha256: str | None, spare: "_Finder | None" = None) -> Input:
        """Find a file by its hash where one is known, else by its name, else by the end of its path.

        The finder `spare` is asked last.
        """
        named = self._named(file)
        if not sha256:
            named = named or [self._in_memory(each) or each for each in (spare._named(file) if spare else [])]
            if len(named) != 1:
                raise CellroleError(f"has labels, but {'several files have' if named else 'no file has'} this name")
            return named[0]
        if len(named) == 1 and file_hash(file_of(named[0])) == sha256:
            return named[0]
        if found := self._with_hash(sha256):
            return found
        if not (spare and (found := spare._with_hash(sha256))):
            raise CellroleError("has changed since it was labelled" if named else "has labels, but is missing")
        if named:
            log.warning("%s: has changed since it was labelled; its labelled copy serves as a template", file)
        return found

    def _in_memory(self, source: Input) -> Input | None:
        """Find the bytes that were read from this file, since they need not bear its name."""
        held = [each for each in self._by_name.values() if isinstance(each, InMemory)]
        return _Finder(held)._with_hash(file_hash(file_of(source))) if held else None

    def _with_hash(self, sha256: str) -> Input | None:
        if not self._by_hash:
            for source in self._by_name.values():
                with suppress(OSError):  # a file that cannot be read is reported when its turn comes
                    self._by_hash[file_hash(file_of(source))] = source
        return self._by_hash.get(sha256)

    def _named(self, file: str) -> list[Input]:
        if file in self._by_name:
            return [self._by_name[file]]
        namesakes = self._by_last_part[PurePosixPath(file).name]
        return [source for source in namesakes if _whole_path(source).endswith(f"/{file}")]


def _whole_path(source: Input) -> str:
    return source.name if isinstance(source, InMemory) else source.path.absolute().as_posix()


@contextmanager
def _naming(file: str, on_error: OnError = None) -> Iterator[None]:
    """Put the file's name before an error, and hand the error to `on_error` if there is one."""
    try:
        yield
    except CellroleError as error:
        if on_error is None:
            raise CellroleError(f"{file}: {error}") from error
        on_error(CellroleError(f"{file}: {error}"))


def _read(
    file: str, path: File, by_sheet: Mapping[str, list[LabelledRange]], encoding: str | None
) -> list[LabelledSheet]:
    """Read a file, and pair its sheets with their ranges.

    Names often lose their outer white space in a list of labels, and a CSV file's only sheet goes by any name.
    """
    book = read_workbook(path, hidden=True, encoding=encoding)
    by_name = {sheet.name.strip(): sheet for sheet in book.sheets} | {sheet.name: sheet for sheet in book.sheets}
    ranges_by_sheet: dict[Sheet, list[LabelledRange]] = defaultdict(list)
    for name, ranges in by_sheet.items():
        sheet = by_name.get(name) or by_name.get(name.strip()) or by_name.get("")
        if sheet is None and not name:
            raise CellroleError("has labels that name no sheet")
        if sheet is None:
            raise CellroleError(f"has labels for the sheet {name!r}, which is missing or empty")
        ranges_by_sheet[sheet] += ranges
    return [LabelledSheet(file, book.sha256, sheet, Labels.of(ranges)) for sheet, ranges in ranges_by_sheet.items()]


def _read_deco(source: Source) -> list[LabelledSheet]:
    with _naming(source.name):
        by_sheet = defaultdict(list)
        rows = [
            row for sheet in read_workbook(source.path, sheets=[DECO_LABEL_SHEET]).sheets for row in _deco_rows(sheet)
        ]
        for name, label, cells in rows:
            by_sheet[name].append(LabelledRange(Box.from_a1(cells), _DECO_LABELS[label]))
        return _read(source.name, source.path, by_sheet, None) if rows else []


def _deco_rows(sheet: Sheet) -> Iterator[tuple[str, ...]]:
    """Yield the sheet name, the label and the range in each row below the header."""
    columns = dict(zip(sheet.texts[sheet.rows == 0], sheet.columns[sheet.rows == 0], strict=True))
    fields = [sheet.texts[sheet.columns == columns.get(name, -1)][1:] for name in _DECO_COLUMNS]
    if len({len(field) for field in fields}) > 1 or not set(fields[1]) <= set(_DECO_LABELS):
        raise CellroleError(f"{DECO_LABEL_SHEET} needs a sheet, one of DECO's labels and a range in each row")
    return zip(*fields, strict=True)


def _read_folds(path: Path) -> dict[str, int]:
    try:
        return {row["file"]: int(row["fold"]) for row in read_rows(path, SPLIT_COLUMNS)} if path.exists() else {}
    except ValueError as error:
        raise CellroleError(f"{path}: each fold must be a whole number") from error
