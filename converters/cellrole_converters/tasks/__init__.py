"""Sheets as Label Studio tasks, and rectangles drawn on them as cell roles."""
