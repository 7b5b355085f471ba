"""Lets the Import button take any text file, which the backend then makes a sheet of."""

from typing import Any

from data_import.models import FileUpload

OWN_CONTROL = 'name="fix"'  # tells Cellrole's labelling config from those of other projects


def mend() -> None:
    """Label Studio first reads a text file, and refuses one that is not UTF-8, is untidy or lacks our columns."""

    def unread_if_ours(read: Any) -> Any:
        def read_tasks(upload: Any) -> Any:
            is_ours = OWN_CONTROL in (upload.project.label_config or "")
            return upload.read_task_from_uploaded_file() if is_ours else read(upload)

        return read_tasks

    for reader in ("tasks_list_from_csv", "tasks_list_from_tsv", "tasks_list_from_txt", "task_from_hypertext_body"):
        setattr(FileUpload, f"read_{reader}", unread_if_ours(getattr(FileUpload, f"read_{reader}")))
