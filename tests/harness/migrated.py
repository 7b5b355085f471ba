"""Label Studio's empty tables, made once and then copied. Its migrations take most of a first start."""

import shutil
import subprocess

from filelock import FileLock
from platformdirs import user_cache_path

from cellrole_backend.plugin import entry
from cellrole_backend.studio.local.install import LABEL_STUDIO_VERSION, label_studio_python
from tests.harness.processes import postgres_programs


def prepare_database(local):
    """Give the empty database of a `LocalStudio` its tables."""
    kind = "sql" if local.database else "sqlite3"
    saved = user_cache_path("cellrole", ensure_exists=True) / f"migrated-{LABEL_STUDIO_VERSION}.{kind}"
    sqlite_file = local.folder / "label_studio.sqlite3"
    local.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(f"{saved}.lock"):
        if not saved.exists():
            _migrate(local)
            draft = saved.with_suffix(f".{kind}-draft")
            if local.database:
                _run(postgres_programs() / "pg_dump", "--no-owner", "--file", draft, local.database)
            else:
                shutil.copy(sqlite_file, draft)
            draft.replace(saved)
            return
    if local.database:
        _run(postgres_programs() / "psql", "--single-transaction", "--file", saved, local.database)
    else:
        shutil.copy(saved, sqlite_file)


def _migrate(local):
    """Every command of Label Studio migrates first."""
    _run(label_studio_python(), "-I", entry.__file__, "version", env=local._environment(), cwd=local.folder)


def _run(*command, **options):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
