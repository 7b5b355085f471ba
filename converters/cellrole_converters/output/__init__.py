"""Writing safely: output appears whole or not at all, and nothing of the user's is overwritten."""

from cellrole_converters.output.staging import staged_file, staged_folder

__all__ = ["staged_file", "staged_folder"]
