"""The command-line option that the starter's fitting and the benchmarks share."""

import argparse
from pathlib import Path


def add_labels_option(parser: argparse.ArgumentParser) -> None:
    """Add `--labels LABELS FILES`, for a corpus whose labels lie apart from its files. It gives a list of pairs."""
    parser.add_argument(
        "--labels",
        nargs=2,
        action="append",
        default=[],
        type=Path,
        metavar=("LABELS", "FILES"),
        help="a further corpus: a folder with a labels.csv in the default convention, and one with its spreadsheets",
    )
