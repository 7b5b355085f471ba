"""Experiments on labelled sheets: simulated labelling, the paper's results, and fitting the starter."""
