"""The one data set that a user asks for, by example rows or by a schema.

`locating` finds the `examples` in the sheets, and `learning` works out a `schema` from that. A schema names the
`places` of each field, and `patterns` cut parts out of texts. `fitting` gives one table's rows, and `gathering` all.
"""
