"""Fitting the starter model. docs/model-card.md has the command."""
