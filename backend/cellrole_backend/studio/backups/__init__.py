"""Backing a project up, and restoring it."""
