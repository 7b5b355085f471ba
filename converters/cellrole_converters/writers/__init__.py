"""Tables and their lists as files.

Each output format has a module, imported only when it is asked for. `options.write_table` picks it.
"""
