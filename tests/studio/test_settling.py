from cellrole_backend.learning.starter import load_starter
from cellrole_backend.studio.export.sheets import SheetExporter
from cellrole_converters.identity import wording_of
from cellrole_converters.readers import read_workbook
from cellrole_converters.tasks.task import open_task
from cellrole_converters.writers.options import OutputOptions
from tests.released.stored import SECOND, second_backup
from tests.sheets import sheet_of


def test_labels_are_not_applied_to_an_original_whose_rows_a_newer_reader_has_moved():
    seen = sheet_of([["Shop", "May"], ["Total", "4151"], ["Leeds a", "1 00"]])
    marked = sheet_of([["Shop", "May"], ["Total", "415¹"], ["Leeds ᵃ", 100]])
    moved = sheet_of([["Shop", "May"], ["Leeds a", "1 00"], ["Total", "4151"]])
    export = SheetExporter(load_starter(), OutputOptions(), wordings={("hash", ""): wording_of(seen)})
    assert [export("f.html", "hash", sheet) is not None for sheet in (seen, marked, moved)] == [True, True, False]


def test_labels_hold_for_an_original_whose_struck_out_text_is_now_read_apart():
    seen = open_task(second_backup()[1]["prices.xlsx"].data).sheet
    (today,) = read_workbook(SECOND / "sheets/prices.xlsx").sheets
    assert (seen.texts[10], today.texts[10]) == ("NordaSunna", "Sunna")
    assert wording_of(seen) == wording_of(today)


def test_labels_hold_when_a_guessed_encoding_is_corrected_but_not_for_other_words():
    rows = [["Produit", "Qté", "Prix €"], ["Crème", "2", "£5"]]
    guessed = [[text.encode("cp1252").decode("cp1251") for text in row] for row in rows]
    assert wording_of(sheet_of(guessed)) == wording_of(sheet_of(rows)) != wording_of(sheet_of(rows[::-1]))
