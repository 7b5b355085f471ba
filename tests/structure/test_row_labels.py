import numpy as np
import pytest

from cellrole_converters.findings import warnings_of
from cellrole_converters.roles import PAPER_ROLES
from cellrole_converters.sheet import Style
from cellrole_converters.tables.extraction import extract_tables
from tests.converters.tables.drawing import columns_of, draw, structure_of

# The rows below the header, and each record's groups from the outermost.
TREES = {
    "group headers": ("g:North\nOslo|1\nBergen|2\ng:South:\nRome|3\nS Total|6", "North,North,South,"),
    "nested groups": ("g:EU\ng:North\nOslo|1\ng:South\nRome|2\ng:Asia\ng:East\nKobe|3", "EU North,EU South,Asia East"),
    "an empty group is no parent": ("g:North\nOslo|1\ng:West\ng:South\nRome|2", "North,,South"),
    "capitals alone give no rank": ("g:UK\nLeeds|1\ng:France\nLyon|2", "UK,France"),
    "an outdent ends a group": ("g:North\n~~Oslo|1\nS Total|1\nAbroad|2", "North,North,"),
    "its named total ends a group": ("g:Sales\nPens|1\nInk|2\nS Total sales|3\nCosts|2", "Sales,Sales,Sales,"),
    "its sum ends a group": ("g:Sales\nPens|117\nInk|245\nS Subtotal|362\nCosts|20", "Sales,Sales,Sales,"),
    "a gap ends a group": ("g:North\nOslo|1\n\ng:South\nRome|2\n\nUnknown|3", "North,South,"),
    "gaps for the eye end none": ("g:North\nA|1\n\nB|2\n\nC|3", "North,North,North"),
    "a grand total": ("g:N\nA|1\nS Total|1\ng:S\nB|2\nS Total|2\nS Total|3", "N,N,S,S,"),
    "indents": ("Mining|5\n~~Oil|2\n~~~~Crude|1\n~~Other|3\nRetail|4", ",Mining,Mining Oil,Mining,"),
    "an indented total has no parent": ("Oslo|1\nRome|2\nS ~~Total|3", ",,"),
    "a total below its parts heads nothing": ("~~A|1\n~~B|2\nS Total|3\n~~C|4\nS Total|4", ",,,,"),
    "one space more": ("~~~State|1\n~~~~Local|2", ","),
    "group headers over the values": ("|g:North\nOslo|1\n|g:South\nRome|2", "North,South"),
    "a stray space": ("Oslo|1\n~Rome|2", ","),
    "totals above their parts": (
        "S Isle|1535\nS North|742\nA|412\nB|233\nC|97\nS South|793\nD|188\nE|605",
        ",Isle,Isle North,Isle North,Isle North,Isle,Isle South,Isle South",
    ),
    "a lone total on top": ("S All|742\nA|412\nB|233\nC|97", ",,,"),
    "dashes": ("Jobless|5\n- young|2\nVacancies|4", ",Jobless,"),
    "recurring labels": ("Oslo|7\nMen|1\nWomen|2\nRome|9\nMen|3\nWomen|4\nOther|1", ",Oslo,Oslo,,Rome,Rome,"),
    "recurring labels above their totals": ("Men|1\nWomen|2\nS Oslo|3\nMen|3\nWomen|4\nS Rome|7", ",,,,,"),
    "a heading within recurring labels": (
        "Oslo|7\nMen|1\ng:Age\nOld|2\nRome|9\nMen|3\ng:Age\nOld|4",
        ",Oslo,Oslo Age,,Rome,Rome Age",
    ),
    "records without values": ("Albania|1\nAndorra\nAustria|5\nBelgium", ",,,"),
}


def paths_of(columns):
    levels = [texts for name, texts in columns.items() if name.startswith("row_group")]
    return ",".join(" ".join(filter(None, path)) for _, *path in zip(columns["source_row"], *levels, strict=True))


