"""Classifier, committee, query strategies, stopping and the cycle. No HTTP."""
