"""Tables and their lists as files.

Each output format has a module, imported only when it is asked for, with `write(stream, parts)`. The parts are lists
of columns, all with the same names and types, to be stacked.
"""
