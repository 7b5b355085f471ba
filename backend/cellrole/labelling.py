"""The functions that give labels and learn from them."""

from os import PathLike
from pathlib import Path
from typing import Literal

import pandas as pd

from cellrole.inputs import AnyPath, Spreadsheets, as_path, listed
from cellrole.lists import AnyList, find_labelled
from cellrole.problems import check_flag, wrong_type
from cellrole.reading import FileReading, Sheets, check_reading_options
from cellrole_backend.learning.settings import Settings
from cellrole_backend.listing import Listing
from cellrole_converters.corpus import OnError, file_of, load_corpus, read_label_list
from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import LABELS_FILE
from cellrole_converters.readers.files import File
from cellrole_converters.sources import find_sources


def predict(
    paths: Spreadsheets,
    model: AnyPath | None = None,
    *,
    cells: bool = False,
    sheet: Sheets = None,
    labels: AnyList | None = None,
    hidden: bool = False,
    encoding: str | None = None,
    on_error: OnError = None,
) -> pd.DataFrame:
    """List each sheet's roles and table boxes, as labels that can be edited and passed back as `labels`.

    Parameters
    ----------
    paths, model, sheet, labels, hidden, encoding, on_error
        As for `extract`.
    cells : bool, default=False
        Whether to give a row for each cell, with its text and the confidence, and none for the boxes.

    Returns
    -------
    labels : DataFrame
        The rows that ``cellrole predict`` writes: `file`, `sheet`, `range` and `label`. The last column, `sha256`, ties
        each row to the content that it was made for.

    Examples
    --------
    >>> labels = cellrole.predict("january.xlsx")
    >>> labels.loc[labels.label == "table", "range"].tolist()
    ['A3:C8']
    >>> labels.loc[labels.label == "table", "range"] = "A3:B8"
    >>> cellrole.extract("january.xlsx", labels=labels)[0].range
    'A3:B8'
    """
    check_flag("cells", cells)
    reading = FileReading(paths, model, sheet, labels, hidden, encoding, on_error)
    listing = Listing(reading.reader, cells)
    rows = [(*row, each.sha256) for each in reading for row in listing.rows(each.file, each.sheet, each.structure)]
    frame = pd.DataFrame(rows, columns=[*listing.columns, "sha256"])
    return frame.astype({"confidence": float}) if cells else frame


def train(
    paths: Spreadsheets,
    output: AnyPath,
    *,
    labels: AnyList | None = None,
    preset: Literal["default", "paper"] = "default",
    starter: bool = True,
    roles: str | None = None,
    encoding: str | None = None,
    on_error: OnError = None,
) -> Path:
    """Fit a model on labelled sheets, and write it to a file.

    Parameters
    ----------
    paths : path, bytes, open file, list of them, or dict
        With `labels`, the spreadsheets, as for `extract`. Without it, folders that each hold a labels.csv and its
        files, such as ``cellrole export`` writes.
    output : path
        The model file to write. It is replaced only once the new model is whole.
    labels : DataFrame, path, bytes or open file, default=None
        Labels such as `predict` gives. Each row counts as checked by a person.
    preset : {"default", "paper"}, default="default"
        Cellrole's own learner, or the paper's.
    starter : bool, default=True
        Whether to go on from the starter model. If not, the model learns from the given labels alone.
    roles : str, default=None
        Roles of your own, each with a default role as its base, as in ``"header,data,unit=header"``.
    encoding, on_error
        As for `extract`.

    Returns
    -------
    model : Path
        The model file, to pass as `model`.

    Examples
    --------
    >>> labels = cellrole.predict("january.xlsx")
    >>> labels.loc[labels.label == "table", "range"] = "A3:B8"
    >>> model = cellrole.train("january.xlsx", "team.model", labels=labels)
    >>> cellrole.extract("reports/february.xlsx", model)[0].range
    'A3:B8'
    """
    from cellrole_backend.trainer import train_model
    from cellrole_converters.output import staged_file

    path, settings = as_path("output", output), Settings.of(preset)
    check_flag("starter", starter)
    check_reading_options(encoding, on_error)
    if not isinstance(roles, str | None):
        raise wrong_type("roles", "text such as 'header,data,unit=header'", roles)
    lists: list[File]
    if labels is None:
        corpora = _corpora(paths)
        lists = [corpus / LABELS_FILE for corpus in corpora]
        inputs = [source.path for source in find_sources(corpora)]
        sheets = [sheet for corpus in corpora for sheet in load_corpus(corpus, on_error, encoding=encoding)]
    else:
        sources, label_list = find_labelled(paths, labels)
        lists = [label_list] if label_list else []
        inputs = [file for file in (*map(file_of, sources), *lists) if isinstance(file, Path)]
        sheets = [sheet for each in lists for sheet in read_label_list(each, sources, on_error, encoding)]
    with staged_file(path, inputs) as staged:
        train_model(sheets, lists, settings, roles, starter).save(staged)
    return path


def _corpora(paths: object) -> list[Path]:
    given = listed(paths)
    if not all(isinstance(each, str | PathLike) and not as_path("paths", each).is_file() for each in given):
        raise CellroleError(f"train needs labels=, or else folders that each hold a {LABELS_FILE}")
    return [as_path("paths", each) for each in given]
