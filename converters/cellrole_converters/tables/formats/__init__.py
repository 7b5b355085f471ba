"""One module for each output format, imported only when it is asked for.

Each has `write(stream, parts)`. The parts are lists of columns, all with the same names and types, to be stacked.
"""
