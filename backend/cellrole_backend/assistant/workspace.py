"""The one folder that an agent may read, and the one that it may write."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

import pandas as pd

from cellrole.data_sets import DataSet, data_set
from cellrole.results import SheetResult
from cellrole_backend.assistant.answers import AGENT, Answer, SourceSheets, now, save_answers, saved_answers
from cellrole_backend.assistant.teaching import Teaching
from cellrole_backend.learning.starter import load_model
from cellrole_backend.reader import Reader
from cellrole_converters.defusing import defuse
from cellrole_converters.errors import CellroleError
from cellrole_converters.file_names import safe_name
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import ANSWERS_FILE, Labels
from cellrole_converters.manifest import find_inputs, real_path
from cellrole_converters.output import staged_folder
from cellrole_converters.readers import check_choice, read_workbook
from cellrole_converters.sheet import Sheet
from cellrole_converters.sources import Source, file_hash, without
from cellrole_converters.structure import Structure
from cellrole_converters.tables.table import UNSAID

OUTPUT = "cellrole-output"
_FILES_KEPT = 200


def _stem(name: str) -> str:
    return safe_name(name.removesuffix(".csv"))


class Workspace:
    """Reads the spreadsheets under a folder as they are now, with the labels that an agent has given."""

    def __init__(self, folder: Path, output: Path | None, model: Path | None, labels: Path | None) -> None:
        self._folder, self._labels = real_path(folder), labels
        self.output = real_path(output) if output else self._folder / OUTPUT
        if self._folder.is_relative_to(self.output):
            raise CellroleError(f"{output}: holds the spreadsheets, so choose another folder to write")
        self._results = lru_cache(_FILES_KEPT)(self._read)
        sources = self.sources()
        self._reader = Reader.of(load_model(model), labels, sources, None, None)
        known = [*self._reader.second.answers.values(), *saved_answers(self._own(ANSWERS_FILE))]
        self._teaching = Teaching(self._reader.model, SourceSheets(sources, None).paired(known))

    def sources(self, pattern: str = "*") -> list[Source]:
        """List the files whose names match a pattern. An agent can name no others, so no path leads elsewhere."""
        found = without(find_inputs([self._folder], is_confined=True), self._labels)
        found = [source for source in found if not real_path(source.path).is_relative_to(self.output)]
        chosen = [source for source in found if source.name == pattern]
        if not (chosen := chosen or [each for each in found if fnmatchcase(each.name.lower(), pattern.lower())]):
            raise CellroleError(f"no spreadsheet in the folder is named {pattern!r}; list_tables gives the names")
        return chosen

    def results(self, source: Source) -> list[SheetResult]:
        """Give the reading of each of a file's visible sheets."""
        try:
            status = source.path.stat()
            return self._results(source, (status.st_ino, status.st_size, status.st_mtime_ns))
        except (CellroleError, OSError) as error:
            raise CellroleError(f"{source.name}: {getattr(error, 'strerror', error)}") from None

    def result(self, file: str, sheet: str) -> SheetResult:
        """Give the reading of one sheet, whose name may be left empty if its file has no other."""
        source, *others = self.sources(file)
        if others:
            raise CellroleError(f"{file!r} matches several files; name one")
        results = self.results(source)
        if not results:
            raise CellroleError(f"{source.name}: every visible sheet is empty")
        if sheet or len(results) > 1:
            check_choice([sheet], [[each.sheet for each in results]])
        return next((each for each in results if each.sheet == sheet), results[0])

    @staticmethod
    def parts(result: SheetResult) -> tuple[Sheet, Structure]:
        """Give the cells and the structure behind a result."""
        return result._sheet, result._structure

    def label(self, result: SheetResult, labels: Labels) -> bool:
        """Save labels in place of a sheet's earlier ones. Tell whether they now teach the sheets of its layout."""
        sheet, sha256 = result._sheet, file_hash(self.sources(result.file)[0].path)
        if empty := [box.a1 for box, _ in labels.rows if not len(sheet.cells_in(box))]:
            raise CellroleError(f"{empty[0]} has no filled cell, so nothing was labelled")
        answer = Answer(result.file, sheet.name, AGENT, sha256, sheet_hash(sheet), now(), labels=labels)
        save_answers(self._own(ANSWERS_FILE), [answer])
        self._teaching.add(answer, sheet)
        self._results.cache_clear()
        return self._teaching.spreads(answer.sheet_hash)

    def build(self, name: str, pattern: str, plan: Mapping[str, bytes]) -> tuple[DataSet, Path, list[str]]:
        """Write a data set with its checks. Give it, its file, and what to say of the files that gave no table."""
        tables, gaps, stem = [], [], _stem(name)
        for source in self.sources(pattern):
            try:
                found = [table for result in self.results(source) for table in result.tables]
                tables += found
                gaps += [f"{source.name}: has no table"] * (not found)
            except CellroleError as error:
                gaps.append(str(error))
        if not tables:
            raise CellroleError(gaps[0])
        with warnings.catch_warnings(action="ignore"):  # the data set has them too
            made = data_set(tables, like=plan.get("like"), schema=plan.get("schema"))
        made = replace(made, schema=made.schema.replace('name = "like"', f'name = "{stem}"', 1))
        lists = {
            f"tables/{stem}": made.frame,
            "checks": made.checks,
            "misfits": made.misfits,
            "findings": made.findings,
        }
        with staged_folder(self._own(stem), command=AGENT) as staged:
            (staged / "tables").mkdir()
            (staged / "schema.toml").write_text(made.schema, "utf-8")
            for path, frame in lists.items():
                safe = frame.astype(object).map(lambda value: defuse(value) if isinstance(value, str) else value)
                safe.rename(columns=defuse).to_csv(staged / f"{path}.csv", index=False)
        return made, self.output / stem / "tables" / f"{stem}.csv", gaps

    def rows_of(self, name: str) -> pd.DataFrame:
        """Read a data set that `build` has written, with each value as its text."""
        stem = _stem(name)
        if not (path := self._own(f"{stem}/tables/{stem}.csv")).is_file():
            raise CellroleError(f"there is no data set {name!r}; build_data_set makes one")
        return pd.read_csv(path, dtype=str, keep_default_na=False)

    def _own(self, name: str) -> Path:
        if real_path(path := self.output / name) != path:
            raise CellroleError(f"{path}: is a link, or lies in one, and so is neither read nor written")
        return path

    def _read(self, source: Source, _version: tuple[int, ...]) -> list[SheetResult]:
        book, reader = read_workbook(source.path), replace(self._reader, second=self._teaching.trained_reader())
        return [
            SheetResult.of(source.name, book.sha256, sheet, reader.read(source.name, book.sha256, sheet), UNSAID)
            for sheet in book.sheets
        ]
