"""Spreadsheets to tasks and back. Knows no model and no server."""
