"""Writing safely: output appears whole or not at all, and nothing of the user's is overwritten.

`staging` has the two entry points. A run prepares its files in a hidden folder (`scratch`). A file or a new folder is
then renamed into place, and in a folder that exists the files are exchanged one by one (`replacing`), behind
a stand-in where the system allows one (`stand_in`).
"""

from cellrole_converters.output.staging import staged_file, staged_folder

__all__ = ["staged_file", "staged_folder"]
