from contextlib import closing
from itertools import permutations

import numpy as np

from cellrole_backend.assistant.answers import Answer
from cellrole_backend.assistant.checking import CARELESS, checked
from cellrole_backend.assistant.label_text import parse_labels
from cellrole_backend.assistant.sheet_text import sheet_text
from cellrole_backend.assistant.teaching import Teaching
from cellrole_backend.learning.model import first_model
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.studio.live.background_training import AnswerTraining
from cellrole_converters.identity import sheet_hash
from cellrole_converters.roles import DEFAULT_ROLES, UNLABELLED, RoleSet
from cellrole_converters.tasks.geometry import Band
from tests.assistant.stock import DOUBTED, right_answer, stock_list
from tests.harness.processes import wait_until
from tests.sheets import blocks, sheet_of


def answered(rows, labels=None, model="big", asked_at=""):
    sheet = sheet_of(rows)
    text, cells = labels or right_answer(sheet_text(sheet).text), sheet_hash(sheet)
    return Answer(cells[:6], "", model, "", cells, asked_at, labels=parse_labels(text)), sheet


def box_of(teaching, rows):
    (box,) = teaching.trained_reader().read(teaching.model, sheet_of(rows)).boxes
    return box.a1


def test_two_like_corrections_teach_in_any_order_and_one_does_not():
    odd = answered(stock_list(2), "A1:D5,table\nA1:D5,data\nA1:D1,header\nA6:D7,other")
    answers = [answered(stock_list(0)), answered(stock_list(1)), odd]
    for order in permutations(answers):
        assert box_of(Teaching(load_starter(), order), stock_list(4)) == "A1:D6"
    assert box_of(Teaching(load_starter(), answers[1:]), stock_list(4)) == "A1:D7"


def test_a_teams_own_roles_take_an_answer_by_their_bases():
    model = first_model(RoleSet.parse("name=header,value=data,remark=note"), load_starter())
    answer, sheet = answered(stock_list(0))
    roles = Teaching(model, [(answer, sheet)]).reader.read(model, sheet).roles
    assert roles.tolist() == [0] * 4 + [1] * 20 + [2] * 3


def test_an_assistant_that_keeps_overturning_the_sure_is_not_followed_at_all():
    careless = [
        answered(blocks(count), f"A1:D{9 * count - 2},table\nA1:D{9 * count},data\nA1,header", "small")
        for count in range(2, 8)
    ]
    teaching = Teaching(load_starter(), [*careless[:2], answered(stock_list(0))])
    assert box_of(teaching, blocks(2)) == "A1:D16"
    for each in careless[2:]:
        teaching.add(*each)
    structure = teaching.reader.read(teaching.model, careless[0][1])
    assert (teaching.distrusted, [box.a1 for box in structure.boxes]) == ({"small"}, ["A2:D7", "A11:D16"])
    assert ("small", CARELESS) in [finding.details for table in structure.tables for finding in table.findings]
    assert box_of(teaching, stock_list(0)) == "A1:D6"


def related(seed):
    """The same words, but other columns and another height, so that no template fits."""
    names, *records, _ = stock_list(DOUBTED[seed % 5])
    more = [f"{word} {'xyzuvw'[seed % 6]}{'qrst'[seed // 6]}" for word in ("Old", "New", "Lost", "Due", "Lent")]
    wider = [[*record, *(record[2] + 37 * at * seed for at in range(5))] for record in records]
    return [["Stores of the northern works"], [*names, *more], *wider, ["Checked", "by JM", 4]]


def test_training_learns_only_the_corrections_that_the_others_bear_out():
    def labels(rows, lost=0):
        last = len(rows) - 1 - lost
        return f"A1,title\nA2:I{last},table\nA2:I{last},data\nA2:I2,header\nA{last + 1}:I{len(rows)},note"

    answers = [answered(rows := related(seed), labels(rows, 2 * (seed == 2)), asked_at=str(seed)) for seed in range(8)]
    teaching, in_a_project = Teaching(load_starter(), answers), Teaching(load_starter(), answers[::-1])
    with closing(AnswerTraining(in_a_project)) as training:
        training.advance()
        reader = teaching.trained_reader()
        wait_until(training.advance)
        assert not training.has_work
    learned = {template.sheet_hash for template in reader.trained.templates}
    assert learned == {answer.sheet_hash for answer, _ in answers} - {answers[2][0].sheet_hash}
    assert in_a_project.reader.trained.model.has_weights_of(reader.trained.model)

    sure, doubted = related(9), [*related(6)[:-1], ["Checked", "by JM", "on", "Friday", "at", 9, "in", "full"]]
    assert [read_structure(teaching.model, sheet_of(rows)).boxes[0].bottom for rows in (sure, doubted)] == [8, 9]
    assert [reader.read(teaching.model, sheet_of(rows)).boxes[0].bottom for rows in (sure, doubted)] == [8, 8]


def test_an_answer_says_nothing_of_rows_that_were_left_out():
    sheet = sheet_of(blocks(200))
    text, own = sheet_text(sheet), read_structure(load_starter(), sheet)
    lines = [f"A{top},title\nA{top + 1}:D{top + 6},data\nA{top + 1}:D{top + 1},header" for top in range(1, 1800, 9)]
    labels = checked(
        parse_labels("\n".join([*lines, *(f"{box.a1},table" for box in own.boxes)])), load_starter(), sheet, text
    )
    is_open = labels.roles(sheet, DEFAULT_ROLES) == UNLABELLED
    assert is_open.any() and np.array_equal(is_open, text.cell_bands == Band.UNSEEN)
