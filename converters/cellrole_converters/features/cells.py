"""Features of single cells and their nearest neighbours."""

import numpy as np

from cellrole_converters.features import words
from cellrole_converters.features.content import Form, Traits
from cellrole_converters.features.grid import SIDES, place_in_run, run_starts
from cellrole_converters.features.marks import Cells
from cellrole_converters.features.scales import Features, amount, balance, share
from cellrole_converters.features.total_words import labelled_cells
from cellrole_converters.sheet import Indices

_COUNTS = ("length", "tokens", "digits")
_FLAGS = Traits._fields[Traits._fields.index("starts_with_digit") : Traits._fields.index("topics")]
_ALONG = ("numeric", "wordy")
_WINDOW = 5


def cell_features(cells: Cells, chosen: Indices) -> Features:
    """Features of the chosen cells only."""
    content = cells.content
    features: Features = {name: marked[chosen] for name, marked in cells.marks.items()}
    features |= {name: amount(content[name][chosen]) for name in _COUNTS}
    features |= {name: content[name][chosen] > 0 for name in _FLAGS}
    topics, first_topics = content["topics"][chosen], content["first_topics"][chosen]
    features |= {f"topic_{bit}": (topics >> bit & 1) > 0 for bit in range(1, words.TOPICS)}
    features |= {
        "starts_as_note": (first_topics & words.NOTE) > 0,
        "code": content.forms[chosen] == Form.CODE,
        "indent": amount(cells.indents[chosen]),
        "merged_down": cells.grid.heights[chosen] > 1,
        "rarity_of_face": share(np.bincount(cells.faces)[cells.faces[chosen]] / len(cells.faces)),
        "copies": amount(np.bincount(cells.texts)[cells.texts[chosen]]),
    }
    features |= _neighbours(cells, chosen) | _along_lines(cells, chosen) | labelled_cells(cells, chosen)
    return features | {name: values[chosen] for name, values in cells.sums.cells.items()}


def _neighbours(cells: Cells, chosen: Indices) -> Features:
    nearest, distances = cells.grid.nearest[:, chosen], cells.grid.distances[:, chosen]
    present, lengths = nearest >= 0, cells.content["length"]
    aspects = {
        "distance": amount(np.where(present, distances - 1, 99)),
        "numeric": present & cells.marks["numeric"][nearest],
        "wordy": present & cells.marks["wordy"][nearest],
        "length": balance(lengths[chosen], present * lengths[nearest]),
        "same_style": present & (cells.sheet.style_ids[nearest] == cells.sheet.style_ids[chosen]),
    }
    return {f"{side}_{name}": values[at] for name, values in aspects.items() for at, side in enumerate(SIDES)}


def _along_lines(cells: Cells, chosen: Indices) -> Features:
    """What lies before and after each cell in its row and in its column, nearby and in all."""
    grid, sheet = cells.grid, cells.sheet
    features: Features = {}
    everyone = np.arange(len(sheet))
    place_down = np.empty_like(everyone)
    place_down[grid.by_column] = everyone
    for name, order, places, starts, lines, coordinates in (
        ("down", grid.by_column, place_down[chosen], grid.column_starts, grid.column_of, sheet.rows),
        ("across", everyone, chosen, grid.row_starts, grid.row_of, sheet.columns),
    ):
        first, end = starts[lines[chosen]], np.append(starts[1:], len(sheet))[lines[chosen]]
        sums = np.zeros((len(_ALONG), len(sheet) + 1), np.int32)
        np.cumsum(cells.stack(_ALONG).take(order, axis=1), axis=1, out=sums[:, 1:])
        near_first, near_end = np.maximum(first, places - _WINDOW), np.minimum(end, places + 1 + _WINDOW)
        for reach, start, stop in (
            ("before", first, places),
            ("after", places + 1, end),
            ("just_before", near_first, places),
            ("just_after", places + 1, near_end),
        ):
            counts = sums.take(stop, axis=1) - sums.take(start, axis=1)
            values = share(counts / np.maximum(stop - start, 1)) if "just" in reach else amount(counts)
            features |= dict(zip([f"{name}_{mark}_{reach}" for mark in _ALONG], values, strict=True))
        features[f"{name}_before"], features[f"{name}_after"] = amount(places - first), amount(end - places - 1)
        unbroken = run_starts(coordinates[order] - everyone)
        unbroken[starts] = True
        before, after = place_in_run(unbroken)
        features[f"{name}_run_before"], features[f"{name}_run_after"] = amount(before[places]), amount(after[places])
    magnitudes = np.where(np.isfinite(cells.content.values) & cells.marks["numeric"], np.abs(cells.content.values), 0)
    largest = np.maximum.reduceat(magnitudes[grid.by_column], grid.column_starts)[grid.column_of[chosen]]
    features["of_largest"] = share(magnitudes[chosen] / np.maximum(largest, 1e-30))
    return features
