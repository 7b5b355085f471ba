"""Lets the Import button take any CSV file, which the backend then makes a sheet of. Runs inside Label Studio."""

from functools import wraps
from typing import Any

from data_import.models import FileUpload  # type: ignore[import-not-found]

OWN_CONTROL = 'name="fix"'  # tells Cellrole's labelling config from those of other projects


def mend() -> None:
    """Label Studio first reads a CSV file as a list of tasks, and refuses one that is untidy or lacks our columns."""

    def as_whole_file(read: Any) -> Any:
        @wraps(read)
        def read_whole(upload: Any, file_as_tasks_list: bool = True, *others: Any, **options: Any) -> Any:
            is_ours = OWN_CONTROL in (upload.project.label_config or "")
            return read(upload, file_as_tasks_list and not is_ours, *others, **options)

        return read_whole

    FileUpload.read_tasks = as_whole_file(FileUpload.read_tasks)
    FileUpload.read_tasks_streaming = as_whole_file(FileUpload.read_tasks_streaming)
