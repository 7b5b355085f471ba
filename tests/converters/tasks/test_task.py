import base64
import json
import zlib
from contextlib import suppress
from dataclasses import fields, replace
from random import Random

import numpy as np
import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.features.koci import koci_features
from cellrole_converters.ranges import Box
from cellrole_converters.samples import generate_samples
from cellrole_converters.sheet import Flag, Sheet
from cellrole_converters.tasks.regions import original_box
from cellrole_converters.tasks.task import MAX_PICTURE_AREA, make_task, open_task
from tests.converters.tasks.examples import data_of, drag, irregular, merges, predicted, records, styled, task_of
from tests.harness.annotator import roles_in_result
from tests.sheets import sheet_of


def packed(stream):
    return "cellrole:1:" + base64.b64encode(zlib.compress(stream)).decode()


@pytest.mark.parametrize("sheet", [*(sample.sheet for sample in generate_samples(8, 0)), sheet_of([["a\0\n\ud800"]])])
def test_a_task_gives_back_its_sheet_and_features_without_its_picture(sheet):
    data = data_of(sheet)
    task = open_task({key: data[key] for key in ("file", "sheet", "sha256", "payload")})
    assert (task.file, task.complete) == ("book.xlsx", True)
    for field in fields(Sheet):
        np.testing.assert_equal(getattr(task.sheet, field.name), getattr(sheet, field.name), field.name)
    np.testing.assert_array_equal(task.paper_features(), koci_features(sheet))


@pytest.mark.parametrize("rows", [records(2000), irregular(2000), [list(range(3000, 4000))] * 3])
@pytest.mark.usefixtures("small_cap")
def test_an_excerpt_has_no_gaps_and_knows_where_its_cells_were(rows, monkeypatch):
    monkeypatch.setattr("cellrole_converters.tasks.task.MAX_TASK_CELLS", 1000)
    sheet = sheet_of(rows)
    task = task_of(sheet)
    part = task.sheet
    boxes = [Box(row, column, row + 1, column + 1) for row, column in zip(part.rows, part.columns, strict=True)]
    cells = np.concatenate([sheet.cells_in(original_box(task, box)) for box in boxes])
    assert not task.complete
    assert len(part) < len(sheet) / 3
    assert (len(set(part.rows)), len(set(part.columns))) == (part.rows.max() + 1, part.columns.max() + 1)
    assert part.texts.tolist() == sheet.texts[cells].tolist()
    np.testing.assert_array_equal(task.paper_features(), koci_features(sheet)[cells])


@pytest.mark.usefixtures("small_cap")
def test_an_excerpt_moves_references_and_merges_with_their_cells():
    sheet = sheet_of([*records(2000), ["Total", None, 5]], merges=merges("A2002:B2002"))
    part = task_of(replace(sheet, references=np.array([[len(sheet) - 1, 1, 2, 2001, 3]], np.int32))).sheet
    last = part.rows[-1]
    assert part.references.tolist() == [[len(part) - 1, 1, 2, last, 3]]
    assert part.merges.tolist() == [[last, 0, last + 1, 2]]


@pytest.mark.parametrize("rows", [irregular(2000), [list(range(3000, 4000))] * 3])
@pytest.mark.usefixtures("small_cap")
def test_a_task_keeps_what_its_picture_has_no_room_for(rows):
    task = task_of(sheet := sheet_of(rows))
    assert (len(task.sheet), task.complete) == (len(sheet), True)


def test_a_value_in_the_far_corner_can_be_labelled():
    sheet = replace(
        sheet_of([["a", "b"]]), rows=np.array([0, 1048575], np.int32), columns=np.array([0, 16383], np.int32)
    )
    task = task_of(sheet)
    assert max(task.geometry.stated_size) < 500
    assert roles_in_result(task, [drag(task, "XFD1048576", "note")]).tolist() == [-1, 5]


@pytest.mark.parametrize("wrap", [False, True])
def test_a_sheet_of_long_texts_stays_under_2_mb(wrap):
    random = Random(0)
    rows = [["".join(map(chr, random.choices(range(0x4E00, 0x9000), k=1300))) for _ in range(8)] for _ in range(60)]
    task = make_task(styled(sheet_of(rows), "A1:H60", wrap=wrap), "book.xlsx", "0")
    geometry = open_task(task["data"]).geometry
    assert len(json.dumps(task)) < 2_000_000
    assert geometry.rows.length * geometry.columns.length <= MAX_PICTURE_AREA


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (None, "no Cellrole payload"),
        ("some text", "no Cellrole payload"),
        ("cellrole:2:AAAA", "newer Cellrole"),
        ("cellrole:1:é", "damaged"),
        (packed(b"[" * 100_000), "damaged"),
        (packed(bytes(20_000_000)), "unpacks to more"),
        ("cellrole:1:" + "A" * 3_000_000, "over the limit"),
    ],
    ids=range(7),
)
def test_a_bad_payload_is_refused_with_its_cause(payload, cause):
    with pytest.raises(CellroleError, match=cause):
        open_task({"file": "a", "sheet": "", "sha256": "0", "payload": payload})


def test_a_cut_payload_is_refused():
    data = data_of(sheet_of(records(3)))
    for length in range(0, len(data["payload"]), 7):
        with pytest.raises(CellroleError):
            open_task(data | {"payload": data["payload"][:length]})


@pytest.mark.usefixtures("small_cap")
def test_a_tampered_payload_is_refused_or_usable():
    data = data_of(sheet_of([["A long title over a table"], *records(200)], merges=merges("D1:E1")))
    stream, random, opened = zlib.decompress(base64.b64decode(data["payload"][11:])), Random(0), 0
    for _ in range(1500):
        changed = bytearray(stream)
        for _ in range(random.randint(1, 2)):
            changed[random.randrange(len(changed))] = random.choice((0, 1, 48, 127, 255, random.randrange(256)))
        with suppress(CellroleError):
            task = open_task(data | {"payload": packed(changed)})
            regions = predicted(task, np.ones(len(task.sheet), np.int8))
            assert len(roles_in_result(task, [*regions, drag(task, "B1", "title")])) == len(task.sheet)
            assert len(task.paper_features()) == len(task.sheet)
            opened += 1
    assert 100 < opened < 1400


def test_a_task_is_the_same_when_its_cells_are_studied_in_batches(monkeypatch):
    sheet = sheet_of([*records(150), ["Total", 5, 6], *records(150)])
    whole = data_of(sheet)
    monkeypatch.setattr("cellrole_converters.tasks.likeness._BATCH_CELLS", 7)
    assert data_of(sheet) == whole


@pytest.mark.usefixtures("small_cap")
def test_an_excerpts_features_tell_of_formulas_that_it_leaves_out():
    sheet = sheet_of(records(2000))
    sheet = replace(sheet, flags=np.full(len(sheet), Flag.FORMULA, np.uint8))
    # A formula in each of many folded rows refers to one of the first cells.
    references = np.array([[3 * row, at, 0, at + 1, 1] for at, row in enumerate(range(1000, 1005))], np.int32)
    sheet = replace(sheet, references=references)
    task = task_of(sheet)
    assert len(task.sheet.references) < len(references)
    np.testing.assert_array_equal(task.paper_features()[:15], koci_features(sheet)[:15])
