"""Writing tables and their lists as files.

`rendering` prepares a sheet's output in a worker, and `folder` writes it. Each format has a module, which
`options.write_table` picks. Those that need a large library are imported only when they are asked for.
"""