def columns_with(sheet, structure):
    (table,) = extract_tables(sheet, structure).tables
    return {column.name: column.texts() for column in table.columns}


@pytest.mark.parametrize(("body", "paths"), TREES.values(), ids=TREES)
def test_each_record_has_its_groups(body, paths):
    assert paths_of(columns_of("H Name|Sum\n" + body)) == paths


# A label that begins with ! is bold.
BOLD_TREES = {
    "bold heads": ("!Private|7\nMining|5\nRetail|8\n!Public|9\nSchools|6", ",Private,Private,,Public"),
    "a lone one on top": ("!Canada|31\nQuebec|30\nYukon|29", ",Canada,Canada"),
    "above indents": ("!Assets|9\nHomes|5\n~~Flats|2\nCars|1", ",Assets,Assets Homes,Assets"),
    "above plain group headers": ("!GDP|9\ng:Goods\nOil|5\n!Jobs|7\nMen|3", ",GDP Goods,,Jobs"),
    "within group headers": ("g:N\n!All|9\nOld|5\ng:S\n!All|7\nOld|3", "N,N All,S,S All"),
    "after plain records": ("Land|4\n!Oslo|7\nMen|5\n!Rome|9\nMen|6", ",,Oslo,,Rome"),
    "two records that are picked out": ("Chad|1\n!Mali|5\nPeru|3\n!Togo|4\nUSA|2", ",,,,"),
    "a record that is picked out": ("Denmark|1\n!Norway|5\nSweden|3", ",,"),
    "totals below their parts": ("A|412\nB|330\nS !East|742\nC|188\nD|605\nS !West|793", ",,,,,"),
    "a sum that takes in the bold record": ("!Sales|4127\nFees|330\nRent|218\nS !Total|4675\nTax|17", ",,,,"),
}


def with_bold(body):
    marked, roles = draw("H Name|Sum\n" + body)
    style_ids = np.array([text.startswith("!") for text in marked.texts], np.int32)
    sheet, _ = draw("H Name|Sum\n" + body.replace("!", ""), styles=(Style(), Style(bold=True)), style_ids=style_ids)
    return sheet, structure_of(sheet, roles)


@pytest.mark.parametrize(("body", "paths"), BOLD_TREES.values(), ids=BOLD_TREES)
def test_bold_records_head_plain_ones_where_they_come_first(body, paths):
    assert paths_of(columns_with(*with_bold(body))) == paths


def test_a_head_that_nothing_but_its_bold_type_shows_is_warned_of():
    guessed, derived = (with_bold(f"{role}!Canada|31\nQuebec|30\nYukon|29")[1].tables[0] for role in ("", "S "))
    assert warnings_of(guessed.findings) == [
        "cell A2: taken to head the rows below it, though it may be a record like them"
    ]
    assert warnings_of(derived.findings) == []


def test_a_lone_bold_record_that_a_person_has_labelled_data_heads_nothing():
    sheet, guessed = with_bold("!Canada|31\nQuebec|30\nYukon|29")
    (table,) = structure_of(sheet, guessed.roles, given=True).tables
    assert (len(guessed.tables[0].groups), table.groups, table.findings) == (1, [], [])


@pytest.mark.parametrize(
    ("record", "is_head"),
    [("Norway|11", False), ("Norway|60", False), ("Europe|24", True), ("Europe|151", True), ("All lands|11", True)],
)
def test_a_lone_bold_record_heads_the_others_only_if_it_could_be_their_total_or_average(record, is_head):
    others = "\nChad|14\nMali|19\nPeru|23\nTogo|26\nFiji|30\nOman|35"
    assert ("row_group" in columns_with(*with_bold(f"!{record}{others}"))) == is_head


def test_a_small_standard_error_does_not_speak_against_a_whole():
    others = "".join(f"\nState {size}|{size}|({size / 10})" for size in (14, 19, 23, 26, 30, 35))
    assert set(columns_with(*with_bold(f"!Nation|24|(0.3){others}"))["row_group"]) == {"", "Nation"}


