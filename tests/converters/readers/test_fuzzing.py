"""Whatever a file holds, it gives sound sheets or a CellroleError."""

import random
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers import read_workbook
from cellrole_converters.sheet import Kind
from tests.converters.readers import files

ROUNDS = 150
CLEAN = Path(__file__).parent / "awkward" / "clean.xlsx"
ODD_VALUES = [*b"-1 0 1 2 1e999 nan 99999999999 16384 x A0 XFD9 ZZZZZ1 A1:C9 s b d str shared true".split(), b""]


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if re.search("sheet|styles|book|Str", name)}


SEEDS = {
    "zip": CLEAN.read_bytes(),
    "xlsx": unzipped(CLEAN),
    "xlsb": files.xlsb_parts(),
    "ods": files.ods_parts(files.ODS_TABLES, files.ODS_STYLES),
    "excel_xml": files.EXCEL_XML,
    "html": files.HTML,
    "csv": 'Title\n\na;"b ""c""";1,5\r\n"x\ny";;é\n',
}


def mutated(content, chance):
    """Mostly well-formed markup with odd values or missing elements, which gets further than random bytes do."""
    content = content.encode() if isinstance(content, str) else content
    for _ in range(chance.randint(1, 3)):
        values = list(re.finditer(rb'(?<==")[^"]*(?=")|(?<=>)[^<>]+(?=</)|<[^<>]*/>', content))
        if values and chance.random() < 0.85:
            (start, end), piece = chance.choice(values).span(), chance.choice(ODD_VALUES)
        else:
            start = chance.randrange(len(content) + 1)
            end, piece = start + chance.choice([0, 1, 1, 1, 20]), chance.randbytes(1)
        content = content[:start] + piece + content[end:]
    return content


def assert_sound(sheet):
    assert (np.diff(sheet.rows.astype(int) << 16 | sheet.columns) > 0).all()
    assert min(sheet.rows.min(), sheet.columns.min()) >= 0
    assert all(type(text) is str and text.strip() and text.encode() for text in sheet.texts)
    assert (np.isfinite(sheet.numbers) == ~np.isin(sheet.kinds, [Kind.TEXT, Kind.ERROR])).all()
    assert max(sheet.style_ids.max(), sheet.blanks[:, 2].max(initial=0)) < len(sheet.styles)
    assert (sheet.references[:, 0] < len(sheet)).all()
    for boxes in (sheet.merges, sheet.references[:, 1:]):
        assert ((boxes[:, :2] >= 0) & (boxes[:, :2] < boxes[:, 2:])).all()


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files(tmp_path, name):
    chance, seed, path, read_count = random.Random(name), SEEDS[name], tmp_path / "file", 0
    for _ in range(ROUNDS):
        if isinstance(seed, dict):
            part = chance.choice(sorted(seed))
            files.zipped(path, seed | {part: mutated(seed[part], chance)})
        else:
            path.write_bytes(mutated(seed, chance))
        try:
            sheets = read_workbook(path, hidden=True).sheets
        except CellroleError as error:
            assert "\n" not in str(error)
            continue
        read_count += 1
        for sheet in sheets:
            assert_sound(sheet)
    assert read_count > ROUNDS / 25
