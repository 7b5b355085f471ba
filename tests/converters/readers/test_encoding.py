from struct import pack

import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers import read_workbook

PRICES = "Item,Price\r\nTea,£5\r\nScone,£3\r\n"
PAGE = "<html>{}<table><tr><td>Tea<td>£5</table>"


@pytest.fixture
def read(tmp_path):
    def read_text(text, saved_in, **options):
        (tmp_path / "a.csv").write_bytes(text.encode(saved_in))
        return read_workbook(tmp_path / "a.csv", **options).sheets[0]

    return read_text


@pytest.mark.parametrize("text", [PRICES, PAGE.format("")])
def test_a_guess_is_named(read, text):
    (warning,) = (finding.words for finding in read(text, "cp1252").findings)
    assert "encoding was guessed as cp125" in warning
    assert "--encoding" in warning


@pytest.mark.parametrize(
    ("text", "saved_in"),
    [(PRICES, "utf-8"), (PRICES, "utf-16"), ("a,b", "ascii"), (PAGE.format('<meta charset="latin1">'), "cp1252")],
)
def test_what_is_certain_or_declared_is_no_guess(read, text, saved_in):
    assert read(text, saved_in).findings == ()


@pytest.mark.parametrize("encoding", ["cp1252", "cp850", "mac-roman", "utf-16-le"])
@pytest.mark.parametrize("text", [PRICES, PAGE.format('<meta charset="cp1250">')])
def test_a_given_encoding_wins(read, text, encoding):
    sheet = read(text, encoding, encoding=encoding)
    assert "£5" in sheet.texts
    assert (sheet.findings, sheet.encoding) == ((), encoding)


def test_utf_8_stays_utf_8_among_files_of_a_given_encoding(read):
    sheet = read(PRICES, "utf-8", encoding="cp1252")
    assert (sheet.texts[3], sheet.encoding) == ("£5", "")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("utf-8", "line 2 .* not in utf-8; .* --encoding"),
        ("utf-16-le", "not in utf-16-le"),
        ("klingon", "no encoding 'klingon'"),
        ("base64", "no encoding 'base64'"),
    ],
)
def test_a_wrong_encoding_is_refused(read, given, message):
    with pytest.raises(CellroleError, match=message):
        read(PRICES, "cp1252", encoding=given)


def test_an_old_xls_file_without_a_code_page(tmp_path):
    label = pack("<2H3xB", 0, 0, 4) + "Łódź".encode("cp1250")
    records = [(0x09, pack("<2H", 2, 0x10)), (0x04, label), (0x0A, b"")]
    path = tmp_path / "a.xls"
    path.write_bytes(b"".join(pack("<2H", kind, len(data)) + data for kind, data in records))
    assert "encoding was guessed" in read_workbook(path).sheets[0].findings[0].words
    (sheet,) = read_workbook(path, encoding="cp1250").sheets
    assert (list(sheet.texts), sheet.findings) == (["Łódź"], ())
    with pytest.raises(CellroleError, match="not in utf-8"):
        read_workbook(path, encoding="utf-8")
