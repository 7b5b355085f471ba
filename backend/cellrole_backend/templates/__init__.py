"""Carries the labels of a sheet to other sheets of its layout. No model is involved."""
