"""The groups that a table's rows lie in. Start at `nesting.py`."""
