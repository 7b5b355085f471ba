from benchmarks import combining
from tests.converters.datasets.reports import report, sourced


def test_both_rules_are_scored(capsys):
    pictures = [report("Town|Qty|Cost"), report("Town|Qty|Cost"), report("Town|Quantity|Cost")]
    pictures += [report("Town|Qty|Cost", "Trips"), report("Day|Rain", "Weather")]
    templates = ["sales"] * 3 + ["", ""]
    tables = [
        combining.Found(held.source.file, template, 2, True, held.source, held.load())
        for template, held in zip(templates, sourced(pictures), strict=True)
    ]
    for rule in (combining.by_equal_headers, combining.by_templates):
        combining.report("rule", tables, rule(tables), listing=False)
    assert capsys.readouterr().out.splitlines() == [
        "rule: 5 tables make 3 data sets",
        "  other folds: templates=1 together=0.667 strangers=1",
        "rule: 5 tables make 2 data sets",
        "  other folds: templates=1 together=1.000 strangers=1",
    ]
