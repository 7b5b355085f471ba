"""Joining the tables of one template, such as twelve monthly reports, into a data set.

`layouts` sums up each table's columns, `templates` groups the tables, `matching` finds the columns that are the same,
`naming` names them, and `combiner` stacks the values.
"""
