"""The one data set that a user asks for, by example rows or by a schema.

`examples` finds the rows in the sheets, and `learning` works out a `schema` from that. A schema names the `places` that
each field comes from, and `patterns` cut parts out of texts. `fitting` gives one table's rows, and `gathering` all.
"""