def test_the_last_of_several_running_totals_is_no_head():
    body = "S To March|7420|8113\nS To May|12637|14360\nJan|2411|2907\nFeb|2736|2518\nMar|2273|2688\nApr|2904|3111"
    assert "row_group" not in columns_of(f"H Month|2023|2024\n{body}\nMay|2313|3136\nJun|2650|2871")


def test_the_second_of_two_parts_still_heads_the_rows_indented_below_it():
    body = "S Mining|8481|9127\n~~Oil|4413|5019\nS ~~Other|4068|4108\n~~~~Coal|x|x\n~~~~Ore|491|377\nFarming|77|91"
    assert paths_of(columns_of(f"H Trade|2023|2024\n{body}")) == ",Mining,Mining,Mining Other,Mining Other,"


def test_a_grand_total_of_rates_lies_outside_the_last_group():
    body = "g:Food\nFish|1.9\nRice|6.7\nFood, total|2.7\ng:Other\nMaps|6.4\nHats|7.3\nOther, total|7.1\nTotal|5"
    assert paths_of(columns_of(f"H Goods|Change\n{body}")) == "Food,Food,Food,Other,Other,Other,"


def test_a_label_goes_on_in_the_row_that_its_values_are_merged_over():
    columns = columns_of("H Trade|Sum\nServices,|5\ntotal\n~~Banks|2", ["B2:B3"])
    assert (columns["Trade"], paths_of(columns)) == (["Services, total", "Banks"], ",Services, total")


def test_a_group_without_members_stays_a_record():
    assert columns_of("H Town|Sum\nOslo|1\ng:South")["Town"] == ["Oslo", "South"]


def test_a_repeated_header_may_name_the_group():
    columns = columns_of("H Men|2023|2024\nOslo|1|2\nH Women|2023|2024\nOslo|3|4")
    assert (columns["row_group"], columns["column_1"]) == (["Men", "Women"], ["Oslo", "Oslo"])


def test_a_group_header_may_stand_in_the_headers_corner():
    assert paths_of(columns_of("H g:North|Sum\nOslo|1\ng:South\nRome|2")) == "North,South"


def test_staggered_labels_are_one_column_and_a_tree():
    columns = columns_of("H Trade|||Sum\nMining|||5\n|Oil||2\n||Crude|1\nRetail|||4")
    assert (columns["Trade"], paths_of(columns)) == (["Mining", "Oil", "Crude", "Retail"], ",Mining,Mining Oil,")


@pytest.mark.parametrize("alignment", ["", "right"])
def test_a_plain_row_is_not_the_parent_of_the_next_bold_indented_one(alignment):
    styles = (Style(horizontal=alignment), Style(bold=True, indent=1))
    style_ids = np.array([0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0], np.int32)
    picture = "H Area|Sum\nS East|742\nE1|412\nE2|330\nS West|793\nW1|188\nW2|605"
    sheet, roles = draw(picture, styles=styles, style_ids=style_ids)
    assert paths_of(columns_with(sheet, structure_of(sheet, roles))) == ",East,East,,West,West"


def test_row_labels_called_headers_are_groups_only_by_their_look():
    columns = columns_of("H Town|Sum\nh:North\nh:Oslo|1\nh:Bodø\nh:Alta|2\n\nh:South\nh:Rome|3")
    assert (columns["Town"], paths_of(columns)) == (["Oslo", "Bodø", "Alta", "Rome"], "North,North,North,South")


def test_without_a_role_for_group_headers_their_look_tells_them():
    sheet, roles = draw("H Town|Sum\nNorth:\nOslo|1\nBodø\nAlta|2")
    assert paths_of(columns_with(sheet, structure_of(sheet, roles, role_set=PAPER_ROLES))) == "North,North,North"
