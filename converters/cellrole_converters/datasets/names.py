"""Telling from their names whether two columns mean the same."""

from difflib import SequenceMatcher
from functools import lru_cache

Words = tuple[str, ...]

# Each line has words that mean the same at the head of a column. The first stands for the others.
_SYNONYMS = """
    quantity qty unit piece pcs menge anzahl stuck quantite cantidad
    revenue rev sale turnover umsatz erlos
    amount amt betrag montant importe
    number no nr num nbr #
    customer cust client kunde
    supplier vendor lieferant
    product prod item article artikel produkt
    employee emp staff headcount
    department dept abteilung
    description desc descr
    comment remark note
    category cat
    account acct acc
    average avg mean
    total tot
    balance bal
    invoice inv
    reference ref
    address addr
    telephone tel phone
    city town
    store shop branch
    cost expense expenditure
    weight wt
    year yr
    hour hr hrs
    month mth
    week wk
    percent pct
    debit dr
    credit cr
    date dt datum
    maximum max
    minimum min
    temperature temp
    population pop
    manager mgr
    organisation organization org
    colour color
    centre center
    labour labor"""
_USUAL_WORD = {word: line.split()[0] for line in _SYNONYMS.strip().splitlines() for word in line.split()}
_FILLERS = frozenset({"of", "the", "and", "de", "der"})
_DIRECTIONS = frozenset({"per", "to", "from", "by", "vs", "over", "/", "<", ">"})
# A name may gain one of these and still mean the same.
_NEUTRAL = frozenset({"name", "amount", "value", "number", "count", "total", "sold"})
# These set a column apart from another with the same kind of values.
_CONTRASTING_WORDS = """
    from to origin destination source target sender recipient receiver buyer seller customer supplier home away
    visiting old new previous prior current next first last start end opening closing before after budget plan planned
    actual forecast net gross billing shipping departure arrival import export importer exporter parent child winner
    loser debit credit birth residence primary secondary von nach alt neu soll ist"""
_CONTRASTS = frozenset(_CONTRASTING_WORDS.split())
_SHORTEST_PLURAL = 4  # letters; "gas" is none
_SHORTEST_START = 3  # letters of a word that was cut short
_LEAST_LIKENESS = 0.75  # the share of letters in common, of the words in which two names differ
_SHORTEST_MISSPELT = 7  # letters; among shorter words, one letter often makes another word


def is_reworded(first: Words, second: Words) -> bool:
    """Tell whether the names differ only by short forms, synonyms, a typo, word order or one neutral word."""
    if not first or not second:
        return False
    if "".join(first) == "".join(second):
        return not any(word[-1].isdigit() for word in first)
    shorter, longer = sorted((_usual(first), _usual(second)), key=len)
    if _DIRECTIONS.intersection(longer) or any(word[-1].isdigit() for word in longer):
        return shorter == longer
    missing = [word for word in shorter if word not in longer]
    added = [word for word in longer if word not in shorter]
    if len(missing) == len(added) == 1:
        return _is_slip(missing[0], added[0])
    return bool(shorter) and not missing and len(added) <= 1 and _NEUTRAL.issuperset(added)


def are_near(first: Words, second: Words) -> bool:
    """Tell whether one name is nearly the other: with further words, or with a few other letters. It may mean more."""
    one, other = _usual(first), _usual(second)
    if not (one and other):
        return False
    if set(one) <= set(other) or set(other) <= set(one):
        return True
    own, others = ("".join(word for word in each if word not in rest) for each, rest in ((one, other), (other, one)))
    if not (own.isalpha() and others.isalpha()):
        return False
    shorter, longer = sorted((own, others), key=len)
    is_start = len(shorter) >= _SHORTEST_START and longer.startswith(shorter)
    if is_start or 2 * sum(map(longer.__contains__, shorter)) < _LEAST_LIKENESS * (len(shorter) + len(longer)):
        return is_start
    return SequenceMatcher(None, shorter, longer).ratio() >= _LEAST_LIKENESS


def are_contrasted(first: Words, second: Words) -> bool:
    """Tell whether the names set two things of one kind apart, as `Billing city` and `Delivery city` do."""
    one, other = set(_usual(first)), set(_usual(second))
    return bool(_CONTRASTS & (one ^ other)) or bool((one & other) - _NEUTRAL and one - other and other - one)


@lru_cache(maxsize=4096)
def _usual(words: Words) -> list[str]:
    """Replace each word by the singular of its usual synonym, and drop the fillers."""
    singulars = (word if word in _USUAL_WORD else _singular(word) for word in words if word not in _FILLERS)
    return [_USUAL_WORD.get(word, word) for word in singulars]


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return word if word.endswith("ss") or len(word) < _SHORTEST_PLURAL else word.removesuffix("s")


def _is_slip(first: str, second: str) -> bool:
    """Tell whether an inner letter was left out, or two were swapped. A changed one may be meant, as in employer."""
    shorter, longer = sorted((first, second), key=len)
    if len(longer) < _SHORTEST_MISSPELT:
        return False
    for index in range(1, len(longer) - 1):
        before, letter, after = longer[:index], longer[index], longer[index + 1 :]
        if shorter in (before + after, before + after[0] + letter + after[1:]):
            return True
    return False
