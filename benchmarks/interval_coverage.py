"""How often the interval of `cellrole status` holds the model's true accuracy on the unlabelled sheets.

python -m benchmarks.interval_coverage CORPORA/deco CORPORA/saus CORPORA/fuste

Each seed labels a pool once. Whenever a random sheet is due, every unlabelled sheet is scored, so that many draws can
be tried on that one run. The drawn sheets are not taught.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from cellrole_backend.experiments.annotator import SampleCache, annotate
from cellrole_backend.experiments.scores import Example
from cellrole_backend.experiments.simulation import example_of
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.stopping import observe
from cellrole_backend.studio.oversight.estimate import Estimate, estimate_accuracy, sheet_accuracy
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.corpus import load_corpus
from cellrole_converters.roles import DEFAULT_ROLES, CellRoles

DRAWS = 200


def accuracy(example: Example, roles: CellRoles) -> float:
    return sheet_accuracy(observe(example.sheet, roles, example.roles, DEFAULT_ROLES))


def estimates(pool: list[Example], notes: SampleCache, seed: int, sheets: int) -> Iterator[tuple[int, float, Estimate]]:
    """The sheets labelled, the true accuracy and an estimate of it."""
    recipe, draws = Recipe(Settings.of(seed=seed)), random.Random(seed)
    cycle, rest, worst, offered = Cycle(DEFAULT_ROLES, recipe.settings), list(pool), 1.0, []
    for labelled, (example, prelabels, _, model) in enumerate(islice(annotate(cycle, pool, notes), sheets), 1):
        rest.remove(example)
        worst = min(worst, accuracy(example, prelabels))
        if recipe.audits_due(labelled) > len(offered):
            offered.append([accuracy(each, each.read(model)[0]) for each in rest])
            for _ in range(DRAWS):
                yield labelled, float(np.mean(offered[-1])), estimate_accuracy(list(map(draws.choice, offered)), worst)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--sheets", type=int, default=110)
    options = parser.parse_args()
    examples = [example_of(sheet, DEFAULT_ROLES) for folder in options.corpora for sheet in load_corpus(folder)]
    found, shared_notes = defaultdict(list), SampleCache()
    for run in range(options.seeds):
        some = random.Random(run).sample(examples, len(examples) * 4 // 5)
        for count, truth, estimate in estimates(some, shared_notes, run, options.sheets):
            is_covered = estimate.low <= truth <= estimate.high
            found[count, estimate.sheets].append((is_covered, estimate.high - estimate.low, estimate.accuracy - truth))
    print("| Sheets labelled | Drawn at random | Coverage | Mean width | Mean error |\n|---|---|---|---|---|")
    for (count, drawn), results in found.items():
        coverage, width, error = np.mean(results, axis=0)
        print(f"| {count} | {drawn} | {coverage:.1%} | {width:.2f} | {error:+.3f} |")
