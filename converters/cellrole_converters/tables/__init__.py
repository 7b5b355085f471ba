"""Turning a sheet and its Structure into typed tables. Nothing here questions a role or a box.

Start at `extraction`. `values` types the columns, `headers` names them, and `assembly` puts a table together.
"""
