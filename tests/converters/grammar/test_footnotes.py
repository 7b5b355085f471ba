import pytest

from cellrole_converters.grammar.footnotes import join_runs, split_marks


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        ("415|1", "415¹"),
        ("Exports|a, b| (net)", "Exportsᵃ, ᵇ (net)"),
        ("|(2)| Estimated", "⁽²⁾ Estimated"),
        ("m|2", "m²"),
        ("415|e", "415ᵉ"),
        ("1|st| and 22|nd", "1st and 22nd"),
        ("1|er| et 2|e| trimestre", "1er et 2e trimestre"),
        ("|Source: the census", "Source: the census"),
    ],
)
def test_raised_runs_become_superscripts_unless_they_are_spelling_or_prose(runs, text):
    assert join_runs((run, at % 2 == 1) for at, run in enumerate(runs.split("|"))) == text


@pytest.mark.parametrize(
    ("label", "text", "marks"),
    [
        ("Norway¹", "Norway", ("¹",)),
        ("Belgium²", "Belgium", ("²",)),
        ("2019 ¹,²", "2019", ("¹,²",)),
        ("Exportsᵃ (m²)", "Exports (m²)", ("ᵃ",)),
        ("Area in km² ³", "Area in km²", ("³",)),
        ("¹ Estimated", "Estimated", ("¹",)),
        ("Wages¹⁾ and rents**", "Wages and rents", ("¹⁾", "**")),
        ("Married \\2", "Married", ("\\2",)),
        ("Deaths [note 3]", "Deaths", ("[note 3]",)),
        ("Fees (†)", "Fees", ("(†)",)),
    ],
)
def test_a_label_is_split_from_its_marks(label, text, marks):
    assert split_marks(label) == (text, marks)


@pytest.mark.parametrize(
    "label",
    [
        "m²",
        "kg/m³",
        "10³ t",
        "s⁻¹",
        "R²",
        "Ca²⁺",
        "¹⁴C",
        "1ˢᵗ",
        "A*",
        "4*",
        "a * b",
        "a*b",
        "***",
        "**bold**",
        "¹",
        "C:\\2019",
        "(a)",
    ],
)
def test_powers_and_plain_signs_are_no_marks(label):
    assert split_marks(label) == (label, ())
