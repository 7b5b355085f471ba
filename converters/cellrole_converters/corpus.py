"""Labelled sheets from a folder: files with a `labels.csv`, or DECO workbooks, which hold their own labels."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import LabelledRange, read_hashes, read_labels, read_rows
from cellrole_converters.ranges import Box
from cellrole_converters.readers.workbook import DECO_LABEL_SHEET, read_every_sheet
from cellrole_converters.roles import TABLE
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


@dataclass(frozen=True)
class LabelledSheet:
    file: str
    sha256: str
    sheet: Sheet
    ranges: list[LabelledRange]
    fold: int | None = None

    @property
    def boxes(self) -> list[Box]:
        return [box for box, label in self.ranges if label == TABLE]


OnError = Callable[[CellroleError], None] | None  # without one, a file that cannot be used raises


def files_of(corpus: Path) -> Path:
    return corpus / "files" if (corpus / "files").is_dir() and (corpus / "labels.csv").exists() else corpus


def load_corpus(folder: Path, on_error: OnError = None, *, files: Path | None = None) -> list[LabelledSheet]:
    """Read a folder's labelled sheets. `files` is where the spreadsheets are, if they are not with their labels."""
    if not folder.is_dir():
        raise CellroleError(f"{folder}: no such folder")
    sources = find_sources([files_of(files or folder)])
    if (labels := folder / "labels.csv").exists():
        sheets = read_labelled(sources, read_labels(labels), read_hashes(labels), on_error)
    else:
        sheets = [sheet for source in sources for sheet in _read_deco(source)]
    if not sheets:
        raise CellroleError(f"{folder}: found no people's labels, in a labels.csv or in DECO workbooks")
    folds = _read_folds(folder / "split.csv")
    return [replace(sheet, fold=folds.get(sheet.file)) for sheet in sheets]


def read_labelled(
    sources: Sequence[Source],
    labels: Mapping[tuple[str, str], list[LabelledRange]],
    hashes: Mapping[str, str] | None = None,
    on_error: OnError = None,
    encoding: str | None = None,
) -> list[LabelledSheet]:
    """The sheets that `labels` names, hidden ones too. A file that `hashes` lists must have that content."""
    by_file: dict[str, dict[str, list[LabelledRange]]] = defaultdict(dict)
    for (file, sheet_name), ranges in labels.items():
        by_file[file][sheet_name] = ranges
    finder = _Finder(sources)
    labelled = []
    for file, by_sheet in by_file.items():
        with _naming(file, on_error):
            path = finder.find(file, (hashes or {}).get(file))
            labelled += _attach(file, path, [sheet for sheet, _ in read_every_sheet(path, encoding)], by_sheet)
    return labelled


class _Finder:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._by_name = {source.name: source.path for source in sources}
        self._by_hash: dict[str, Path] = {}
        self._by_last_part = defaultdict(list)
        for source in sources:
            self._by_last_part[source.path.name].append(source.path)

    def find(self, file: str, sha256: str | None) -> Path:
        """By hash where one is known, else by name, else by the end of the path."""
        named = [self._by_name[file]] if file in self._by_name else self._akin(file)
        if not sha256:
            if len(named) != 1:
                raise CellroleError(f"has labels, but {'several files have' if named else 'no file has'} this name")
            return named[0]
        if len(named) == 1 and file_hash(named[0]) == sha256:
            return named[0]
        self._by_hash = self._by_hash or {file_hash(path): path for path in self._by_name.values()}
        if sha256 not in self._by_hash:
            raise CellroleError("has changed since it was labelled" if named else "has labels, but is missing")
        return self._by_hash[sha256]

    def _akin(self, file: str) -> list[Path]:
        namesakes = self._by_last_part[PurePosixPath(file).name]
        return [path for path in namesakes if path.absolute().as_posix().endswith(f"/{file}")]


@contextmanager
def _naming(file: str, on_error: OnError = None) -> Iterator[None]:
    try:
        yield
    except CellroleError as error:
        if on_error is None:
            raise CellroleError(f"{file}: {error}") from error
        on_error(CellroleError(f"{file}: {error}"))


def _attach(
    file: str, path: Path, sheets: list[Sheet], by_sheet: Mapping[str, list[LabelledRange]]
) -> list[LabelledSheet]:
    """Names often lose their outer white space in a list of labels, and a CSV file's only sheet goes by any name."""
    by_name = {sheet.name.strip(): sheet for sheet in sheets} | {sheet.name: sheet for sheet in sheets}
    ranges_by_sheet: dict[Sheet, list[LabelledRange]] = defaultdict(list)
    for name, ranges in by_sheet.items():
        sheet = by_name.get(name) or by_name.get(name.strip()) or by_name.get("")
        if sheet is None:
            raise CellroleError(f"has labels for the sheet {name!r}, which is missing or empty")
        ranges_by_sheet[sheet] += ranges
    sha256 = file_hash(path)
    return [LabelledSheet(file, sha256, sheet, ranges) for sheet, ranges in ranges_by_sheet.items()]


def _read_deco(source: Source) -> list[LabelledSheet]:
    with _naming(source.name):
        sheets = [sheet for sheet, _ in read_every_sheet(source.path)]
        by_sheet = defaultdict(list)
        rows = [row for sheet in sheets if sheet.name == DECO_LABEL_SHEET for row in _deco_rows(sheet)]
        for name, label, cells in rows:
            by_sheet[name].append(LabelledRange(Box.from_a1(cells), _DECO_LABELS[label]))
        return _attach(source.name, source.path, sheets, by_sheet)


def _deco_rows(sheet: Sheet) -> Iterator[tuple[str, ...]]:
    """The sheet name, label and range in each row below the header."""
    columns = dict(zip(sheet.texts[sheet.rows == 0], sheet.columns[sheet.rows == 0], strict=True))
    fields = [sheet.texts[sheet.columns == columns.get(name, -1)][1:] for name in _DECO_COLUMNS]
    if len({len(field) for field in fields}) > 1 or not set(fields[1]) <= set(_DECO_LABELS):
        raise CellroleError(f"{DECO_LABEL_SHEET} needs a sheet, one of DECO's labels and a range in each row")
    return zip(*fields, strict=True)


def _read_folds(path: Path) -> dict[str, int]:
    try:
        return {row["file"]: int(row["fold"]) for row in read_rows(path, ("file", "fold"))} if path.exists() else {}
    except ValueError as error:
        raise CellroleError(f"{path}: each fold must be a whole number") from error
