"""Lets the Import button take any spreadsheet, which the backend then reads."""

from typing import Any

from data_import.models import FileUpload
from django.conf import settings

from cellrole_converters.sources import ENDINGS

from .checks import require_code

OWN_CONTROL = 'name="fix"'  # tells Cellrole's labelling config from those of other projects


def mend() -> None:
    """Label Studio refuses workbooks, and any text file that is not UTF-8, is untidy or lacks our columns."""
    require_code("data_import.uploader:check_extensions", "settings.SUPPORTED_EXTENSIONS")
    require_code("data_import.models:FileUpload.load_tasks_from_uploaded_files", "file_upload.read_tasks(")
    require_code("tasks.serializers:BaseTaskSerializerBulk.add_tasks", "task.get('file_upload_id')")
    read, leave_unread = FileUpload.read_tasks, FileUpload.read_task_from_uploaded_file

    def read_tasks(upload: Any, *options: Any) -> Any:
        is_for_backend = OWN_CONTROL in (upload.project.label_config or "") and upload.format != ".json"
        return leave_unread(upload) if is_for_backend else read(upload, *options)

    FileUpload.read_tasks = read_tasks
    settings.SUPPORTED_EXTENSIONS = {*settings.SUPPORTED_EXTENSIONS, *ENDINGS}
