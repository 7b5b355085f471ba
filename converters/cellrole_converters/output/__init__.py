"""Writing safely: output appears whole or not at all, and nothing of the user's is overwritten.

`staging` has the two entry points. A run prepares its files in a hidden folder (`scratch`), and then shows them in one
step (`stand_in`) or, where that is impossible, one by one (`moving`).
"""

from cellrole_converters.output.staging import staged_file, staged_folder

__all__ = ["staged_file", "staged_folder"]
