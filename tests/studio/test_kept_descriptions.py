"""A simulation reads the same sheets in every round, and describes each of them once."""

import gc
import weakref
from dataclasses import replace

from cellrole_backend.learning import evidence
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.reading import read_structure


def table_confidences(model, sheet):
    return [table.confidence for table in read_structure(model, sheet).tables]


def test_a_kept_description_gives_the_same_reading_and_is_freed_with_its_sheet(sheets, monkeypatch):
    model, copies = load_starter(), [replace(each.sheet) for each in sheets[:5]]
    expected = [table_confidences(model, sheet) for sheet in copies]
    described, describe = [], evidence.describe
    monkeypatch.setattr(evidence, "describe", lambda sheet: described.append(len(sheet)) or describe(sheet))
    held = list(map(evidence.keep_description, copies))
    for _ in range(2):
        assert [table_confidences(model, sheet) for sheet in copies] == expected
    assert described == [len(sheet) for sheet in copies]

    references = list(map(weakref.ref, copies))
    copies.clear()
    held.clear()
    gc.collect()
    assert [reference() for reference in references] == [None] * 5
