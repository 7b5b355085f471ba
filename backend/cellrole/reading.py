"""Reading a caller's spreadsheets, which is what `extract`, `read_table` and `predict` have in common."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from typing import NamedTuple, TypeAlias

from cellrole.assisting import Assistant, connect
from cellrole.inputs import AnyPath, Spreadsheets, as_path, listed
from cellrole.lists import AnyList, find_labelled
from cellrole.problems import check_flag, wrong_type
from cellrole_backend.assistant.answers import SourceSheets
from cellrole_backend.assistant.consulting import Doubt
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.starter import load_model
from cellrole_backend.reader import Reader
from cellrole_converters.corpus import Input, OnError, file_of
from cellrole_converters.errors import CellroleError
from cellrole_converters.readers import SheetChoice, check_choice, read_workbook
from cellrole_converters.readers.encoding import check_encoding
from cellrole_converters.readers.workbook import Workbook
from cellrole_converters.sheet import Sheet
from cellrole_converters.sheetwise import SheetWork
from cellrole_converters.structure import Structure

Sheets: TypeAlias = str | int | Iterable[str | int] | None
_MODELS_KEPT = 4


class ReadSheet(NamedTuple):
    """A sheet with the file that it comes from and the structure that was found in it."""

    file: str
    sha256: str
    sheet: Sheet
    structure: Structure


class FileReading:
    """A caller's spreadsheets with the model to read them. Iterating reads one file at a time."""

    def __init__(
        self,
        paths: Spreadsheets,
        model: AnyPath | None,
        sheet: Sheets,
        labels: AnyList | None,
        hidden: bool,
        encoding: str | None,
        on_error: OnError,
    ) -> None:
        """Check the arguments of `extract`, and load the model and the labels."""
        check_flag("hidden", hidden)
        check_reading_options(encoding, on_error)
        self.hidden, self.encoding, self.on_error = hidden, encoding, on_error
        self.sheets, classifier = _choice(sheet), _model(model)
        self.sources, label_list = find_labelled(paths, labels)
        self.reader = Reader.of(classifier, label_list, self.sources, on_error, encoding)

    def ask(self, assistant: str | Assistant | None) -> None:
        """Have an assistant label the sheets in doubt, if one is given."""
        if assistant is not None:
            sheets = SourceSheets(self.sources, self.encoding)
            self.reader = self.reader.assisted(*connect(assistant), sheets, self._survey)

    def _workbook(self, source: Input) -> Workbook:
        return read_workbook(file_of(source), hidden=self.hidden, encoding=self.encoding, sheets=self.sheets)

    def _survey(self, work: SheetWork[Doubt | None]) -> Iterator[Doubt | None]:
        for source in self.sources:
            with suppress(CellroleError):  # it is reported when the file is read for its tables
                workbook = self._workbook(source)
                yield from (work(source.name, workbook.sha256, sheet) for sheet in workbook.sheets)

    def __iter__(self) -> Iterator[ReadSheet]:
        sheet_names = []
        for source in self.sources:
            try:
                workbook = self._workbook(source)
            except CellroleError as cause:
                error = CellroleError(f"{source.name}: {cause}")
                if self.on_error is None:
                    raise error from cause
                self.on_error(error)
                continue
            sheet_names.append(workbook.sheet_names)
            for sheet in workbook.sheets:
                structure = self.reader.read(source.name, workbook.sha256, sheet)
                yield ReadSheet(source.name, workbook.sha256, sheet, structure)
        if sheet_names:
            check_choice(self.sheets, sheet_names)


def check_reading_options(encoding: object, on_error: object) -> None:
    """Raise an error if the encoding is unknown, or if `on_error` cannot be called."""
    if isinstance(encoding, str):
        check_encoding(encoding)
    elif encoding is not None:
        raise wrong_type("encoding", "a name such as 'cp1252'", encoding)
    if not (on_error is None or callable(on_error)):
        raise wrong_type("on_error", "a function that takes the error, such as print", on_error)


def _choice(sheet: object) -> SheetChoice:
    if sheet is None:
        return None
    chosen = listed(sheet)
    if not chosen:
        raise CellroleError("sheet names no sheet; None stands for all of them")
    return [_name_or_position(each) for each in chosen]


def _name_or_position(sheet: object) -> str | int:
    if isinstance(sheet, str):
        return sheet
    if isinstance(sheet, bool) or not isinstance(sheet, Integral):
        raise wrong_type("sheet", "a name, a position from 0, or a list of them", sheet)
    if int(sheet) < 0:
        raise CellroleError(f"sheet must be a position from 0, not {sheet}")
    return int(sheet)


def _model(given: object) -> Model:
    if given is None or given == "":
        return load_model(None)
    path = as_path("model (a sheet is chosen with sheet=)" if isinstance(given, int) else "model", given)
    try:
        status = path.stat()
    except OSError as error:
        hint = "" if path.suffix else "; a sheet is chosen with sheet="
        raise CellroleError(f"{path}: the model cannot be read ({error.strerror}){hint}") from error
    return _model_at(path.absolute(), (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(_MODELS_KEPT)
def _model_at(path: Path, _version: tuple[int, ...]) -> Model:
    """Load a model once. A file that has been written again has another version, and so is loaded again."""
    return load_model(path)
