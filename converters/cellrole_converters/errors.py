"""The error that commands show to users without a traceback."""


class CellroleError(Exception):
    """A fault that the user can mend. The message is one line that names the cause, and holds no cell text."""
